"""Enclosures from the duality gap alone, for optima with ties, where Newton's method proves nothing.

Take an exact pair whose bounds on Φ are ε apart. For any optimal channel W, with marginal m and ratios r,

    Σₐ m(a)·zₐ + Σ p(s) m(a)·[f(r) + f*(y) − r·y] = Φ − Σ pλ ≤ ε,    where zₐ = μ − Eₛ f*(y) ≥ 0,

and no term is negative. Every enclosure here holds for every optimal channel, unless a note says otherwise.
"""

from __future__ import annotations

import numpy as np
from flint import arb, fmpq

from verify.channels.certify.guesses import Guesses
from verify.channels.certify.interval_newton import settle
from verify.channels.certify.reduction import ExactPair, Optimum, Reduced
from verify.channels.program.arrays import (
    Array,
    Singular,
    elementwise,
    finite,
    midpoints,
    product,
    solved,
    to_balls,
    within,
)
from verify.errors import Undecided
from verify.exact import balls

TIED_NOTE = (
    "the optimum is not unique, or too nearly so to tell: the channel shown, with its marginal, hedge and λ, "
    "is one whose F lies in the enclosure"
)
UNPROVED_NOTE = "the optimum was not proved unique, but every optimal channel lies within these enclosures"


def prove_by_gap(guesses: Guesses, depth: int) -> Optimum:
    """Enclosures about 2^(−depth/2) wide, from a pair whose gap is 2^(−depth) of the scale of the costs."""
    reduced, bits = guesses.reduced, guesses.bits(depth)
    with balls.precision(bits):
        pair, lower, upper = _close_pair(guesses, depth)
        gap = (upper - lower).upper().max(arb(2) ** -depth * reduced.floats.scale)
        channel, notes = _enclosed_channel(reduced, pair, gap), []
        if channel is not None:
            cost = to_balls(reduced.prior) @ (channel * to_balls(reduced.cost)).sum(axis=1)
            least, most = cost.lower(), cost.upper()
        else:
            least, most = _cost_by_concavity(reduced, upper, depth)
        multipliers, offsets = _dual_of(reduced, to_balls(pair.channel) if channel is None else channel)
        unique = None
        if channel is None:
            channel, notes = np.where(pair.channel == 0, fmpq(), to_balls(pair.channel)), [TIED_NOTE]
        elif (unused := _unused_if_unique(reduced, pair, multipliers, gap)) is not None:
            channel[:, unused], unique = fmpq(), True
        else:
            notes = [UNPROVED_NOTE]
        channel[reduced.forbidden] = fmpq()
        free_energy = tuple(reduced.base + end / reduced.beta for end in (lower, upper))
        loss = tuple(reduced.base + end / reduced.beta for end in (least.max(arb(0)), most))
        information = (lower - most).max(arb(0)), upper - least
        return Optimum(free_energy, loss, information, channel, multipliers, offsets, unique, bits, lambda: pair, notes)


def _close_pair(guesses: Guesses, depth: int) -> tuple[ExactPair, arb, arb]:
    """The best pair to be had on the way to a depth, with its bounds on Φ."""
    reduced, best = guesses.reduced, None
    for guess in guesses.down_to(depth + 4):
        settled = settle(reduced, guess.point, lambda root: root.x)
        point, rough = settled[0].spread_out(settled[1]) if settled else (guess.point, to_balls(guess.channel))
        if (settled or best is None or 3 * guess.depth > depth) and (pair := ExactPair.near(reduced, point, rough)):
            lower, upper = pair.bounds(reduced)
            if upper.is_finite() and (best is None or upper - lower < best[2] - best[1]):
                best = pair, lower, upper
            if upper - lower < arb(2) ** -depth * reduced.floats.scale:
                break
    if best is None:
        raise Undecided("the solver found no channel with a finite bound")
    return best


