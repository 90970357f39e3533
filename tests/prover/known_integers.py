"""Random statements about integers whose truth is known by construction, with no help from the prover.

Closed forms are built backwards, from the differences of the answer. Thresholds are computed in Python's integers.
"""

import math
import random
from fractions import Fraction
from string import Template

from prover.known_truths import TINY, Known

# The larger side, the smaller, and the first n from which the inequality holds. There it is an equation.
TIED_AT_THE_START = [
    ("1 + log($n)", "sum(1/$k, $k, 1, $n)", 1),
    ("2 - 1/$n", "sum(1/$k^2, $k, 1, $n)", 1),
    ("2*sqrt($n) - 1", "sum(1/sqrt($k), $k, 1, $n)", 1),
    ("sum(1/sqrt($k), $k, 1, $n)", "sqrt($n)", 1),
    ("3/2 - 1/(2*$n^2)", "sum(1/$k^3, $k, 1, $n)", 1),
    ("$n^$n", "factorial($n)", 1),
    ("factorial($n)", "2^($n - 1)", 1),
    ("factorial($n)", "exp(1)*($n/exp(1))^$n", 1),
    ("4^$n/sqrt(2*$n + 1)", "binomial(2*$n, $n)", 0),
    ("binomial(2*$n, $n)", "4^$n/(2*$n + 1)", 0),
    ("2^$n", "$n^2", 4),
    ("3^$n", "$n^3", 3),
]
# The means of functions of a binomial variable k.
BINOMIAL_MEANS = [
    ("1", "1"),
    ("$k", "$n*$p"),
    ("$k*($k - 1)", "$n*($n - 1)*$p^2"),
    ("($k - $n*$p)^2", "$n*$p*(1 - $p)"),
    ("2^$k", "(1 + $p)^$n"),
]
NAMES = ["n k p", "m j q", "T t x", "N i a"]
HAIRS = ["1e-2", *TINY]


def statements(count, seed):
    draw = random.Random(seed)
    return [KINDS[index % len(KINDS)](draw) for index in range(count)]


def _named(draw, kind, truth, statement, start, *hypotheses):
    names = dict(zip("nkp", draw.choice(NAMES).split(), strict=True))
    lower = draw.choice([f"$n >= {start}", f"$n > {start - 1}", f"{start} <= $n"])
    statement, *hypotheses = (Template(it).substitute(names) for it in (statement, "integer($n)", lower, *hypotheses))
    return Known(kind, truth, statement, tuple(hypotheses))


def _weight(draw):
    return Fraction(draw.randint(1, 12), draw.choice([1, 1, 2, 7]))


def _arranged(draw, larger, smaller):
    weight = _weight(draw)
    return draw.choice(
        [
            f"{larger} >= {smaller}",
            f"{smaller} <= {larger}",
            f"({larger}) - ({smaller}) >= 0",
            f"{weight}*({smaller}) <= {weight}*({larger})",
        ]
    )


def _polynomial(coefficients, variable):
    return " + ".join(f"({it})*{variable}^{power}" if power else f"({it})" for power, it in enumerate(coefficients))


def closed_form(draw):
    """The sum of F(k) − F(k − 1), for F(k) = P(k)·rᵏ with a polynomial P."""
    ratio = draw.choice([Fraction(1), Fraction(1), Fraction(2), Fraction(1, 3), Fraction(-2), Fraction(5, 4)])
    after = [Fraction(draw.randint(-5, 5)) for _ in range(draw.randint(1, 3))] + [_weight(draw)]
    before = [
        sum(it * math.comb(degree, power) * (-1) ** (degree + power) for degree, it in enumerate(after))
        for power in range(len(after))
    ]
    difference = [new - old / ratio for new, old in zip(after, before, strict=True)]
    summand, value = (
        f"({_polynomial(coefficients, at)})" + f"*({ratio})^{at}" * (ratio != 1)
        for coefficients, at in ((difference, "$k"), (after, "$n"))
    )
    # The error vanishes at the first few values of n.
    error = "*".join([draw.choice(HAIRS), *(f"($n - {it})" for it in range(1, draw.randint(1, 5)))])
    truth = draw.choice(["true", "false"])
    statement = f"sum({summand}, $k, 1, $n) == {value} - ({after[0]})" + f" + {error}" * (truth == "false")
    return _named(draw, "a closed form", truth, statement, 1)


