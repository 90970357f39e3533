"""Bounds on the logarithm, and what they give for one or two cells of the KL divergence."""

from fractions import Fraction

from verify.claims.intervals import NONNEGATIVE, UNIT, interval
from verify.claims.model import as_a_tree, claim
from verify.claims.writing import Proof
from verify.exact.binders import implies
from verify.exact.functions import log, number, sqrt
from verify.exact.terms import Statement, Term
from verify.generators.reading import generator
from verify.lemmas.any_generator import convex

ABOVE_MINUS_ONE = interval(-1, "inf", "()")
KL = convex("kl")


@as_a_tree
@claim(
    expect="proved",
    where=lambda weight, w, v: implies(weight > 0, KL.is_finite(w, v)),
    weight=NONNEGATIVE,
    w=NONNEGATIVE,
    v=NONNEGATIVE,
    examples=10,
)
def kl_cell_vanishes_at_equal_masses(weight: Term, w: Term, v: Term) -> list[Statement]:
    """A finite cell of the KL divergence is never negative, and is zero only where its two masses are equal."""
    cell = weight * KL.real.perspective(w, v)
    return [cell >= 0, implies([weight > 0, cell <= 0], w == v)]


@kl_cell_vanishes_at_equal_masses.proof
def _(proof: Proof, weight: Term, w: Term, v: Term) -> None:
    proof.by_name()
    cell = weight * KL.real.perspective(w, v)
    lemma = [cell >= 0, implies([weight > 0, cell <= 0], w == v)]
    with proof.suppose(weight > 0, w > 0, v > 0):
        tangent = proof.scale(proof.law("exp_tangent", log(v / w) / 2), 2 * w * weight)
        hellinger = proof.have(cell >= weight * (sqrt(w) - sqrt(v)) ** 2, tangent)
        with proof.suppose(cell <= 0):
            squared = proof.have((sqrt(w) - sqrt(v)) ** 2 <= 0, hellinger)
            proof.have((w - v) ** 2 <= 0, proof.scale(squared, (sqrt(w) + sqrt(v)) ** 2))
            proof.have(w == v, proof.last, only=True, cases=[w < v, w > v])
        proof.have(lemma, proof.last, hellinger)
    proof.have(lemma, proof.last, cases=[weight == 0, v == 0, w == 0])


@claim(expect="proved", p=UNIT, q=UNIT, examples=60)
def pinsker_for_two_points(p: Term, q: Term) -> Statement:
    """Pinsker's inequality: the binary KL divergence is at least 2(p − q)²."""
    return generator("kl").binary(p, q) >= 2 * (p - q) ** 2


@claim(
    expect="refuted",
    witness={"p": Fraction(1, 2), "q": Fraction(1, 2) + Fraction(1, 10**21)},
    p=UNIT,
    q=UNIT,
)
def pinsker_with_a_larger_constant(p: Term, q: Term) -> Statement:
    """The constant 2 in Pinsker's inequality can be raised by 1e-40."""
    return generator("kl").binary(p, q) >= (2 + number("1e-40")) * (p - q) ** 2


@claim(expect="proved", x=ABOVE_MINUS_ONE, examples=60)
def logarithm_between_rational_bounds(x: Term) -> list[Statement]:
    """x/(1 + x) ≤ ln(1 + x) ≤ x(6 + x)/(6 + 4x) ≤ x, for x > −1."""
    pade = x * (6 + x) / (6 + 4 * x)
    return [x / (1 + x) <= log(1 + x), log(1 + x) <= pade, pade <= x]


@claim(expect="proved", x=NONNEGATIVE, examples=60)
def logarithm_above_zero(x: Term) -> list[Statement]:
    """2x/(2 + x) ≤ ln(1 + x) ≤ x/√(1 + x) ≤ x(2 + x)/(2 + 2x), for x ≥ 0."""
    root = x / sqrt(1 + x)
    return [2 * x / (2 + x) <= log(1 + x), log(1 + x) <= root, root <= x * (2 + x) / (2 + 2 * x)]


@claim(expect="proved", x=interval(-1, 0, "(]"), examples=60)
def logarithm_below_zero(x: Term) -> list[Statement]:
    """For −1 < x ≤ 0 the same bounds on ln(1 + x) hold in reverse."""
    root = x / sqrt(1 + x)
    return [2 * x / (2 + x) >= log(1 + x), log(1 + x) >= root, root >= x * (2 + x) / (2 + 2 * x)]
