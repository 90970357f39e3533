"""What holds for KL alone: the reference may be free, and the optimum tilts its own marginal, equation (21)."""

import random
from typing import Any

from verify.proofs.hedging import near_misses
from verify.proofs.hedging.divergences import KL
from verify.proofs.hedging.notation import (
    CHANNEL,
    MATRIX,
    Joint,
    Matrix,
    called,
    of_channel,
)

from verify import POSITIVE, Statement, Term, claim, distributions, exp, log
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, implies
from verify.kernel.theorem import Theorem
from verify.lemmas.convexity import cite_finite
from verify.lemmas.logarithms import kl_cell_vanishes_at_equal_masses


@claim("hedging:2", "hedging:finding-d", expect="proved", **CHANNEL, q=distributions(over="A"), examples=2)
def kl_reference_may_be_free(S: Indices, A: Indices, p: Function, W: Function, q: Function) -> Statement:
    """For KL, no reference q in place of the marginal costs less than I, so none gives less than F.

    The excess is KL(m‖q). Blahut–Arimoto rests on this.

    Each term of that excess is nonnegative by itself, so the sums to 1 of W and q only give the terms their meaning.
    """
    channel = Joint(S, A, p, W)
    return channel.information(KL) <= channel.mean_divergence(KL, q, "q")


kl_reference_may_be_free.near_misses(near_misses.of_the_free_reference)


@kl_reference_may_be_free.example
def _(draw: random.Random) -> dict[str, Any]:
    return {"S": 2, "A": 2, "W": [["1/3", "2/3"], draw.choice([[1, 0], ["3/4", "1/4"]])]}


@kl_reference_may_be_free.proof
def _(proof: Proof, S: Indices, A: Indices, p: Function, W: Function, q: Function) -> None:
    proof.by_name()
    channel, g = Joint(S, A, p, W), KL.real
    m = channel.m
    with proof.suppose(S.all(lambda s: channel.row_is_finite(KL, q, s))):
        with proof.fix(A, name="a") as a:
            gain = log(m(a) / q(a))
            with proof.fix(S, name="s") as s:
                proof.know(channel.below_the_marginal(proof, s, a))
                excess = p(s) * g.perspective(W(s, a), q(a)) - p(s) * m(a) * KL(channel.r(s, a))
                split = excess == p(s) * (W(s, a) * gain + q(a) - m(a))
                unreached = implies(q(a) == 0, p(s) * W(s, a) == 0)
                proof.have([split, unreached], cases=[*channel.zeros(s, a), q(a) == 0])
                proof.say("A cell costs this much more against q than against m")
            splits, none_reached = proof.parts(proof.last)
            with proof.suppose(q(a) == 0):
                proof.sum_each(S, lambda s: p(s) * W(s, a) == 0, none_reached)
            gibbs = proof.have(
                m(a) * gain + q(a) - m(a) >= 0,
                proof.last,
                proof.have([m(a) >= 0, q(a) >= 0]),
                only=True,
                cases=[q(a) == 0, m(a) == 0],
            )
            proof.say("Over the stimuli that adds up to a term of KL(m‖q)")
            column = S.sum(lambda s: p(s) * m(a) * KL(channel.r(s, a))) <= S.sum(
                lambda s: p(s) * g.perspective(W(s, a), q(a))
            )
            proof.have(column, proof.sum(splits), gibbs, proof.have(S.sum(p) == 1), only=True)
        columns, exchanged = proof.sum(), channel.by_stimulus(proof, lambda s, a: p(s) * g.perspective(W(s, a), q(a)))
        proof.have(channel.information(g) <= channel.mean_divergence(g, q, "q"), columns, exchanged, only=True)
        proof.say("Summing over the actions")


def _normaliser(channel: Joint, loss: Matrix, beta: Term, s: Term) -> Term:
    return called("Z", channel.A.sum(lambda a: channel.m(a) * exp(-beta * loss(s, a))), s)


