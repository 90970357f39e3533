"""Lemma 5.4 and Theorem 5.5: rounding a satisfaction s at the cutoff g to a binary target t.

P and Q are the search's averaged distributions P̄ₛ and P̄ₜ, under s and under t, so that q(s) = sᵀP and q(t) = tᵀQ.
"""

import random
from fractions import Fraction
from functools import partial
from typing import Any

from verify.proofs.asf import near_misses
from verify.proofs.asf.notation import Vector, dot, drawn_law, weighted, within_its_sum

from verify import (
    NONNEGATIVE,
    REALS,
    SETS,
    UNIT,
    Function,
    Indices,
    Proof,
    Statement,
    Term,
    claim,
    distributions,
    maximum,
    named,
    sqrt,
    vectors,
)
from verify.exact.trees import tree
from verify.kernel.meaning import holds
from verify.lemmas import divergences
from verify.lemmas.indicators import indicator

HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
LAWS = distributions(over="Omega")
ON_THE_UNIT_INTERVAL: dict[str, Any] = {"Omega": SETS, "s": vectors(UNIT, over="Omega"), "g": UNIT}
AT_ANY_CUTOFF: dict[str, Any] = ON_THE_UNIT_INTERVAL | {"g": REALS}
AS_DEFINED: dict[str, Any] = ON_THE_UNIT_INTERVAL | {"s": vectors(NONNEGATIVE, over="Omega")}


def target(s: Vector, g: Term) -> Vector:
    return lambda x: named("t", indicator(s(x) >= g), x)


def radius(g: Term) -> Term:
    return named("r", maximum(g, 1 - g))


def target_size(Omega: Indices, s: Vector, g: Term) -> Term:
    return named("|T|", Omega.sum(target(s, g)))


def gap(Omega: Indices, s: Vector, g: Term, P: Vector, Q: Vector) -> Term:
    return abs(named("q(s)", dot(Omega, s, P)) - named("q(t)", dot(Omega, target(s, g), Q)))


def shift(Omega: Indices, s: Vector, g: Term, w: Function) -> Term:
    t = target(s, g)
    return named(f"(s − t)ᵀ{w.name}", dot(Omega, lambda x: s(x) - t(x), w), latex=rf"(s - t)^\top {w.name}")


def moved(Omega: Indices, s: Vector, g: Term, P: Vector, Q: Vector) -> Term:
    return named("tᵀ(P̄ₛ − P̄ₜ)", dot(Omega, target(s, g), lambda x: P(x) - Q(x)), latex=r"t^\top (\bar P_s - \bar P_t)")


def variation(Omega: Indices, P: Vector, Q: Vector) -> Term:
    return named("TV(P̄ₛ, P̄ₜ)", divergences.total_variation(Omega, P, Q), latex=r"\mathrm{TV}(\bar P_s, \bar P_t)")


def divergence(Omega: Indices, P: Vector, Q: Vector) -> Term:
    return named("D(P̄ₛ‖P̄ₜ)", divergences.divergence(Omega, P, Q), latex=r"D(\bar P_s \| \bar P_t)")


# Lemma 5.4


@claim(
    "asf:5.4",
    origin="printed",
    expect="refuted",
    witness={"Omega": 1, "s": [2], "g": HALF, "w": [1]},
    **AS_DEFINED,
    w=LAWS,
)
def rounding_lemma_as_printed(Omega: Indices, s: Function, g: Term, w: Function) -> Statement:
    """Lemma 5.4, |(s − t)ᵀw| ≤ max(g, 1−g), for satisfactions in [0, c], as Definition 4.1 has them."""
    return abs(shift(Omega, s, g, w)) <= radius(g)


@claim(
    "asf:5.4",
    origin="printed",
    expect="refuted",
    witness={"Omega": 2, "s": [HALF, HALF], "g": HALF},
    **ON_THE_UNIT_INTERVAL,
)
def rounding_lemma_norm_step_as_printed(Omega: Indices, s: Function, g: Term) -> Statement:
    """In the proof of Lemma 5.4: ‖s − t‖ ≤ max(g, 1−g), in the Euclidean norm that Cauchy–Schwarz needs."""
    t = target(s, g)
    return named("‖s − t‖", sqrt(Omega.sum(lambda x: (s(x) - t(x)) ** 2)), latex=r"\|s - t\|") <= radius(g)


