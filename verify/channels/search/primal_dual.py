"""Mehrotra's predictor–corrector on the channel itself, for a generator with kinks or linear pieces.

There f* has corners or flat stretches, and Newton's method on the dual alone stalls. So each ratio is split over the
pieces of f, r = Σ u with 0 < u < the piece's length, and each of these bounds gets a price. The Newton system is
that of the dual method. Nothing here needs trusting.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from verify.channels.program.arrays import Array, Scalar, Singular, full, like, midpoints, roundoff, to_balls
from verify.channels.program.dual import PathPoint, Program
from verify.channels.search.newton_system import directions

_MAX_STALLED_STEPS = 40
_MAX_HALVINGS = 12


@dataclass(frozen=True)
class Bound:
    """One bound on one piece: the room left before it, in units of W, and its price. `side` is +1 for u ≥ 0."""

    piece: int
    side: int
    room: Array
    price: Array


@dataclass(frozen=True)
class SplitPoint(PathPoint):
    bounds: tuple[Bound, ...]

    def in_balls(self) -> SplitPoint:
        bounds = tuple(replace(bound, room=to_balls(bound.room), price=to_balls(bound.price)) for bound in self.bounds)
        return SplitPoint(**vars(super().in_balls()), bounds=bounds)


class PrimalDualIterate:
    """A point with its Newton system. A step is a `SplitPoint` of changes."""

    def __init__(self, program: Program, point: SplitPoint) -> None:
        point = _consistent(program, point)
        self.program, prior, masses = program, program.prior, point.masses
        self._live: Array = 1 if program.forbidden is None else ~program.forbidden * 1
        self.barrier = like(masses, self._complementarity(point.bounds))
        self.point = replace(point, barrier=self.barrier)
        y = point.multipliers[:, None] - program.cost + point.offsets
        self._gains, self._slopes, self._prices = [], [], []
        ratio = slope = tilt = value = slack = error = full(y, 0)
        for index, piece in enumerate(program.conjugate.pieces):
            lower, *upper = (bound for bound in point.bounds if bound.piece == index)
            share = lower.room / masses
            rise, derivative, curvature = piece.at(share)
            stiffness, price, paid = lower.price / share, lower.price, lower.price * share
            crossed = paid * curvature
            for bound in upper:
                rest = bound.room / masses
                stiffness, price, paid = stiffness + bound.price / rest, price - bound.price, paid + bound.price * rest
                crossed = paid * curvature + lower.price * bound.price * (share + rest) ** 2 / (share * rest)
            own = self._live / (curvature + stiffness)
            self._gains.append(y - derivative)
            self._slopes.append(own)
            self._prices.append(price)
            share = share * self._live
            ratio, slope, tilt, slack = ratio + share, slope + own, tilt + own * price, slack + own * crossed
            value, error = value + share * y - rise * self._live, error + share * abs(y - derivative + price)
        if program.forbidden is not None:
            value = np.where(program.forbidden, -program.conjugate.at_zero.like(y), value)
        self.ratio, self._slope, self._stiffness = midpoints(ratio), midpoints(slope), prior @ slope
        self._shortfall, self._excess = 1 - prior @ ratio, prior @ value - point.offsets
        self._tilt = prior @ tilt + self._shortfall
        self._gradients = (ratio - 1 - tilt + slope * (self._tilt / self._stiffness)) * prior[:, None]
        self._slacks = prior @ slack + self._tilt * self._tilt / self._stiffness
        self.error = prior @ error @ masses

    @property
    def channel(self) -> Array:
        return self.ratio * self.point.masses

    def limit(self) -> tuple[PathPoint, Array]:
        """The point at τ = 0 by extrapolation, and its channel. An action that loses half of its mass gets none."""
        here, step = self.point, self.affine
        used = here.masses + 2 * step.masses > 0
        masses = np.where(used, here.masses + step.masses, here.masses * 0)
        channel = sum(old.room + new.room for old, new in zip(here.bounds, step.bounds, strict=True) if old.side > 0)
        multipliers, offsets = midpoints(here.multipliers + step.multipliers), midpoints(here.offsets + step.offsets)
        if self.program.conjugate.at_zero.infinite:
            channel = np.maximum(channel, self.ratio * masses / 10)
        multipliers = self.program.within_domain(multipliers, offsets)
        return PathPoint(multipliers, offsets, midpoints(masses), self.barrier), channel * self._live * used

    def predict(self) -> None:
        self.affine = self._direction([bound.room * 0 for bound in self.point.bounds])

    def advanced(self, last_barrier: Scalar, scales: Array) -> PrimalDualIterate:
        prior, bounds = self.program.prior, self.point.bounds
        reached = self._complementarity(self._moved(self.affine, self._longest(self.affine)).bounds)
        aim = max(reached**3 / self.barrier**2, min(self.barrier, self.error) / 10, last_barrier / 2)
        unit = scales + self.ratio * 0
        unit = unit / (len(bounds) * (prior @ (unit * self._live)).sum())
        step = self._direction([unit * aim - bound.room * bound.price for bound in self.affine.bounds])
        if self._longest(step) < max(self._longest(self.affine) / 2, 0.1):
            step = self._direction([unit * max(aim, self.barrier / 3)] * len(bounds))
        margin = min(0.1 if self.program.conjugate.curves else 0.01, max(aim / self.barrier, roundoff(prior) ** 0.25))
        length = self._longest(step) * (1 - margin)
        for _ in range(_MAX_HALVINGS):
            # A steep f′ may be far from its tangent at the end of a long step.
            following = PrimalDualIterate(self.program, self._moved(step, like(prior, length)))
            if following.error < 2 * (self.error + self.barrier):
                break
            length = length / 2
        return following

    def _direction(self, targets: list[Array]) -> SplitPoint:
        """Newton's step toward room·price = target, for each bound."""
        prior, masses, bounds = self.program.prior, self.point.masses, self.point.bounds
        aims = [target / bound.room for target, bound in zip(targets, bounds, strict=True)]
        pushes = [
            gain + sum(aim * bound.side for aim, bound in zip(aims, bounds, strict=True) if bound.piece == index)
            for index, gain in enumerate(self._gains)
        ]
        drifts = [slope * push for slope, push in zip(self._slopes, pushes, strict=True)]
        drift, work = sum(drifts), sum(drift * price for drift, price in zip(drifts, self._prices, strict=True))
        shift = (self._shortfall - prior @ drift) / self._stiffness
        b = (1 - (self.ratio + drift + self._slope * shift) @ masses) * prior
        b = b - prior * b.sum()
        e = prior @ (work - sum(targets) * self._live / masses) - self._excess + self._tilt * shift
        damping = prior * (self._slope @ masses) * roundoff(prior)
        solution = directions(
            prior, self._gradients, self._slope, masses, self._slacks, damping, b[:, None], e[:, None]
        )
        move, change = (part[:, 0] for part in solution)
        growth, pull = change / masses, masses / self._slacks
        move = move + (pull @ (e + self._slacks * growth - move @ self._gradients) / pull.sum() - prior @ move)
        shift = shift + (growth * self._tilt - (prior * move) @ self._slope) / self._stiffness
        dy = move[:, None] + shift
        shares = [w * (dy + push - z * growth) for w, push, z in zip(self._slopes, pushes, self._prices, strict=True)]
        changes = []
        for bound, aim in zip(bounds, aims, strict=True):
            room = shares[bound.piece] * (masses * bound.side) + bound.room * growth
            price = (aim - bound.price * (1 + room / bound.room)) * self._live
            changes.append(replace(bound, room=room, price=price))
        return SplitPoint(move, shift, change, self.barrier, tuple(changes))

    def _longest(self, step: SplitPoint) -> Scalar:
        pairs = zip(self.point.bounds, step.bounds, strict=True)
        falls = [midpoints(x).min() for old, new in pairs for x in (new.room / old.room, new.price / old.price)]
        return like(step.masses, -1 / min(-1, *falls))

    def _moved(self, step: SplitPoint, length: Scalar) -> SplitPoint:
        def along(old: Array, change: Array) -> Array:
            return midpoints(old + change * length)

        here = self.point
        bounds = tuple(
            replace(old, room=along(old.room, new.room), price=along(old.price, new.price))
            for old, new in zip(here.bounds, step.bounds, strict=True)
        )
        multipliers, offsets = along(here.multipliers, step.multipliers), along(here.offsets, step.offsets)
        return SplitPoint(multipliers, offsets, along(here.masses, step.masses), self.barrier, bounds)

    def _complementarity(self, bounds: tuple[Bound, ...]) -> Scalar:
        return (self.program.prior @ (sum(bound.room * bound.price for bound in bounds) * self._live)).sum()


