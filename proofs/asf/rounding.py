"""Lemma 5.4 and Theorem 5.5: rounding a satisfaction s at the cutoff g to a binary target t."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st
from verify.proofs.asf.inputs import distribution, is_distribution

from verify import (
    NONNEGATIVE,
    UNIT,
    Statement,
    Term,
    cases,
    claim,
    generator,
    maximum,
    minimum,
    named,
    number,
    sampled,
    sqrt,
    total,
)
from verify.asf import rounding

Vector = Sequence[Fraction]
HALF, THIRD = Fraction(1, 2), Fraction(1, 3)


def satisfactions(cap: int) -> Any:
    values = st.integers(0, 12 * cap).map(lambda twelfths: Fraction(twelfths, 12))
    return sampled(
        st.lists(values, min_size=1, max_size=5),
        f"1 to 5 satisfactions in [0, {cap}]",
        admits=lambda s: min(s) >= 0 and max(s) <= cap,
    )


CUTOFFS = sampled(
    st.integers(0, 12).map(lambda it: Fraction(it, 12)), "twelfths in [0, 1]", admits=lambda g: 0 <= g <= 1
)
MASSES = sampled(lambda s: distribution(len(s)), "a distribution on the elements", admits=is_distribution)
PAIRS = {"s": satisfactions(1), "g": CUTOFFS, "P": MASSES, "Q": MASSES}
_ANY_SIZE = "it ranges over every size; its step at one element is a claim of its own"


def rounded(s: Term, g: Term) -> Term:
    return named("t", cases((s >= g, lambda: 1), otherwise=lambda: 0))


def radius(g: Any) -> Term:
    return named("r", maximum(1 - g, g))


@claim("asf:5.4", origin="printed", expect="refuted", witness={"s": 2, "g": HALF}, s=NONNEGATIVE, g=UNIT)
def rounding_lemma_as_printed(s: Term, g: Term) -> Statement:
    """Lemma 5.4 for satisfactions in [0, c], as Definition 4.1 has them; here on one element."""
    return abs(s - rounded(s, g)) <= radius(g)


@claim(
    "asf:5.4", origin="printed", expect="refuted", witness={"s1": HALF, "s2": HALF, "g": HALF}, s1=UNIT, s2=UNIT, g=UNIT
)
def rounding_lemma_norm_step_as_printed(s1: Term, s2: Term, g: Term) -> Statement:
    """In the proof of Lemma 5.4: ‖s − t‖ ≤ max(g, 1−g), in the Euclidean norm that Cauchy–Schwarz needs."""
    return sqrt(total((s - rounded(s, g)) ** 2 for s in (s1, s2))) <= radius(g)


@claim("asf:5.4", expect="proved", examples=30, s=UNIT, g=UNIT)
def rounding_moves_one_element_little(s: Term, g: Term) -> Statement:
    """For s and g in [0, 1], |s − t| ≤ max(g, 1−g). Hölder's inequality, with ‖w‖₁ = 1, then gives Lemma 5.4."""
    return abs(s - rounded(s, g)) <= radius(g)


@claim("asf:5.4", only_tested=_ANY_SIZE, examples=40, s=satisfactions(1), g=CUTOFFS, w=MASSES)
def rounding_lemma_repaired(s: Vector, g: Fraction, w: Vector) -> Statement:
    """Lemma 5.4 holds for s and g in [0, 1]."""
    found = rounding(s, g, w)
    return number(found.shift) <= number(found.lemma_5_4)


@claim(
    "asf:5.5",
    origin="printed",
    expect="refuted",
    witness={"s": (2,), "g": HALF, "P": (1,), "Q": (1,)},
    **PAIRS | {"s": satisfactions(2)},
)
def rounding_theorem_as_printed(s: Vector, g: Fraction, P: Vector, Q: Vector) -> Statement:
    """Theorem 5.5 for satisfactions in [0, c], as Definition 4.1 has them."""
    found = rounding(s, g, P, Q)
    pinsker = sum(found.target) * sqrt(generator("kl").divergence(P, Q) / 2) if any(found.target) else 0
    return named("gap", number(found.gap)) <= named("bound", pinsker + radius(g))


@claim("asf:5.5", origin="printed", only_tested=_ANY_SIZE, examples=50, **PAIRS)
def rounding_theorem_on_the_unit_interval(s: Vector, g: Fraction, P: Vector, Q: Vector) -> Statement:
    """Theorem 5.5 holds for s and g in [0, 1], with the divergence in nats."""
    found = rounding(s, g, P, Q)
    return number(found.gap) <= number(found.theorem_5_5)


def _on_the_target(s: Vector, g: Fraction, P: Vector, Q: Vector, size: Any) -> Statement:
    target, differences = rounding(s, g, P).target, [number(p - q) for p, q in zip(P, Q, strict=True)]
    moved = abs(total(t * difference for t, difference in zip(target, differences, strict=True)))
    return named("left", moved) <= named("right", sum(target) * maximum(*map(size, differences)))


@claim(
    "asf:5.5",
    origin="printed",
    expect="refuted",
    witness={"s": (1, 0, 0), "g": HALF, "P": (0, HALF, HALF), "Q": (THIRD, THIRD, THIRD)},
    **PAIRS,
)
def rounding_theorem_supremum_step_as_printed(s: Vector, g: Fraction, P: Vector, Q: Vector) -> Statement:
    """In the proof of Theorem 5.5: |tᵀ(P − Q)| ≤ |T|·sup(P − Q), with no absolute value in the supremum."""
    return _on_the_target(s, g, P, Q, number)


@claim("asf:5.5", only_tested="it ranges over every size", examples=40, **PAIRS)
def rounding_theorem_supremum_step_repaired(s: Vector, g: Fraction, P: Vector, Q: Vector) -> Statement:
    """|tᵀ(P − Q)| ≤ |T|·sup|P − Q|."""
    return _on_the_target(s, g, P, Q, abs)


@claim("asf:5.5", only_tested=_ANY_SIZE, examples=60, **PAIRS)
def rounding_theorem_sharpened(s: Vector, g: Fraction, P: Vector, Q: Vector) -> Statement:
    """For s and g in [0, 1], |q(s) − q(t)| ≤ r + (1−r)·TV(P, Q), with no |T|."""
    found = rounding(s, g, P, Q)
    return number(found.gap) <= number(found.sharpened)


@claim("asf:5.5", expect="proved", examples=40, s=UNIT, g=UNIT, p=UNIT, q=UNIT)
def rounding_theorem_coupling_step(s: Term, g: Term, p: Term, q: Term) -> list[Statement]:
    """At one element, the mass that P and Q share costs at most r, and the rest at most 1.

    Summed over the elements, each of these gives one sign of the sharpened theorem.
    """
    difference, shared = s * p - rounded(s, g) * q, radius(g) * minimum(p, q)
    return [difference <= shared + maximum(p - q, 0), -difference <= shared + maximum(q - p, 0)]
