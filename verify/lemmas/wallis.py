"""Wallis's product, from the integrals of (1 + t²)^(−s) at whole s and halfway between. Each is written as a sum."""

from verify.claims.intervals import NONNEGATIVE
from verify.claims.model import claim
from verify.claims.symbols import integers
from verify.claims.writing import Proof
from verify.exact.binders import built, indices
from verify.exact.functions import PI, sqrt
from verify.exact.terms import Operand, Statement, Term
from verify.kernel.syntax import make
from verify.lemmas.steps import cited, derivative, rises
from verify.notation.definitions import elementary
from verify.prover.core import logic


def atan(t: Operand) -> Term:
    return built(lambda node: make("atan", node), t)


def central(n: Term) -> Term:
    """The chance of n heads in 2n fair tosses."""
    return built(lambda n: elementary.factorial(2 * n) / (elementary.factorial(n) ** 2 * make("pow", 4, n)), n)


def _whole_term(k: Term, t: Term) -> Term:
    return t / (2 * k * central(k) * (1 + t**2) ** k)


def _half_term(k: Term, t: Term) -> Term:
    return t * central(k) / (sqrt(1 + t**2) * (1 + t**2) ** k)


def whole_terms(n: Term, t: Term) -> Term:
    return indices(1, n).sum(lambda k: _whole_term(k, t))


def half_terms(n: Term, t: Term) -> Term:
    return indices(1, n).sum(lambda k: _half_term(k, t))


def whole_integral(n: Term, t: Term) -> Term:
    """From 0 to t, at s = n + 1."""
    return central(n) * (atan(t) + whole_terms(n, t))


def half_integral(n: Term, t: Term) -> Term:
    """From 0 to t, at s = n + 3/2."""
    return (t / sqrt(1 + t**2) + half_terms(n, t)) / ((2 * n + 1) * central(n))


@claim(expect="proved", n=integers(1), end=NONNEGATIVE, examples=20)
def integrals_fall(n: Term, end: Term) -> list[Statement]:
    """The integral of (1 + t²)^(−s) from 0 falls as s goes from n + 1 to n + 3/2 to n + 2."""
    return [whole_integral(n, end) >= half_integral(n, end), half_integral(n, end) >= whole_integral(n + 1, end)]


@integrals_fall.proof
def _(proof: Proof, n: Term, end: Term) -> None:
    gaps = (
        lambda t: whole_integral(n, t) - half_integral(n, t),
        lambda t: half_integral(n, t) - whole_integral(n + 1, t),
    )
    proof.by_name()
    with proof.fix(name="t") as t:
        power, root = (1 + t**2) ** (n + 1), sqrt(1 + t**2)
        *_, whole = derivative(proof, lambda t: atan(t) + whole_terms(n, t), t)
        *_, half = derivative(proof, lambda t: t / sqrt(1 + t**2) + half_terms(n, t), t)
        telescoped = (
            proof.have(whole == 1 / (central(n) * power)),
            proof.have(half == (2 * n + 1) * central(n) / (power * root)),
        )
        found = []
        for gap in gaps:
            smooth, calculated, slope = derivative(proof, gap, t)
            found.append(
                proof.both(smooth, logic.chained(proof.have(slope >= 0, *telescoped), logic.symmetric(calculated)))
            )
        proof.both(*found)
    everywhere, steps = proof.last, []
    for place, gap in enumerate(gaps):
        with proof.fix(name="t") as t:
            proof.note(proof.parts(proof.use(everywhere, t))[place])
        steps.append(rises(proof, gap, 0, end, proof.last))
    proof.both(*(proof.have(gap(end) >= 0, step) for gap, step in zip(gaps, steps, strict=True)))


@claim(expect="proved", n=integers(2), examples=20)
def wallis(n: Term) -> list[Statement]:
    """Wallis's product: π·n times the squared chance of n heads in 2n fair tosses is within 2/n of 1."""
    return [PI * n * central(n) ** 2 >= 1 - 2 / n, PI * n * central(n) ** 2 <= 1 + 2 / n]


@wallis.proof
def _(proof: Proof, n: Term) -> None:
    t, w = n**2, central(n)
    proof.by_name()
    first, second = cited(proof, integrals_fall, n=n, end=t)
    small = []
    for summand, is_at_most_one in ((_whole_term, lambda k: 1 / (2 * k * central(k))), (_half_term, central)):
        with proof.fix(indices(1, n)) as k:
            weight, rest = is_at_most_one(k), summand(k, t) / is_at_most_one(k)
            product = proof.scale(proof.have(weight <= 1), rest)
            proof.add(
                summand(k, t) <= 1 / t, proof.have(summand(k, t) == rest * weight), product, proof.have(rest <= 1 / t)
            )
        small.append(proof.sum())
    right_angle, nearly_one = PI / 2, t / sqrt(1 + t**2)
    whole_above = proof.have(whole_integral(n, t) <= w * (right_angle + 1 / n), small[0])
    half_below = proof.have(half_integral(n, t) >= (1 - 1 / t) / ((2 * n + 1) * w), proof.have(nearly_one >= 1 - 1 / t))
    half_above = proof.have(
        half_integral(n, t) <= (1 + 1 / n) / ((2 * n + 1) * w), small[1], proof.have(nearly_one <= 1)
    )
    gained = (
        proof.sum_each(indices(1, n + 1), lambda k: _whole_term(k, t) >= 0),
        proof.have(atan(t) >= right_angle - 1 / t),
    )
    whole_below = proof.scale(
        proof.add(atan(t) + whole_terms(n + 1, t) >= right_angle - 1 / t, *gained), central(n + 1)
    )
    below = proof.add((1 - 1 / t) / ((2 * n + 1) * w) <= w * (right_angle + 1 / n), half_below, first, whole_above)
    above = proof.add(
        central(n + 1) * (right_angle - 1 / t) <= (1 + 1 / n) / ((2 * n + 1) * w), whole_below, second, half_above
    )
    least = PI * n * (1 - 1 / t) / ((2 * n + 1) * (right_angle + 1 / n))
    most = PI * n * (1 + 1 / n) * (2 * n + 2) / ((2 * n + 1) ** 2 * (right_angle - 1 / t))
    value = PI * n * w**2
    proof.both(
        proof.add(value >= 1 - 2 / n, proof.have(value >= least, below), proof.have(least >= 1 - 2 / n)),
        proof.add(value <= 1 + 2 / n, proof.have(value <= most, above), proof.have(most <= 1 + 2 / n)),
    )
