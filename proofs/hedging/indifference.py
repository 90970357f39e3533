"""§3: at an optimum the effective loss ℓ + C* is level, equations (11) and (25)."""

import random
from typing import Any

from verify.proofs.hedging import near_misses
from verify.proofs.hedging.examples import pearson_example
from verify.proofs.hedging.notation import CHANNEL, MATRIX, SMOOTH_GENERATOR, Joint, Matrix, called, of_channel
from verify.proofs.hedging.stationarity import effective_loss, no_direction_improves_on_the_optimum

from verify import POSITIVE, Statement, Term, claim, minimum
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, implies
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import Convex, bracketed
from verify.lemmas.indicators import indicator, picked_out


def _level(f: Convex, channel: Joint, loss: Matrix, beta: Term, s: Term) -> Term:
    hedge = channel.hedge(f, beta)
    return called("λ", channel.A.sum(lambda a: channel.W(s, a) * (loss(s, a) + hedge(s, a))), s)


def _is_level(f: Convex, channel: Joint, loss: Matrix, beta: Term, x: Term, s: Term, a: Term) -> list[Statement]:
    W, level = channel.W(s, a), _level(f, channel, loss, beta, s)
    entering = loss(s, a) + (f.slope(x) + channel.correction(f, a)) / beta
    return [
        implies(W > 0, loss(s, a) + channel.hedge(f, beta)(s, a) == level),
        implies([W == 0, channel.m(a) > 0], entering >= level),
    ]


@claim(
    "hedging:11",
    "hedging:25",
    origin="reconstructed",
    expect="proved",
    where=of_channel(lambda f, channel, loss, beta: [f.differentiable, *channel.is_optimal(f, loss, beta)]),
    f=SMOOTH_GENERATOR,
    **CHANNEL,
    loss=MATRIX,
    beta=POSITIVE,
    x=POSITIVE,
    examples=4,
)
def effective_loss_is_level(
    f: Convex, S: Indices, A: Indices, p: Function, W: Function, loss: Function, beta: Term, x: Term
) -> Statement:
    """At an optimum for a differentiable f, ℓ + C* is λ(s) wherever W > 0, and at least λ(s) wherever W = 0 < m.

    λ(s) is the mean of ℓ + C* over the row. Where W = 0 the inequality holds with f′(x) for every x > 0, and so with
    their infimum f′(0); if that is −∞, there is no such cell. At a kink the slope would have to be chosen cell by cell,
    as in level_effective_loss_is_enough. A stimulus of probability zero is free to do anything.

    The proof needs p to be a prior, W a channel and I finite so that a small move gives a rival; β > 0 to keep the
    sense of the inequalities; a derivative for Fermat's rule; and what makes f a generator, with x > 0, to bound f by a
    chord where W = 0.
    """
    channel = Joint(S, A, p, W)
    return S.all(lambda s: implies(p(s) > 0, A.all(lambda a: _is_level(f, channel, loss, beta, x, s, a))))


effective_loss_is_level.near_misses(near_misses.of_the_level)


@effective_loss_is_level.example
def _(draw: random.Random) -> dict[str, Any]:
    return pearson_example(draw, "beta", "loss")