@claim("asf:5.4", expect="proved", examples=20, **AT_ANY_CUTOFF, w=LAWS)
def rounding_lemma_repaired(Omega: Indices, s: Function, g: Term, w: Function) -> Statement:
    """Lemma 5.4 holds for satisfactions in [0, 1]: no entry of s − t passes max(g, 1−g), and w sums to 1."""
    return abs(shift(Omega, s, g, w)) <= radius(g)


@rounding_lemma_repaired.proof
def _(proof: Proof, Omega: Indices, s: Function, g: Term, w: Function) -> None:
    proof.by_name()
    t, r = target(s, g), radius(g)
    sides = []
    for sign in (1, -1):
        with proof.fix(Omega) as x:
            moves = proof.have(sign * (s(x) - t(x)) <= r)
            proof.say(f"Rounding {'down' if sign > 0 else 'up'} moves an entry by little")
            proof.scale(moves, w(x))
        sides.append(proof.sum())
        proof.say("Weighting by w, which sums to 1")
    proof.know(*sides)


# Theorem 5.5


def theorem_5_5(Omega: Indices, s: Vector, g: Term, P: Vector, Q: Vector) -> Statement:
    by_pinsker = sqrt(divergence(Omega, P, Q) / 2)
    return gap(Omega, s, g, P, Q) <= weighted(target_size(Omega, s, g), by_pinsker) + radius(g)


@claim(
    "asf:5.5",
    origin="printed",
    expect="refuted",
    witness={"Omega": 1, "s": [2], "g": HALF, "P": [1], "Q": [1]},
    **AS_DEFINED,
    P=LAWS,
    Q=LAWS,
)
def rounding_theorem_as_printed(Omega: Indices, s: Function, g: Term, P: Function, Q: Function) -> Statement:
    """Theorem 5.5 for satisfactions in [0, c], as Definition 4.1 has them."""
    return theorem_5_5(Omega, s, g, P, Q)


@claim(
    "asf:5.5",
    origin="printed",
    expect="refuted",
    witness={"Omega": 3, "s": [1, 0, 0], "g": HALF, "P": [0, HALF, HALF], "Q": [THIRD] * 3, "sup": Fraction(1, 6)},
    where=lambda Omega, P, Q, sup: Omega.all(lambda x: P(x) - Q(x) <= sup),
    **ON_THE_UNIT_INTERVAL,
    P=LAWS,
    Q=LAWS,
    sup=REALS,
)
def rounding_theorem_supremum_step_as_printed(
    Omega: Indices, s: Function, g: Term, P: Function, Q: Function, sup: Term
) -> Statement:
    """In the proof of Theorem 5.5: |tᵀ(P̄ₛ − P̄ₜ)| ≤ |T|·sup(P̄ₛ − P̄ₜ), with no absolute value in the supremum."""
    return abs(moved(Omega, s, g, P, Q)) <= target_size(Omega, s, g) * sup


@claim(
    "asf:5.5",
    expect="proved",
    examples=20,
    where=lambda Omega, P, Q, sup: Omega.all(lambda x: abs(P(x) - Q(x)) <= sup),
    Omega=SETS,
    s=vectors(over="Omega"),
    g=REALS,
    P=vectors(over="Omega"),
    Q=vectors(over="Omega"),
    sup=REALS,
)
def rounding_theorem_supremum_step_repaired(
    Omega: Indices, s: Function, g: Term, P: Function, Q: Function, sup: Term
) -> Statement:
    """|tᵀ(P̄ₛ − P̄ₜ)| ≤ |T|·sup|P̄ₛ − P̄ₜ|, with the absolute value.

    P and Q are P̄ₛ and P̄ₜ. It is stated for every upper bound of |P − Q|, of which the supremum is the least.
    """
    return abs(moved(Omega, s, g, P, Q)) <= target_size(Omega, s, g) * sup


@rounding_theorem_supremum_step_repaired.proof
def _(proof: Proof, Omega: Indices, s: Function, g: Term, P: Function, Q: Function, sup: Term) -> None:
    t = target(s, g)
    for sign in (1, -1):
        proof.sum_each(Omega, lambda x, sign=sign: sign * t(x) * (P(x) - Q(x)) <= t(x) * sup)
        proof.say("Term by term" if sign > 0 else "And with the other sign")


@rounding_theorem_supremum_step_repaired.example
def _(draw: random.Random) -> dict[str, Any]:
    size = draw.randint(1, 4)
    P, Q = (drawn_law(draw, size) for _ in range(2))
    return {"Omega": size, "P": P, "Q": Q, "sup": max(abs(p - q) for p, q in zip(P, Q, strict=True))}


