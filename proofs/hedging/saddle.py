"""§3: when a level effective loss is enough for an optimum, and the saddle point that it then makes."""

import random
from typing import Any

from verify.proofs.hedging import near_misses
from verify.proofs.hedging.covered import (
    correction_at,
    covered_perturbations_cost_at_most_the_certificate,
    covers_action,
    hedge_is_covered,
    is_covered,
)
from verify.proofs.hedging.duality import are_slopes
from verify.proofs.hedging.examples import pearson_example
from verify.proofs.hedging.notation import (
    CHANNEL,
    MATRIX,
    PER_ACTION,
    PER_STIMULUS,
    ROWS,
    Joint,
    Matrix,
    called,
    of_channel,
)

from verify import POSITIVE, Statement, Term, claim
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, implies
from verify.lemmas.any_generator import Vector, bracketed, either, said_as
from verify.lemmas.conjugates import (
    WITH_CONJUGATE,
    Conjugated,
)


def _meets_the_condition(
    f: Conjugated, channel: Joint, loss: Matrix, beta: Term, level: Vector, y: Matrix, mu: Vector
) -> list[Statement]:
    """(11) holds for some slopes y, and each unused action passes our test, as some μ shows."""

    def is_level(s: Term, a: Term) -> Statement:
        hedge = called("C*", (y(s, a) + correction_at(f, channel, y, a)) / beta, s, a)
        return implies([channel.p(s) > 0, channel.m(a) > 0], loss(s, a) + hedge == level(s))

    def passes(a: Term) -> list[Statement]:
        return covers_action(f, channel, lambda s: beta * (level(s) - loss(s, a)) - mu(a), bracketed(mu(a)))

    unused = channel.A.all(lambda a: implies(channel.m(a) == 0, passes(a)))
    levelled = said_as("the effective loss is level", channel.everywhere(is_level))
    return [are_slopes(f, channel, y), levelled, said_as("each unused action passes the test", unused)]


def _levelling(
    f: Conjugated, channel: Joint, loss: Matrix, level: Vector, y: Matrix, mu: Vector
) -> tuple[Matrix, Vector]:
    """C₀ = λ − ℓ, and the shifts that show it to be covered."""

    def shift(a: Term) -> Term:
        return called("μ₀", either(channel.m(a) == 0, mu(a), correction_at(f, channel, y, a)), a)

    return lambda s, a: called("C₀", level(s) - loss(s, a), s, a), shift


_LEVEL_CHANNEL: dict[str, Any] = {
    "where": of_channel(_meets_the_condition),
    "f": WITH_CONJUGATE,
    **CHANNEL,
    "loss": MATRIX,
    "beta": POSITIVE,
    "level": PER_STIMULUS,
    "y": MATRIX,
    "mu": PER_ACTION,
    "V": ROWS,
}


@claim("hedging:section-3", expect="proved", **_LEVEL_CHANNEL, C=MATRIX, nu=PER_ACTION, examples=4)
def minimum_and_maximum_commute(
    f: Conjugated,
    S: Indices,
    A: Indices,
    p: Function,
    W: Function,
    loss: Function,
    beta: Term,
    level: Function,
    y: Function,
    mu: Function,
    V: Function,
    C: Function,
    nu: Function,
) -> list[Statement]:
    """If W meets (11) and our test of unused actions, then with C₀ = λ − ℓ it is a saddle point of ⟨ℓ + C⟩, of value F.

    C₀ is covered, and holds every channel V to F; and no covered C takes W above F. So the least over channels and the
    greatest over covered C may be taken in either order. That an optimum exists is not part of the statement.

    The proof needs p to be a prior and W a channel so that F is the mean level, f to be finite at r to speak of a slope
    there, f* to be finite in the test so that C₀ is covered, and the ratios in the supremum to be in the domain of f so
    that a slope attains it. What makes f a generator, and V ≥ 0, only give the terms their meaning.
    """
    channel = Joint(S, A, p, W)
    (levelling, shift), free_energy = _levelling(f, channel, loss, level, y, mu), channel.free_energy(f, loss, beta)
    return [
        channel.is_finite(f),
        is_covered(f, channel, levelling, beta, shift, "C₀"),
        called("⟨ℓ + C₀⟩_V", channel.rival(V, "_V").mean(lambda s, a: loss(s, a) + levelling(s, a))) == free_energy,
        implies(
            is_covered(f, channel, C, beta, nu),
            called("⟨ℓ + C⟩", channel.mean(lambda s, a: loss(s, a) + C(s, a))) <= free_energy,
        ),
    ]


minimum_and_maximum_commute.near_misses(near_misses.of_the_saddle_point)