def _tilted(channel: Joint, loss: Matrix, beta: Term) -> Joint:
    return channel.rival(lambda s, a: channel.m(a) * exp(-beta * loss(s, a)) / _normaliser(channel, loss, beta, s))


@claim(
    "hedging:21",
    origin="reconstructed",
    expect="proved",
    where=of_channel(lambda channel, loss, beta: channel.is_optimal(KL, loss, beta)[1]),
    **CHANNEL,
    loss=MATRIX,
    beta=POSITIVE,
    examples=2,
)
def kl_optimum_tilts_its_marginal(
    S: Indices, A: Indices, p: Function, W: Function, loss: Function, beta: Term
) -> Statement:
    """For KL, an optimal W(a|s) is m(a)·exp(−βℓ(s,a))/Z(s), at each stimulus of positive probability.

    The proof needs p to be a prior and W ≥ 0 so that m is a law and the tilt a rival, and β > 0 so that distance from
    the tilt is a cost.
    """
    channel = Joint(S, A, p, W)
    tilted = _tilted(channel, loss, beta)
    return S.all(lambda s: implies(p(s) > 0, A.all(lambda a: W(s, a) == tilted.W(s, a))))


kl_optimum_tilts_its_marginal.near_misses(near_misses.of_the_tilt)


@kl_optimum_tilts_its_marginal.example
def _(draw: random.Random) -> dict[str, Any]:
    return {"S": (size := draw.randint(1, 2)), "A": 1, "loss": [[0]] * size}


def _tilt_is_a_channel(proof: Proof, channel: Joint, loss: Matrix, beta: Term) -> list[Theorem]:
    """That the marginal is a law, that Z > 0, and that the tilt is a channel."""
    S, A, m, tilted = channel.S, channel.A, channel.m, _tilted(channel, loss, beta)
    law = proof.have(A.all(lambda a: m(a) >= 0)), proof.have(A.sum(m) == 1)
    with proof.given(*law), proof.fix(S, name="s") as s:
        Z = _normaliser(channel, loss, beta, s)
        with proof.suppose(Z <= 0):
            with proof.fix(A, name="a") as a:
                proof.have(
                    m(a) <= 0, proof.law("sum_exceeds_a_term", 1, A.size, lambda b: m(b) * exp(-beta * loss(s, b)), a)
                )
            proof.have(Z > 0, proof.sum())
        positive = proof.know(proof.have(Z > 0, proof.last, only=True, cases=[Z <= 0]))
        with proof.fix(A, name="a") as a:
            proof.have(tilted.W(s, a) >= 0)
        proof.both(
            positive, proof.both(proof.last, proof.have(A.sum(lambda a: tilted.W(s, a)) == 1, positive, only=True))
        )
    return [*law, *proof.parts(proof.last)]