def threshold(draw):
    """A power or a factorial overtakes for good, once the ratio of the two sides has stopped falling."""
    base, degree, scale = Fraction(draw.randint(5, 16), 4), draw.randint(1, 5), draw.randint(1, 40)
    if draw.random() < 0.6:
        larger, smaller = f"({base})^$n", f"{scale}*$n^{degree}"
        ratios = [base**n / (scale * n**degree) for n in range(1, 300)]
    else:
        larger, smaller = "factorial($n)", f"{scale}*({base})^$n"
        ratios = [math.factorial(n) / (scale * base**n) for n in range(1, 300)]
    last_failure = max((n for n, ratio in enumerate(ratios, 1) if ratio < 1), default=0)
    truth = draw.choice(["true", "false"]) if last_failure else "true"
    return _named(draw, "a threshold", truth, _arranged(draw, larger, smaller), last_failure + (truth == "true"))


def classical(draw):
    larger, smaller, start = draw.choice(TIED_AT_THE_START)
    return _named(draw, "by induction", "true", _arranged(draw, larger, smaller), start + draw.choice([0, 0, 1, 3]))


def false_by_a_hair(draw):
    larger, smaller, start = draw.choice(TIED_AT_THE_START)
    hair = draw.choice(HAIRS)
    statement = _arranged(draw, larger, draw.choice([f"{smaller} + {hair}", f"(1 + {hair})*({smaller})"]))
    return _named(draw, "integers, false by a hair", "false", statement, start)


def starts_late(draw):
    """The terms are positive, and the bound is a partial sum, rounded down."""
    power, count = draw.randint(1, 3), draw.randint(30, 600)
    partial = sum(Fraction(1, k**power) for k in range(1, count + 1))
    bound = f"{math.floor(partial * 10**12)}e-12"
    return _named(draw, "starts late", "false", _arranged(draw, bound, f"sum(1/$k^{power}, $k, 1, $n)"), 1)


def geometric(draw):
    """The partial sums rise to their limit, so they pass any number below it."""
    ratio = Fraction(draw.randint(1, 8), 9)
    summand, limit = draw.choice([(f"({ratio})^$k", 1 / (1 - ratio)), (f"$k*({ratio})^$k", ratio / (1 - ratio) ** 2)])
    truth = draw.choice(["true", "false"])
    bound = f"{limit}" + f" - {draw.choice(HAIRS[:3])}" * (truth == "false")
    return _named(draw, "a geometric series", truth, _arranged(draw, bound, f"sum({summand}, $k, 0, $n)"), 0)


def binomial_mean(draw):
    (function, mean), weight = draw.choice(BINOMIAL_MEANS), _weight(draw)
    factors = [f"({function})", "binomial($n, $k)", "$p^$k", "(1 - $p)^($n - $k)", f"({weight})"]
    error, truth = draw.choice([("", "true"), (f" + {draw.choice(HAIRS)}*($n - 1)*$p", "false")])
    statement = f"sum({'*'.join(draw.sample(factors, len(factors)))}, $k, 0, $n) == {weight}*{mean}{error}"
    return _named(draw, "a binomial mean", truth, statement, 1, "0 < $p < 1")


def undefined_at_one_term(draw):
    larger, smaller, start = draw.choice(TIED_AT_THE_START)
    hole = start + draw.randint(1, 30)
    nothing = draw.choice([f"0*sum(1/($k - {hole}), $k, 1, $n)", f"0*factorial({hole} - $n)", f"0/($n - {hole})"])
    return _named(
        draw, "undefined at one term", "unacceptable", _arranged(draw, f"{larger} + {nothing}", smaller), start
    )


KINDS = [
    closed_form,
    threshold,
    classical,
    false_by_a_hair,
    starts_late,
    geometric,
    binomial_mean,
    closed_form,
    threshold,
    undefined_at_one_term,
]