@claim("asf:5.5", expect="proved", examples=20, **AT_ANY_CUTOFF, P=LAWS, Q=LAWS)
def rounding_theorem_sharpened(Omega: Indices, s: Function, g: Term, P: Function, Q: Function) -> Statement:
    """For satisfactions in [0, 1], |q(s) − q(t)| ≤ r + (1−r)·TV(P̄ₛ, P̄ₜ), with r = max(g, 1−g) and no |T|."""
    r = radius(g)
    return gap(Omega, s, g, P, Q) <= r + (1 - r) * variation(Omega, P, Q)


rounding_theorem_sharpened.near_misses(near_misses.of_theorem_5_5)


@rounding_theorem_sharpened.proof
def _(proof: Proof, Omega: Indices, s: Function, g: Term, P: Function, Q: Function) -> None:
    proof.by_name()
    t, r = target(s, g), radius(g)
    sides = []
    for sign in (1, -1):
        with proof.fix(Omega) as x:
            apart = abs(P(x) - Q(x))
            shared, rest = (P(x) + Q(x) - apart) / 2, (apart + sign * (P(x) - Q(x))) / 2
            proof.have(sign * (s(x) * P(x) - t(x) * Q(x)) <= r * shared + rest)
            proof.say("The mass that P and Q share costs at most r, and the rest at most 1")
        difference = dot(Omega, s, P) - dot(Omega, t, Q)
        sides.append(proof.have(sign * difference <= r + (1 - r) * variation(Omega, P, Q), proof.sum()))
        proof.say("Summing")
    proof.know(*sides)


@claim("asf:5.5", expect="proved", examples=20, **AT_ANY_CUTOFF, P=LAWS, Q=LAWS)
def rounding_theorem_on_the_unit_interval(Omega: Indices, s: Function, g: Term, P: Function, Q: Function) -> Statement:
    """Theorem 5.5 holds for satisfactions in [0, 1], with the divergence in nats.

    P and Q are P̄ₛ and P̄ₜ. If the target is empty, the bound's first term is 0, even where the divergence is infinite.
    """
    return theorem_5_5(Omega, s, g, P, Q)


rounding_theorem_on_the_unit_interval.near_misses(near_misses.of_theorem_5_5)


@rounding_theorem_on_the_unit_interval.proof
def _(proof: Proof, Omega: Indices, s: Function, g: Term, P: Function, Q: Function) -> None:
    proof.by_name()
    distance, size = variation(Omega, P, Q), target_size(Omega, s, g)

    def surplus(x: Term, sign: int) -> Term:
        return (abs(P(x) - Q(x)) + sign * (P(x) - Q(x))) / 2

    def is_nonnegative(x: Term, sign: int) -> Statement:
        return surplus(x, sign) >= 0

    wholes = proof.have([Omega.sum(P) == 1, Omega.sum(Q) == 1])
    with proof.fix(Omega) as x:
        sides = []
        for sign in (1, -1):
            nonnegative = proof.calculate(Omega.all(partial(is_nonnegative, sign=sign)))
            sides.append(
                proof.add(surplus(x, sign) <= distance, within_its_sum(proof, nonnegative, x), *proof.parts(wholes))
            )
        proof.calculate(abs(P(x) - Q(x)) <= distance, *sides)
        proof.say("What P gains over Q adds up to their total variation, and so does what it loses")
    proof.note(proof.last)
    by_the_supremum = proof.cite(rounding_theorem_supremum_step_repaired, sup=distance)
    proof.say("The change of search")
    by_rounding = proof.cite(rounding_lemma_repaired, w=P)
    proof.say("The rounding")
    split = proof.add(
        dot(Omega, s, P) - dot(Omega, target(s, g), Q) == shift(Omega, s, g, P) + moved(Omega, s, g, P, Q)
    )
    bounded = proof.calculate(
        gap(Omega, s, g, P, Q) <= size * distance + radius(g), by_the_supremum, by_rounding, split
    )
    proof.say("Adding the two")
    by_pinsker = proof.cite(divergences.pinsker, S=Omega, p=P, q=Q)
    proof.say("Pinsker's inequality")
    signs = proof.have([size >= 0, distance >= 0])
    goal = holds(tree(theorem_5_5(Omega, s, g, P, Q)))
    proof.note(proof.calculate(goal, bounded, by_pinsker, signs, *proof.context.integers, cases=[size == 0]))