@minimum_and_maximum_commute.proof
def _(
    proof: Proof,
    f: Conjugated,
    S: Indices,
    A: Indices,
    p: Function,
    W: Function,
    loss: Function,
    beta: Term,
    level: Function,
    y: Function,
    mu: Function,
    V: Function,
    C: Function,
    nu: Function,
) -> None:
    proof.by_name()
    channel, positive = Joint(S, A, p, W), proof.have(beta > 0)
    (levelling, shift), free_energy = _levelling(f, channel, loss, level, y, mu), channel.free_energy(f, loss, beta)
    with channel.cell(proof) as (s, a):
        weight, hedge = p(s) * W(s, a), (y(s, a) + correction_at(f, channel, y, a)) / beta
        proof.have(
            [channel.cell_is_finite(f, s, a), weight * (loss(s, a) + hedge) == weight * level(s)],
            cases=channel.zeros(s, a),
        )
    finite, levelled = proof.parts(proof.last)
    steps = proof.sum(levelled), channel.change_of_law(proof, y), channel.mean_per_stimulus(proof, level)
    value = proof.have(free_energy == channel.prior_mean(level), *steps, positive, only=True)
    proof.say("The effective loss is level where there is mass, so by (13)")

    in_use = proof.cite(hedge_is_covered)
    with proof.fix(A, name="a") as a:
        covered = covers_action(f, channel, lambda s: beta * levelling(s, a) - shift(a), shift(a))
        with proof.suppose(channel.m(a) > 0):
            with proof.given(in_use), proof.fix(S, name="s") as s:
                scaled = beta * levelling(s, a) - shift(a)
                equal = p(s) * f.conjugate(scaled) == p(s) * f.conjugate(y(s, a))
                proof.have([implies(p(s) > 0, f.conjugate_is_finite(scaled)), equal], cases=[p(s) == 0])
            finite_there, same = proof.parts(proof.last)
            proof.have(covered, in_use, finite_there, proof.sum(same))
            proof.say("βC₀ − G is then the slope y, at which Fenchel–Young is an equality")
        used = proof.last
        with proof.suppose(channel.m(a) == 0):
            same = proof.sum_each(
                S,
                lambda s: (
                    p(s) * f.conjugate(beta * levelling(s, a) - shift(a))
                    == p(s) * f.conjugate(beta * levelling(s, a) - mu(a))
                ),
            )
            proof.have(covered, same)
        proof.have(covered, used, proof.last, proof.have(channel.m(a) >= 0), only=True, cases=[channel.m(a) == 0])
    is_in_the_class = proof.last

    rival = channel.rival(V, "_V")
    holds = proof.have(
        rival.mean(lambda s, a: loss(s, a) + levelling(s, a)) == free_energy,
        rival.mean_per_stimulus(proof, level),
        value,
        only=True,
    )
    proof.say("ℓ + C₀ does not depend on the action, so for any channel V")
    with proof.given(finite), proof.suppose(is_covered(f, channel, C, beta, nu)):
        at_most = proof.cite(covered_perturbations_cost_at_most_the_certificate, mu=nu)
        proof.have(channel.mean(lambda s, a: loss(s, a) + C(s, a)) <= free_energy, at_most, only=True)
        proof.say("It adds at most I/β")
    proof.both(finite, is_in_the_class, holds, proof.last)


@claim("hedging:11", "hedging:25", "hedging:finding-c", expect="proved", **_LEVEL_CHANNEL, examples=4)
def level_effective_loss_is_enough(
    f: Conjugated,
    S: Indices,
    A: Indices,
    p: Function,
    W: Function,
    loss: Function,
    beta: Term,
    level: Function,
    y: Function,
    mu: Function,
    V: Function,
) -> Statement:
    """A channel is optimal if it meets (11), and each unused action has a μ with μ + Eₛ f*(β(λ − ℓ) − μ) ≤ 0.

    Here y is f′(r): any slope at a kink, and anything up to f′(0) where r = 0, which is the inequality in (11).
    """
    channel = Joint(S, A, p, W)
    rival = channel.rival(V, "_V")
    return channel.is_finite(f) & implies(
        rival.is_finite(f), channel.free_energy(f, loss, beta) <= rival.free_energy(f, loss, beta)
    )


@minimum_and_maximum_commute.example
@level_effective_loss_is_enough.example
def _(draw: random.Random) -> dict[str, Any]:
    return pearson_example(draw, "beta", "level", "loss", "y")


@level_effective_loss_is_enough.proof
def _(
    proof: Proof,
    f: Conjugated,
    S: Indices,
    A: Indices,
    p: Function,
    W: Function,
    loss: Function,
    beta: Term,
    level: Function,
    y: Function,
    mu: Function,
    V: Function,
) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    rival, (levelling, shift) = channel.rival(V, "_V"), _levelling(f, channel, loss, level, y, mu)
    saddle = proof.cite(minimum_and_maximum_commute)
    free_energy = channel.free_energy(f, loss, beta)
    holds = proof.have(rival.mean(lambda s, a: loss(s, a) + levelling(s, a)) == free_energy, saddle, only=True)
    proof.say("By the saddle point, C₀ = λ − ℓ holds V to F")
    with proof.given(saddle), proof.suppose(rival.is_finite(f)):
        at_most = proof.cite(covered_perturbations_cost_at_most_the_certificate, W=V, C=levelling, mu=shift)
        proof.add(free_energy <= rival.free_energy(f, loss, beta), holds, proof.parts(at_most)[-1])
        proof.say("C₀ is covered, so it adds at most I_V/β")
    no_worse = proof.last
    proof.both(proof.have(channel.is_finite(f), saddle, only=True), no_worse)
