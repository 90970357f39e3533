"""Random statements about sums over an alphabet whose truth is known by construction, with no help from the prover.

Each starts from a classical inequality that is an equation somewhere, with both sides finite. So it stays true when it
is renamed, scaled or rearranged, and becomes false when any hair is added to its smaller side.
"""

import random
from fractions import Fraction
from string import Template

from prover.known_truths import GAPS, GAPS_ABOVE_MINUS_ONE, TINY, Known

LAWS, LAW, VECTORS = "distribution($p,$q)", "distribution($p)", "vector($x,$y)"
POSITIVE, MEANS = (VECTORS, "$x > 0", "$y > 0"), (LAW, "vector($x)")

INFINITE_TOGETHER = "D[pearson]($p||$q)", "KL($p||$q)"  # so their difference can be ∞ − ∞

# The larger side, the smaller, and the hypotheses. These are tied where p = q, or where p is uniform.
DIVERGENCES = [
    ("KL($p||$q)", "0", LAWS),
    ("KL($p||$q)", "2*TV($p||$q)^2", LAWS),
    (*INFINITE_TOGETHER, LAWS),
    ("D[pearson]($p||$q)", "4*TV($p||$q)^2", LAWS),
    ("KL($p||$q)", "D[hellinger]($p||$q)", LAWS),
    ("2*TV($p||$q)", "D[hellinger]($p||$q)", LAWS),
    ("renyi[2]($p||$q)", "KL($p||$q)", LAWS, "$q > 0"),
    ("KL($p||$q) + KL($q||$p)", "4*D[jensen-shannon]($p||$q)", LAWS),
    ("-sum($p*log($q))", "H($p)", LAWS, "$q > 0"),
    ("H($p)", "-log(sum($p^2))", LAW),
    ("log(size($p))", "H($p)", LAW),
    ("2*log(sum(sqrt($p)))", "H($p)", LAW),
    ("KL($p||$q) + log(sum($q*exp($u)))", "sum($p*$u)", LAWS, "vector($x)"),
]
# These are tied where every vector is constant, and both sides are then positive. u is any affine function of x.
MOMENTS = [
    ("sum($u^2)*sum($y^2)", "sum($u*$y)^2", VECTORS),
    ("sum($p*exp($u))", "exp(sum($p*$u))", *MEANS),
    ("sum($p*$u^2)", "sum($p*$u)^2", *MEANS),
    ("sum($p*$x)", "exp(sum($p*log($x)))", *MEANS, "$x > 0"),
    ("sum($x)*sum(1/$x)", "size($x)^2", "vector($x)", "$x > 0"),
    ("sum($x^2/$y)", "sum($x)^2/sum($y)", *POSITIVE),
    ("sqrt(sum($x)*sum($y))", "sum(sqrt($x*$y))", *POSITIVE),
    ("size($x)*sum($u^2)", "sum($u)^2", "vector($x)"),
    ("sum($p^2)", "1/size($p)", LAW),
    ("sum($x*log($x/$y)) + sum($y)", "sum($x)*log(sum($x)/sum($y)) + sum($y)", *POSITIVE),
]
# Under the uniform law on n outcomes, each of these is n or log n.
GROWING = [("H($p)", "log($n)"), ("sum(sqrt($p))^2", "$n"), ("1/sum($p^2)", "$n"), ("-log(sum($p^3))/2", "log($n)")]
NAMES = ["p q x y", "q p y x", "a b u v", "mu nu z w", "P Q g l"]
HAIRS = ["1e-2", "1e-3", *TINY]


def statements(count, seed):
    draw = random.Random(seed)
    return [KINDS[index % len(KINDS)](draw) for index in range(count)]


def _weight(draw):
    return Fraction(draw.randint(1, 12), draw.choice([1, 1, 2, 7]))


def _named(draw, kind, truth, statement, hypotheses):
    names = dict(zip("pqxy", draw.choice(NAMES).split(), strict=True))
    names["u"] = draw.choice([names["x"], f"({_weight(draw)}*{names['x']})", f"({names['x']} - {_weight(draw)})"])
    statement, *hypotheses = (Template(it).substitute(names) for it in (statement, *hypotheses))
    return Known(kind, truth, statement, tuple(hypotheses))


