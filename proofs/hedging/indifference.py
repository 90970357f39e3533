"""§3 and A.1: at an optimum the effective loss ℓ + C* is level, equations (11) and (25); and when that is enough."""

import random
from fractions import Fraction
from typing import Any

from verify.proofs.hedging.covered import (
    correction_at,
    covered_perturbations_cost_at_most_the_certificate,
    covers_action,
    hedge_is_covered,
    is_covered,
)
from verify.proofs.hedging.duality import are_slopes
from verify.proofs.hedging.examples import pearson_example
from verify.proofs.hedging.hedge import first_variation, moved, smooth_cell, smooth_information, stays_finite
from verify.proofs.hedging.notation import (
    CHANNEL,
    MATRIX,
    PER_ACTION,
    PER_STIMULUS,
    ROWS,
    SMOOTH_GENERATOR,
    Joint,
    Matrix,
    called,
    indicator,
    of_channel,
    pick,
)

from verify import POSITIVE, Statement, Term, claim, minimum, number
from verify.claims.writing import Proof
from verify.exact.binders import Function, Indices, implies
from verify.kernel.theorem import Theorem
from verify.lemmas.any_generator import Convex, Vector, bracketed, either
from verify.lemmas.conjugates import (
    WITH_CONJUGATE,
    Conjugated,
)
from verify.lemmas.convexity import chord_from_zero