@kl_optimum_tilts_its_marginal.proof
def _(proof: Proof, S: Indices, A: Indices, p: Function, W: Function, loss: Function, beta: Term) -> None:
    """With the reference m, the tilt V costs −Eₛ ln Z, and W costs Eₛ KL(W‖V) more. Its own marginal only helps V."""
    proof.by_name()
    channel, g = Joint(S, A, p, W), KL.real
    m, tilted, positive = channel.m, _tilted(channel, loss, beta), proof.have(beta > 0)
    V = tilted.W
    *law, normalisers, is_channel = _tilt_is_a_channel(proof, channel, loss, beta)
    with proof.given(*law, normalisers), proof.fix(S, name="s") as s:
        with proof.fix(A, name="a") as a:
            proof.have(KL.is_finite(V(s, a), m(a)), cases=[m(a) == 0])
        proof.have(tilted.row_is_finite(KL, m, s), proof.last, only=True)
    with proof.given(*law, is_channel, proof.last):
        no_better = channel.is_no_worse(proof, KL, loss, beta, V)
        no_better = proof.add(channel.free_energy(KL, loss, beta) <= tilted.free_energy(KL, loss, beta), no_better)
        proof.say("The tilt W′ = m·exp(−βℓ)/Z is a channel")
        helped = cite_finite(proof, kl_reference_may_be_free, W=V, q=m)
        helped = proof.add(tilted.information(g) <= called("Eₛ D_f(W′‖m)", tilted.mean_divergence(g, m, "m")), helped)
        proof.say("Its own marginal serves W′ at least as well as m")

    def distance(s: Term, a: Term) -> Term:
        return p(s) * g.perspective(W(s, a), V(s, a))

    def difference(s: Term, a: Term) -> Term:
        """Between the costs of W and V, with the reference m."""
        divergences = p(s) * m(a) * KL(channel.r(s, a)) - p(s) * g.perspective(V(s, a), m(a))
        return beta * p(s) * (W(s, a) - V(s, a)) * loss(s, a) + divergences

    with proof.fix(S, name="s") as s:
        Z = _normaliser(channel, loss, beta, s)
        with proof.fix(A, name="a") as a:
            signs = channel.below_the_marginal(proof, s, a), proof.have([p(s) >= 0, W(s, a) >= 0, Z > 0], normalisers)
            identity = distance(s, a) == difference(s, a) + p(s) * (W(s, a) - V(s, a)) * log(Z)
            split = proof.have(identity, *signs, only=True, cases=channel.zeros(s, a))
            with proof.given(*signs):
                matched = implies(p(s) > 0, KL.is_finite(W(s, a), V(s, a)))
                proof.know(proof.have([V(s, a) >= 0, matched], *signs, only=True, cases=channel.zeros(s, a)))
                proof.both(split, proof.cite(kl_cell_vanishes_at_equal_masses, weight=p(s), w=W(s, a), v=V(s, a)))
        split, gibbs = proof.parts(proof.last)
        rows = proof.have([A.sum(lambda a: W(s, a)) == 1, A.sum(lambda a: V(s, a)) == 1], is_channel)
        cancelled = proof.scale(proof.have(A.sum(lambda a: W(s, a) - V(s, a)) == 0, rows, only=True), p(s) * log(Z))
        same = A.sum(lambda a: distance(s, a)) == A.sum(lambda a: difference(s, a))
        proof.both(proof.have(same, proof.sum(split), cancelled, only=True), gibbs)
    rows, gibbs = proof.parts(proof.last)
    exchanges = (
        channel.by_stimulus(proof, difference),
        channel.by_stimulus(proof, lambda s, a: p(s) * g.perspective(V(s, a), m(a))),
    )
    whole = S.sum(lambda s: A.sum(lambda a: distance(s, a)))
    none = proof.have(
        whole <= 0, proof.sum(rows), *exchanges, helped, proof.scale(no_better, beta), positive, only=True
    )
    proof.say("With the reference m, W costs Eₛ KL(W‖W′) more than W′")
    *_, nonnegative, equality = proof.parts(gibbs)
    with proof.fix(S, name="s") as s, proof.given(nonnegative):
        proof.law("sum_is_nonnegative", 1, A.size, lambda a: distance(s, a))
    rows = proof.last
    with proof.fix(S, name="s") as s, proof.suppose(p(s) > 0), proof.fix(A, name="a") as a:
        with proof.given(rows):
            row = proof.law("sum_exceeds_a_term", 1, S.size, lambda t: A.sum(lambda b: distance(t, b)), s)
        with proof.given(proof.use(nonnegative, s)):
            cell = proof.law("sum_exceeds_a_term", 1, A.size, lambda b: distance(s, b), a)
        with proof.given(proof.have(distance(s, a) <= 0, none, row, cell, only=True)):
            proof.use(equality, s, a)
            proof.say("No term of that sum is negative, and one is zero only at equal masses")
    proof.know(proof.last, normalisers)