def _shift_towards(proof: Proof, channel: Joint, effective: Matrix, x: Term, row: Term, action: Term) -> Theorem:
    """Move a little of one row to an action in use. It does not pay, so that action's e is at least the row's mean."""
    S, A, p, W = channel.S, channel.A, channel.p, channel.W
    little = minimum(1, x * channel.m(action))

    def D(s: Term, a: Term) -> Term:
        return little * indicator(row == s) * (indicator(action == a) - W(row, a))

    is_little = proof.have(
        [little > 0, little <= 1, little <= x * channel.m(action)], cases=[x * channel.m(action) <= 1]
    )
    with proof.fix(A, name="a") as a, proof.fix(S, name="s") as s:
        kept = proof.scale(proof.have(little <= 1, is_little), W(row, a))
        signs = proof.have([W(s, a) >= 0, W(row, a) >= 0, x * channel.m(a) >= 0])
        with proof.suppose(action == a):
            proof.have(channel.m(a) == channel.m(action))
        is_direction = [W(s, a) + D(s, a) >= 0, implies([p(s) > 0, W(s, a) == 0], D(s, a) <= x * channel.m(a))]
        proof.calculate(is_direction, proof.last, is_little, kept, signs, cases=[row == s, action == a])
    direction = proof.parts(proof.last)
    with proof.given(*direction, picked_out(proof, A, action, lambda a: 1)):
        stationary = proof.cite(no_direction_improves_on_the_optimum, D=D)
    with proof.fix(A, name="a") as a:
        picked = picked_out(proof, S, row, lambda s: p(s) * effective(s, a))
        proof.scale(picked, little * (indicator(action == a) - W(row, a)))
    in_the_row, at_the_action = proof.sum(), picked_out(proof, A, action, lambda a: effective(row, a))
    excess = effective(row, action) - A.sum(lambda a: W(row, a) * effective(row, a))
    scaled = proof.have(
        little * p(row) * excess >= 0, stationary, in_the_row, proof.scale(at_the_action, little * p(row)), only=True
    )
    return proof.have(excess >= 0, scaled, proof.parts(is_little)[0], proof.have(p(row) > 0), only=True)


@effective_loss_is_level.proof
def _(
    proof: Proof, f: Convex, S: Indices, A: Indices, p: Function, W: Function, loss: Function, beta: Term, x: Term
) -> None:
    proof.by_name()
    channel = Joint(S, A, p, W)
    effective, hedge = effective_loss(f, channel, loss, beta, x), channel.hedge(f, beta)
    with proof.fix(S, name="s") as s, proof.suppose(p(s) > 0):
        mean = bracketed(A.sum(lambda a: W(s, a) * effective(s, a)))
        with proof.fix(A, name="a") as a:
            with proof.suppose(channel.m(a) > 0):
                _shift_towards(proof, channel, effective, x, s, a)
                proof.say("Moving a little of the row to a does not pay, by no_direction_improves_on_the_optimum")
            at_least, below = proof.last, channel.below_the_marginal(proof, s, a)
            with proof.suppose(W(s, a) > 0):
                proof.know(proof.have(channel.m(a) > 0, below))
                proof.scale(proof.use(at_least), W(s, a))
            excess = W(s, a) * (effective(s, a) - mean)
            proof.both(
                at_least, proof.have(excess >= 0, proof.last, proof.have(W(s, a) >= 0), only=True, cases=[W(s, a) > 0])
            )
        at_least, excesses = proof.parts(proof.last)
        # The excesses over the mean are not negative, and add up to zero.
        none = proof.have(
            A.sum(lambda a: W(s, a) * (effective(s, a) - mean)) == 0,
            proof.have(A.sum(lambda a: W(s, a)) == 1),
            only=True,
        )
        proof.say("These excesses over the mean add up to zero")
        level = proof.sum_each(
            A, lambda a: W(s, a) * effective(s, a) == W(s, a) * (loss(s, a) + hedge(s, a)), only=True
        )
        with proof.fix(A, name="a") as a:
            with proof.given(excesses):
                each = proof.law("sum_exceeds_a_term", 1, A.size, lambda b: W(s, b) * (effective(s, b) - mean), a)
                known = proof.have([W(s, a) * (effective(s, a) - mean) >= 0, W(s, a) >= 0, beta > 0])
            there = proof.have(implies(channel.m(a) > 0, effective(s, a) - mean >= 0), at_least)
            vanishes = proof.have(W(s, a) * (effective(s, a) - mean) <= 0, each, none, only=True)
            proof.say("None is negative")
            proof.have(
                _is_level(f, channel, loss, beta, x, s, a),
                known,
                vanishes,
                there,
                level,
                only=True,
                cases=[W(s, a) == 0],
            )
