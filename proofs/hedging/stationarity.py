"""A.1: the first-order condition. From an optimum, no direction lowers the free energy."""

import random
from fractions import Fraction
from typing import Any

from verify.proofs.hedging.examples import pearson_example
from verify.proofs.hedging.hedge import first_variation, moved, smooth_cell, smooth_information, stays_finite
from verify.proofs.hedging.notation import (
    CHANNEL,
    MATRIX,
    SMOOTH_GENERATOR,
    Joint,
    Matrix,
    called,
    of_channel,
)

from verify import POSITIVE, Statement, Term, claim, number
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, implies
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import Convex, bracketed, either
from verify.lemmas.convexity import chord_from_zero


def effective_loss(f: Convex, channel: Joint, loss: Matrix, beta: Term, x: Term) -> Matrix:
    """ℓ + C*, with f′(x) in place of f′(0), which may be infinite."""

    def entry(s: Term, a: Term) -> Term:
        slope = either(channel.W(s, a) == 0, f.slope(x), f.slope(channel.r(s, a)))
        return called("e", loss(s, a) + (slope + channel.correction(f, a)) / beta, s, a)

    return entry


def _is_a_direction(channel: Joint, D: Matrix, x: Term) -> list[Statement]:
    """W + D is a channel, and where W is zero D is at most x·m."""
    W, p = channel.W, channel.p
    return [
        channel.everywhere(lambda s, a: W(s, a) + D(s, a) >= 0),
        channel.S.all(lambda s: channel.A.sum(lambda a: D(s, a)) == 0),
        channel.everywhere(lambda s, a: implies([p(s) > 0, W(s, a) == 0], D(s, a) <= x * channel.m(a))),
    ]


@claim(
    "hedging:11",
    "hedging:A.1",
    expect="proved",
    where=of_channel(
        lambda f, channel, loss, beta, D, x: [
            f.differentiable,
            *channel.is_optimal(f, loss, beta),
            *_is_a_direction(channel, D, x),
        ]
    ),
    f=SMOOTH_GENERATOR,
    **CHANNEL,
    loss=MATRIX,
    beta=POSITIVE,
    D=MATRIX,
    x=POSITIVE,
    examples=4,
)
def no_direction_improves_on_the_optimum(
    f: Convex, S: Indices, A: Indices, p: Function, W: Function, loss: Function, beta: Term, D: Function, x: Term
) -> Statement:
    """Towards another channel W + D, the optimum's free energy does not fall at first: Σ p·D·e ≥ 0.

    The effective loss e is ℓ + C*, with f′(x) for f′(0). Fermat's rule needs f to be differentiable.
    """
    channel = Joint(S, A, p, W)
    effective = effective_loss(f, channel, loss, beta, x)
    return channel.total(lambda s, a: p(s) * D(s, a) * effective(s, a)) >= 0


@no_direction_improves_on_the_optimum.example
def _(draw: random.Random) -> dict[str, Any]:
    optimum = pearson_example(draw, "beta", "loss")
    return optimum | {"x": 9, "D": [[Fraction(1, len(row)) - Fraction(mass) for mass in row] for row in optimum["W"]]}


