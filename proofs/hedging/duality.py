"""§3: the conjugate, and information as the price of an adversary, equations (6) to (8)."""

import random
from typing import Any

from verify.proofs.hedging.examples import pearson_example
from verify.proofs.hedging.inputs import (
    GENERATORS,
)
from verify.proofs.hedging.notation import (
    CHANNEL,
    MATRIX,
    Joint,
    Matrix,
    called,
    of_channel,
)

from verify import (
    POSITIVE,
    Generator,
    Statement,
    Term,
    claim,
    derivative,
)
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, implies
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import said_as
from verify.lemmas.conjugates import (
    WITH_CONJUGATE,
    Conjugated,
    conjugate_at_a_slope,
)


@claim(
    "hedging:6",
    "hedging:9",
    expect="proved",
    where=lambda generator, r: [r != kink for kink in generator.kinks],
    generator=GENERATORS,
    r=POSITIVE,
)
def derived_slope_is_the_derivative(generator: Generator, r: Term) -> list[Statement]:
    """Away from kinks, the derived f′ is the derivative of f, taken by another route, and is at most f′(∞)."""
    slope = generator.derivative(r)
    return [slope == derivative(generator.f, r), slope <= generator.slope_at_infinity]


@claim("hedging:6", origin="reconstructed", expect="proved", generator=GENERATORS, r=POSITIVE)
def biconjugate_is_the_generator(generator: Generator, r: Term) -> Statement:
    """f** = f: Fenchel–Young is an equality at y = f′(r)."""
    slope = generator.derivative(r)
    return r * slope - generator.conjugate(slope) == generator.f(r)


def penalty(f: Conjugated, channel: Joint, y: Matrix) -> Term:
    """Φ = E⊗ f*(y), where it is finite."""
    return called("Φ", channel.product_mean(lambda s, a: f.conjugate(y(s, a))))


def penalty_is_finite(f: Conjugated, channel: Joint, y: Matrix) -> Statement:
    return channel.everywhere(
        lambda s, a: implies([channel.p(s) > 0, channel.m(a) > 0], f.conjugate_is_finite(y(s, a)))
    )


def fenchel_young_in_the_mean(proof: Proof, f: Conjugated, channel: Joint, y: Matrix) -> Theorem:
    """⟨y⟩ − Φ ≤ I, where both are finite."""
    with channel.cell(proof) as (s, a):
        weight, r = channel.p(s) * channel.m(a), channel.r(s, a)
        cell = channel.p(s) * channel.W(s, a) * y(s, a) - weight * f.conjugate(y(s, a)) <= weight * f(r)
        with proof.suppose(channel.p(s) > 0, channel.m(a) > 0):
            proof.know(
                proof.have([f.conjugate_is_finite(y(s, a)), r >= 0, f.finite_at(r)], cases=[channel.W(s, a) == 0])
            )
            proof.have(cell, proof.scale(proof.use(f.fenchel_young, y(s, a), r), weight))
        proof.have(cell, proof.last, cases=channel.zeros(s, a)[:2])
    return proof.sum()


def are_slopes(f: Conjugated, channel: Joint, y: Matrix) -> Statement:
    """That y is f′(r) in each cell that counts: any slope at a kink, and anything up to f′(0) where r = 0."""
    each_cell = channel.everywhere(
        lambda s, a: implies([channel.p(s) > 0, channel.m(a) > 0], f.is_slope(y(s, a), channel.r(s, a)))
    )
    return said_as("y is a slope of f at r", each_cell)


def conjugate_in_a_cell(proof: Proof, f: Conjugated, channel: Joint, y: Matrix, s: Term, a: Term) -> Theorem:
    """For slopes y and an action in use: f*(y) is finite where it counts, and, last, is r·y − f(r)."""
    p, r = channel.p(s), channel.r(s, a)
    cell = [implies(p > 0, f.conjugate_is_finite(y(s, a))), p * f.conjugate(y(s, a)) == p * (r * y(s, a) - f(r))]
    with proof.suppose(p > 0):
        proof.cite(conjugate_at_a_slope, r=r, y=y(s, a))
    return proof.have(cell, proof.last, cases=[p == 0])


def _penalised_loss(f: Conjugated, channel: Joint, loss: Matrix, y: Matrix, beta: Term) -> Term:
    return called("⟨ℓ + C⟩", channel.mean(lambda s, a: loss(s, a) + y(s, a) / beta)) - penalty(f, channel, y) / beta


@claim(
    "hedging:6",
    "hedging:7",
    "hedging:8",
    origin="reconstructed",
    expect="proved",
    where=of_channel(lambda f, channel: channel.is_finite(f)),
    f=WITH_CONJUGATE,
    **CHANNEL,
    loss=MATRIX,
    y=MATRIX,
    beta=POSITIVE,
    examples=4,
)
def free_energy_is_the_worst_effective_loss(
    f: Conjugated, S: Indices, A: Indices, p: Function, W: Function, loss: Function, y: Function, beta: Term
) -> list[Statement]:
    """F = L + I/β is the largest ⟨ℓ + C⟩ − Φ/β: an adversary adds C = y/β to the loss, and pays Φ = E⊗ f*(y) for it.

    It is reached at y = f′(r). A perturbation with an infinite penalty gains nothing.
    """
    channel = Joint(S, A, p, W)
    gain, free_energy = _penalised_loss(f, channel, loss, y, beta), channel.free_energy(f, loss, beta)
    finite = penalty_is_finite(f, channel, y)
    return [implies(finite, gain <= free_energy), implies(are_slopes(f, channel, y), [finite, gain == free_energy])]


@free_energy_is_the_worst_effective_loss.example
def _(draw: random.Random) -> dict[str, Any]:
    return pearson_example(draw, "y")


@free_energy_is_the_worst_effective_loss.proof
def _(
    proof: Proof,
    f: Conjugated,
    S: Indices,
    A: Indices,
    p: Function,
    W: Function,
    loss: Function,
    y: Function,
    beta: Term,
) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    gain, free_energy = _penalised_loss(f, channel, loss, y, beta), channel.free_energy(f, loss, beta)
    positive = proof.have(beta > 0)
    with proof.suppose(penalty_is_finite(f, channel, y)):
        proof.have(
            gain <= free_energy,
            proof.scale(fenchel_young_in_the_mean(proof, f, channel, y), 1 / beta),
            positive,
            only=True,
        )
        proof.say("By Fenchel–Young in each cell")
    at_most = proof.last
    with proof.suppose(are_slopes(f, channel, y)):
        with channel.cell(proof) as (s, a):
            weight = p(s) * channel.m(a)
            with proof.suppose(channel.m(a) > 0):
                conjugate_in_a_cell(proof, f, channel, y, s, a)
            finite = implies([p(s) > 0, channel.m(a) > 0], f.conjugate_is_finite(y(s, a)))
            reached = weight * f.conjugate(y(s, a)) == p(s) * W(s, a) * y(s, a) - weight * f(channel.r(s, a))
            proof.have([finite, reached], proof.last, cases=channel.zeros(s, a)[:2])
        all_finite, attained = proof.parts(proof.last)
        proof.both(all_finite, proof.have(gain == free_energy, proof.sum(attained), positive, only=True))
        proof.say("Fenchel–Young is then an equality in each cell")
    proof.both(at_most, proof.last)