def _cost_by_concavity(reduced: Reduced, upper: arb, depth: int) -> tuple[arb, arb]:
    """Bounds on the mean cost K of any optimal channel, which at β·(1 + δ) shows that Φ(β·(1 + δ)) ≤ Φ + δK."""
    ends = []
    for delta in (fmpq(1, 1 << depth // 2), fmpq(-1, 1 << depth // 2)):
        _, lower, _ = _close_pair(Guesses(reduced.at(reduced.beta * (1 + delta))), depth)
        ends.append((lower - upper) / delta)
    return ends[0].lower(), ends[1].upper()


def _enclosed_channel(reduced: Reduced, pair: ExactPair, gap: arb) -> Array | None:
    """Balls around every optimal channel, or None if the gap does not pin it down.

    An action with a large slack has m ≤ ε/z. If R holds (f*)′ on [y − η, y + η], then by convexity the bracket above
    is at least η times the distance from r to R, so W lies within ε/(pη) of m·R. A cell where R is unbounded or wide
    stays unknown. That the rows sum to 1, and the columns to m, is then an overdetermined interval system A·x = b,
    all of whose solutions lie in (CA)⁻¹·Cb, for any C that makes CA regular.
    """
    program = reduced.program()
    prior, multipliers, offsets = program.prior, to_balls(pair.multipliers), to_balls(pair.offsets)
    slacks, reach = -program.excess_at(multipliers, offsets), gap.sqrt().upper()
    idle = slacks > (reach * program.scale).sqrt()
    tied, channel = np.flatnonzero(~idle), np.full(program.cost.shape, arb(0), dtype=object)
    channel[:, idle] = within(gap / slacks[idle] / prior[:, None])
    ratios = (
        program.restricted(tied).cells((multipliers[:, None] - program.cost + offsets)[:, tied] + arb(0, reach)).ratio
    )
    free, stray = ~finite(ratios), within(gap / reach / prior)[:, None]
    stimuli, count = ratios.shape
    if count + free.sum() >= stimuli + count + 1:
        return None
    ratios = np.where(free, arb(0), ratios)
    system = np.full((stimuli + count, count + free.sum()), arb(0), dtype=object)
    system[:stimuli, :count] = ratios
    system[stimuli + np.arange(count), np.arange(count)] = prior @ ratios - 1
    for index, (s, a) in enumerate(np.argwhere(free), count):
        system[s, index], system[stimuli + a, index] = arb(1), prior[s]
    right = np.concatenate([1 - channel.sum(axis=1) + stray[:, 0] * count, np.repeat(prior @ stray, count)])
    try:
        inverse = midpoints(solved(product(midpoints(system.T), midpoints(system)), midpoints(system.T)))
        x = solved(product(inverse, system), product(inverse, right[:, None]), rigorous=True)[:, 0]
    except Singular:
        return None
    part = ratios * x[:count] + stray
    part[free] = x[count:]
    channel[:, tied] = part
    return channel if all(ball.rad() < 2.0**-20 for ball in x) else None


def _dual_of(reduced: Reduced, channel: Array) -> tuple[Array, Array]:
    """λ = c + f′(r) + G at the largest entry of each row, and μ = −G, by (9) to (11). Kinks make them wide."""
    prior, of_balls = to_balls(reduced.prior), reduced.generator.balls

    def psi(r: arb) -> arb:
        if r > 0:
            return of_balls.f(r) - r * of_balls.derivative(r)
        at_zero = reduced.generator.at_zero.ball()  # ψ never rises
        return at_zero.union(psi(r.upper())) if r.upper() > 0 else at_zero

    marginal, offsets = prior @ channel, np.full(channel.shape[1], balls.NAN, dtype=object)
    for a in np.flatnonzero(marginal > 0):
        offsets[a] = -(prior @ elementwise(psi)(channel[:, a] / marginal[a]))
    multipliers = [
        of_balls.derivative(channel[s, a] / marginal[a]) + reduced.cost[s, a] - offsets[a]
        for s, a in enumerate(midpoints(channel).argmax(axis=1))
    ]
    return np.array(multipliers, dtype=object), offsets


def _unused_if_unique(reduced: Reduced, pair: ExactPair, multipliers: Array, gap: arb) -> np.ndarray | None:
    """The actions that are proved unused, if the optimum is proved unique.

    `multipliers` hold an optimal λ. Every optimal channel avoids the actions whose excess is negative there, and has
    the ratios of λ on the others. Its marginal solves r·m = 1, which has one solution if r has full column rank.
    """
    if not reduced.conjugate.regular or not finite(multipliers).all():
        return None
    program, offsets = reduced.program(), to_balls(pair.offsets)
    unused = program.excess_at(multipliers, offsets) < 0
    part, reach = program.restricted(np.flatnonzero(~unused)), (gap * program.scale**7).root(8).upper()
    y = multipliers[:, None] - part.cost + offsets[~unused]
    below, around, above = (part.cells(y + shift).ratio for shift in (-reach, arb(0, reach), reach))
    if not ((program.prior @ below < 1) & (program.prior @ above > 1)).all():
        return None
    try:
        inverse = midpoints(solved(product(midpoints(around.T), midpoints(around)), midpoints(around.T)))
        solved(product(inverse, around), inverse[:, :1], rigorous=True)
    except Singular:
        return None
    return unused