def _arranged(draw, larger, smaller, strict=False):
    above, below, weight = ">" if strict else ">=", "<" if strict else "<=", _weight(draw)
    return draw.choice(
        [
            f"{larger} {above} {smaller}",
            f"{smaller} {below} {larger}",
            f"({larger}) - ({smaller}) {above} 0",
            f"{weight}*({smaller}) {below} {weight}*({larger})",
            f"({smaller}) - {weight} {below} ({larger}) - {weight}",
        ]
    )


def _summed_gap(draw):
    """A gap of one real variable, summed with weights. It is tied where the two vectors are equal."""
    if draw.random() < 0.5:
        gap, weight, inner, hypotheses = draw.choice(GAPS[:5]), "$p", "($x - $y)", (LAW, VECTORS)
    else:
        gap, weight, inner = draw.choice(GAPS_ABOVE_MINUS_ONE), "$q", "($p/$q - 1)"
        hypotheses = LAWS, "$p > 0", "$q > 0"
    return *(f"sum({weight}*({side.replace('U', inner)}))" for side in gap), *hypotheses


def _tied(draw):
    return draw.choice([draw.choice(DIVERGENCES), draw.choice(MOMENTS), _summed_gap(draw)])


def classical(draw):
    larger, smaller, *hypotheses = draw.choice(DIVERGENCES + MOMENTS)
    statement = _arranged(draw, larger, smaller)
    is_undefined = (larger, smaller) == INFINITE_TOGETHER and statement == f"({larger}) - ({smaller}) >= 0"
    return _named(draw, "classical", "unacceptable" if is_undefined else "true", statement, hypotheses)


def term_by_term(draw):
    larger, smaller, *hypotheses = _summed_gap(draw)
    return _named(draw, "term by term", "true", _arranged(draw, larger, smaller), hypotheses)


def true_by_a_hair(draw):
    larger, smaller, *hypotheses = draw.choice(MOMENTS)
    statement = _arranged(draw, f"{larger} + {draw.choice(HAIRS)}", smaller, strict=draw.random() < 0.5)
    return _named(draw, "sums, true by a hair", "true", statement, hypotheses)


def false_by_a_hair(draw):
    larger, smaller, *hypotheses = _tied(draw)
    statement = _arranged(draw, larger, f"{smaller} + {draw.choice(HAIRS)}")
    return _named(draw, "sums, false by a hair", "false", statement, hypotheses)


def false_at_the_tie(draw):
    larger, smaller, *hypotheses = _tied(draw)
    return _named(draw, "false at the tie", "false", _arranged(draw, larger, smaller, strict=True), hypotheses)


def constant_too_large(draw):
    larger, smaller, *hypotheses = draw.choice(MOMENTS)
    statement = _arranged(draw, larger, f"(1 + {draw.choice(HAIRS)})*({smaller})")
    return _named(draw, "a constant too large", "false", statement, hypotheses)


def large_alphabet(draw):
    """No law on at most n outcomes exceeds the uniform one, and that on n + 1 does."""
    (term, bound), size = draw.choice(GROWING), draw.choice([draw.randint(3, 60), draw.randint(60, 900)])
    statement = _arranged(draw, bound.replace("$n", str(size)), term)
    if draw.random() < 0.4:
        return _named(draw, "a bounded alphabet", "true", statement, (LAW, f"size($p) <= {size}"))
    return _named(draw, "a large alphabet", "false", statement, (LAW,))


def undefined_at_a_zero_mass(draw):
    larger, smaller, *hypotheses = draw.choice([it for it in DIVERGENCES if LAWS in it and "$q > 0" not in it])
    nothing = draw.choice(["0*sum(log($p))", "sum($q/$q) - size($q)", "sum($p/$q - $p/$q)"])
    statement = _arranged(draw, f"{larger} + {nothing}", smaller)
    return _named(draw, "undefined at a zero mass", "unacceptable", statement, hypotheses)


KINDS = [
    classical,
    false_by_a_hair,
    term_by_term,
    false_at_the_tie,
    true_by_a_hair,
    constant_too_large,
    large_alphabet,
    classical,
    false_by_a_hair,
    undefined_at_a_zero_mass,
]