def _under_a_smooth_bound(proof: Proof, f: Convex, channel: Joint, D: Matrix, x: Term, t: Term) -> list[Theorem]:
    """For 0 < t < ½: that W + t·D is a channel of finite information, and, last, a bound on that."""
    S, A, p, W, m, path = channel.S, channel.A, channel.p, channel.W, channel.m, moved(channel, D, t)
    with proof.fix(S, name="s") as s, proof.fix(A, name="a") as a:
        kept, added = (
            proof.scale(proof.have(W(s, a) >= 0), 1 - 2 * t),
            proof.scale(proof.have(W(s, a) + D(s, a) >= 0), t),
        )
        proof.have([path.W(s, a) >= 0, W(s, a) <= 2 * path.W(s, a)], kept, added)
    nonnegative, halves = proof.parts(proof.last)
    is_channel = proof.have(path.is_channel(), nonnegative)
    with proof.fix(A, name="a") as a:
        with proof.fix(S, name="s") as s:
            proof.scale(proof.have(W(s, a) <= 2 * path.W(s, a), halves), p(s))
        marginals = proof.have(m(a) <= 2 * path.m(a), proof.sum(), only=True), stays_finite(proof, f, channel, D, t, a)
        with proof.fix(S, name="s") as s:
            proof.know(channel.below_the_marginal(proof, s, a), *marginals)
            weight, entering = p(s) * path.m(a), t * p(s) * D(s, a) * either(W(s, a) == 0, f.slope(x), 0)
            cell = [
                path.cell_is_finite(f, s, a),
                weight * f(path.r(s, a)) <= smooth_cell(f, channel, D, t, s, a) + entering,
            ]
            with proof.suppose(p(s) > 0, m(a) > 0, W(s, a) == 0):
                small = (
                    proof.scale(proof.have(D(s, a) <= x * m(a)), t),
                    proof.scale(proof.have(t * m(a) <= path.m(a), proof.scale(proof.have(2 * t <= 1), m(a))), x),
                )
                with proof.given(proof.have(t * D(s, a) <= x * path.m(a), *small, only=True)):
                    chord = proof.cite(chord_from_zero, r=t * D(s, a) / path.m(a))
                proof.have(cell, proof.scale(chord, weight))
            proof.have(cell, proof.last, proof.have(W(s, a) <= 2 * path.W(s, a), halves), cases=channel.zeros(s, a))
    finite, bounded = proof.parts(proof.last)
    return [is_channel, finite, proof.sum(bounded)]


@no_direction_improves_on_the_optimum.proof
def _(
    proof: Proof,
    f: Convex,
    S: Indices,
    A: Indices,
    p: Function,
    W: Function,
    loss: Function,
    beta: Term,
    D: Function,
    x: Term,
) -> None:
    proof.by_name()
    channel, zero, half = Joint(S, A, p, W), number(0), number("1/2")
    linear = channel.total(lambda s, a: p(s) * D(s, a) * (beta * loss(s, a) + either(W(s, a) == 0, f.slope(x), 0)))

    def bound(t: Term) -> Term:
        """On βF at W + t·D, less βL at W."""
        return bracketed(smooth_information(f, channel, D, t)) + t * linear

    with channel.cell(proof) as (s, a):
        proof.have(
            smooth_cell(f, channel, D, zero, s, a) == p(s) * channel.m(a) * f(channel.r(s, a)),
            cases=channel.zeros(s, a),
        )
    at_the_start, positive = proof.sum(), proof.have(beta > 0)
    with proof.fix(name="t") as t, proof.suppose(t > 0, t < half):
        *is_a_rival, bounded = _under_a_smooth_bound(proof, f, channel, D, x, t)
        with proof.given(*is_a_rival):
            no_better = channel.is_no_worse(proof, f, loss, beta, moved(channel, D, t).W)
        proof.have(bound(zero) <= bound(t), proof.scale(no_better, beta), bounded, at_the_start, positive, only=True)
        proof.say("W + t·D is a rival, and f lies below a chord where W = 0")
    least = proof.last
    smooth, _, *variation = proof.parts(first_variation(proof, f, channel, D))
    with proof.given(smooth, least):
        proof.derivative(bound, 0)
        _, slope = proof.parts(proof.last)
        rising = proof.law("fermat", 0, half, bound)
    with proof.fix(A, name="a") as a, proof.fix(S, name="s") as s:
        slopes = either(W(s, a) == 0, f.slope(x), 0) + either(W(s, a) == 0, 0, f.slope(channel.r(s, a)))
        proof.have(
            p(s) * D(s, a) * slopes == p(s) * D(s, a) * either(W(s, a) == 0, f.slope(x), f.slope(channel.r(s, a))),
            only=True,
        )
    effective = effective_loss(f, channel, loss, beta, x)
    rate = channel.total(lambda s, a: p(s) * D(s, a) * effective(s, a))
    proof.have(
        rate >= 0,
        proof.have(beta * rate >= 0, rising, slope, *variation, proof.sum(), positive, only=True),
        positive,
        only=True,
    )
    proof.say("By Fermat's rule on one side")