def _effective_loss(f: Convex, channel: Joint, loss: Matrix, beta: Term, x: Term) -> Matrix:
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
    effective = _effective_loss(f, channel, loss, beta, x)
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
    effective = _effective_loss(f, channel, loss, beta, x)
    rate = channel.total(lambda s, a: p(s) * D(s, a) * effective(s, a))
    proof.have(
        rate >= 0,
        proof.have(beta * rate >= 0, rising, slope, *variation, proof.sum(), positive, only=True),
        positive,
        only=True,
    )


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
    """
    channel = Joint(S, A, p, W)
    return S.all(lambda s: implies(p(s) > 0, A.all(lambda a: _is_level(f, channel, loss, beta, x, s, a))))


@effective_loss_is_level.example
def _(draw: random.Random) -> dict[str, Any]:
    return pearson_example(draw, "beta", "loss")


def _shift_towards(proof: Proof, channel: Joint, effective: Matrix, x: Term, row: Term, action: Term) -> Theorem:
    """Move a little of one row to an action in use. It does not pay, so that action's e is at least the row's mean."""
    S, A, p, W = channel.S, channel.A, channel.p, channel.W
    little = minimum(1, x * channel.m(action))

    def D(s: Term, a: Term) -> Term:
        return little * indicator(s, row) * (indicator(a, action) - W(row, a))

    is_little = proof.have(
        [little > 0, little <= 1, little <= x * channel.m(action)], cases=[x * channel.m(action) <= 1]
    )
    with proof.fix(A, name="a") as a, proof.fix(S, name="s") as s:
        kept = proof.scale(proof.have(little <= 1, is_little), W(row, a))
        signs = proof.have([W(s, a) >= 0, W(row, a) >= 0, x * channel.m(a) >= 0])
        with proof.suppose(a == action):
            proof.have(channel.m(a) == channel.m(action))
        is_direction = [W(s, a) + D(s, a) >= 0, implies([p(s) > 0, W(s, a) == 0], D(s, a) <= x * channel.m(a))]
        proof.calculate(is_direction, proof.last, is_little, kept, signs, cases=[s == row, a == action])
    direction = proof.parts(proof.last)
    with proof.given(*direction, pick(proof, A, action, lambda a: 1)):
        stationary = proof.cite(no_direction_improves_on_the_optimum, D=D)
    with proof.fix(A, name="a") as a:
        picked = pick(proof, S, row, lambda s: p(s) * effective(s, a))
        proof.scale(picked, little * (indicator(a, action) - W(row, a)))
    in_the_row, at_the_action = proof.sum(), pick(proof, A, action, lambda a: effective(row, a))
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
    effective, hedge = _effective_loss(f, channel, loss, beta, x), channel.hedge(f, beta)
    with proof.fix(S, name="s") as s, proof.suppose(p(s) > 0):
        mean = bracketed(A.sum(lambda a: W(s, a) * effective(s, a)))
        with proof.fix(A, name="a") as a:
            with proof.suppose(channel.m(a) > 0):
                _shift_towards(proof, channel, effective, x, s, a)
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
        level = proof.sum_each(
            A, lambda a: W(s, a) * effective(s, a) == W(s, a) * (loss(s, a) + hedge(s, a)), only=True
        )
        with proof.fix(A, name="a") as a:
            with proof.given(excesses):
                each = proof.law("sum_exceeds_a_term", 1, A.size, lambda b: W(s, b) * (effective(s, b) - mean), a)
                known = proof.have([W(s, a) * (effective(s, a) - mean) >= 0, W(s, a) >= 0, beta > 0])
            there = proof.have(implies(channel.m(a) > 0, effective(s, a) - mean >= 0), at_least)
            vanishes = proof.have(W(s, a) * (effective(s, a) - mean) <= 0, each, none, only=True)
            proof.have(
                _is_level(f, channel, loss, beta, x, s, a),
                known,
                vanishes,
                there,
                level,
                only=True,
                cases=[W(s, a) == 0],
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
    return [are_slopes(f, channel, y), channel.everywhere(is_level), unused]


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
    """
    channel = Joint(S, A, p, W)
    (levelling, shift), free_energy = _levelling(f, channel, loss, level, y, mu), channel.free_energy(f, loss, beta)
    return [
        channel.is_finite(f),
        is_covered(f, channel, levelling, beta, shift),
        called("⟨ℓ + C₀⟩_V", channel.rival(V).mean(lambda s, a: loss(s, a) + levelling(s, a))) == free_energy,
        implies(
            is_covered(f, channel, C, beta, nu),
            called("⟨ℓ + C⟩", channel.mean(lambda s, a: loss(s, a) + C(s, a))) <= free_energy,
        ),
    ]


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

    in_use = proof.cite(hedge_is_covered)
    with proof.fix(A, name="a") as a:
        covered = covers_action(f, channel, lambda s: beta * levelling(s, a) - shift(a), shift(a))
        with proof.suppose(channel.m(a) > 0):
            with proof.given(in_use), proof.fix(S, name="s") as s:
                scaled = beta * levelling(s, a) - shift(a)
                same = p(s) * f.conjugate(scaled) == p(s) * f.conjugate(y(s, a))
                proof.have([implies(p(s) > 0, f.conjugate_is_finite(scaled)), same], cases=[p(s) == 0])
            finite_there, same = proof.parts(proof.last)
            proof.have(covered, in_use, finite_there, proof.sum(same))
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

    rival = channel.rival(V)
    holds = proof.have(
        rival.mean(lambda s, a: loss(s, a) + levelling(s, a)) == free_energy,
        rival.mean_per_stimulus(proof, level),
        value,
        only=True,
    )
    with proof.given(finite), proof.suppose(is_covered(f, channel, C, beta, nu)):
        at_most = proof.cite(covered_perturbations_cost_at_most_the_certificate, mu=nu)
        proof.have(channel.mean(lambda s, a: loss(s, a) + C(s, a)) <= free_energy, at_most, only=True)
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
    rival = channel.rival(V)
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
    rival, (levelling, shift) = channel.rival(V), _levelling(f, channel, loss, level, y, mu)
    saddle = proof.cite(minimum_and_maximum_commute)
    free_energy = channel.free_energy(f, loss, beta)
    holds = proof.have(rival.mean(lambda s, a: loss(s, a) + levelling(s, a)) == free_energy, saddle, only=True)
    with proof.given(saddle), proof.suppose(rival.is_finite(f)):
        at_most = proof.cite(covered_perturbations_cost_at_most_the_certificate, W=V, C=levelling, mu=shift)
        proof.add(free_energy <= rival.free_energy(f, loss, beta), holds, proof.parts(at_most)[-1])
    no_worse = proof.last
    proof.both(proof.have(channel.is_finite(f), saddle, only=True), no_worse)