def follow_primal_dual(
    program: Program, start: PathPoint, last_barrier: Scalar, even: bool = True
) -> Iterator[PrimalDualIterate]:
    """Iterates, until the barrier is `last_barrier` or it stops falling.

    Room·price is aimed at in proportion to 1/p if `even`, so that every cell weighs the same and rare rows cannot jam
    the steps. Otherwise it is 1/√p, which keeps their prices small where f′ is steep.
    """
    scales = 1 / (program.prior if even else np.sqrt(program.prior))[:, None]
    current = PrimalDualIterate(program, start if isinstance(start, SplitPoint) else _first_point(program, scales))
    record, stalled = current.barrier, 0
    try:
        while stalled < _MAX_STALLED_STEPS:
            current.predict()
            yield current
            if not current.barrier + current.error > last_barrier:
                return
            current = current.advanced(last_barrier, scales)
            record, stalled = (current.barrier, 0) if current.barrier < record / 2 else (record, stalled + 1)
    except Singular:
        return


def _consistent(program: Program, point: SplitPoint) -> SplitPoint:
    """Undo rounding in what the steps take for granted: Σ m = 1, and a piece's two rooms add up to its length."""
    total = point.masses.sum()
    bounds: list[Bound] = []
    masses = midpoints(point.masses / total)
    for bound in point.bounds:
        room = bound.room / total
        if bound.side < 0:
            piece, lower = program.conjugate.pieces[bound.piece], bounds.pop()
            stretch = masses * (piece.high.like(masses) - piece.low.like(masses)) / (room + lower.room)
            room = room * stretch
            bounds.append(replace(lower, room=midpoints(lower.room * stretch)))
        bounds.append(replace(bound, room=midpoints(room)))
    return replace(point, masses=masses, bounds=tuple(bounds))


def _first_point(program: Program, scales: Array) -> SplitPoint:
    """Uniform rows, with every price well above what the costs and the slopes of f could ask for."""
    prior, cost, pieces = program.prior, program.cost, program.conjugate.pieces
    actions = cost.shape[1]
    spans = [min(piece.high.float - piece.low.float, 2.0) for piece in pieces]
    shares = [span / max(sum(spans), 2.0) for span in spans]
    slopes = [abs(piece.at(full(cost[:1, :1], share))[1]).max() for piece, share in zip(pieces, shares, strict=True)]
    level = (cost.max() + max(slopes) + 1) * scales / (prior @ scales)
    masses, bounds = full(cost[0], 1) / actions, []
    for index, (piece, share) in enumerate(zip(pieces, shares, strict=True)):
        rooms = [share] if piece.high.infinite else [share, piece.high.like(cost) - piece.low.like(cost) - share]
        for side, room in zip((1, -1), rooms, strict=False):
            bounds.append(
                Bound(index, side, midpoints(full(cost, 1) * room * masses), midpoints(full(cost, 1) / room * level))
            )
    return SplitPoint(prior * 0, masses * 0, midpoints(masses), level.max(), tuple(bounds))
