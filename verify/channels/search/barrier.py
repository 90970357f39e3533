"""A primal–dual interior-point method for the dual program, in floats or in balls. Nothing here needs trusting.

It follows the maximisers of Σ pλ + (τ/k)·Σₐ ln(−hₐ) as the barrier τ falls.
As hₐ(λ + t) = hₐ(λ) + t, every trial λ is shifted to its best level, so that no step can leave the domain.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from verify.channels.program.arrays import Array, Scalar, Singular, full, like, midpoints, roundoff
from verify.channels.program.dual import Columns, PathPoint, Program
from verify.channels.search.newton_system import directions

_FIRST_CUT = 0.1
_CENTRED = 0.5
_LARGEST_IMBALANCE = 2
_PATIENCE = 8
_MAX_CENTRING_STEPS = 30
_MAX_HALVINGS = 8
# In a problem of some size, an action is set aside once its slack is a few barriers wide, and is reviewed later.
_PRUNED_CELLS = 1000
_CLEAR_SLACK = 2
_LARGEST_SHARE = 0.02  # of any one row, which for a rare stimulus may be large though the mass is small
_REVIEW_BARRIER = 1e-7
_MAX_REVIEWS = 5


class BarrierIterate:
    """A point with its cells, its slacks z = −h and its Newton directions."""

    def __init__(self, whole: Program, point: PathPoint, program: Program | None = None) -> None:
        """Only the actions that have mass take part."""
        self.whole, self.kept, self._all_offsets = whole, np.flatnonzero(point.masses > 0), point.offsets
        if program is None or program.cost.shape[1] != len(self.kept):
            program = whole if len(self.kept) == len(point.masses) else whole.restricted(self.kept)
        point = replace(point, offsets=point.offsets[self.kept], masses=point.masses[self.kept])
        self.program, self.barrier = program, point.barrier
        self.weight = like(point.masses, point.barrier / len(point.masses))
        columns = program.columns(point.multipliers, point.offsets, self.weight / 100)
        level, self.slacks = _levelled(columns, self.weight)
        self.multipliers, self.offsets = midpoints(point.multipliers - level), midpoints(columns.offsets + level)
        self.cells, central = columns.cells, self.weight / self.slacks
        masses = np.minimum(np.maximum(point.masses, central / 1e8), central * 1e8)
        self.masses = midpoints(masses / masses.sum())
        self.merit = program.prior @ self.multipliers + self.weight * np.log(self.slacks).sum()

    @property
    def point(self) -> PathPoint:
        return self._over_all(self.multipliers, self.offsets, self.masses, self.barrier)

    @property
    def channel(self) -> Array:
        channel = full(self.whole.cost, 0)
        channel[:, self.kept] = self.cells.ratio * self.masses
        return channel

    def linearise(self) -> None:
        """Find the step to the centre, and its change for each unit by which the barrier is cut."""
        prior, cells, masses = self.program.prior, self.cells, self.masses
        gradients = cells.ratio - 1
        gradients *= prior[:, None]
        residual = -(gradients @ masses)
        b = np.stack([residual, residual * 0], axis=1)
        e = np.stack([self.slacks - self.weight / masses, self.weight / masses], axis=1)
        # A row that is far from summing to 1 may have next to no curvature. This keeps its step within reason.
        reach = (abs(self.multipliers) + 1) * 4
        damping = (abs(residual) + prior * self.barrier / reach / 1000) / reach
        self._moves, self._changes = directions(prior, gradients, cells.slope, masses, self.slacks, damping, b, e)
        self.decrement = -(gradients @ (self.weight / self.slacks)) @ self._moves[:, 0]
        surplus = -residual / prior
        self.imbalance, self._relief = abs(surplus).max(), 0
        if self.imbalance > _LARGEST_IMBALANCE:
            # A rare stimulus's row can sum to 10¹⁶ unnoticed, and Newton's step would only divide that by e.
            extra = (self.program.bend(surplus) - 1) * surplus / (cells.slope @ masses + roundoff(prior))
            self._relief = np.where(surplus > _LARGEST_IMBALANCE, np.minimum(np.maximum(extra, 0), reach), extra * 0)

    def step(self, cut: Scalar) -> tuple[Array, Array, Array]:
        """The changes of λ, μ and m that lead to the centre for the barrier τ·cut."""
        prior, slopes = self.program.prior, self.cells.slope
        move, change = (both[:, 0] + both[:, 1] * (1 - cut) for both in (self._moves, self._changes))
        shift = -((prior * move) @ slopes) / (prior @ slopes + roundoff(prior) ** 2)
        return move, shift, change

    def limit(self) -> tuple[PathPoint, Array]:
        """The point at τ = 0 by extrapolation, and its channel, which is feasible only to first order.

        An action is taken to be used if it keeps half of its mass, and the others get none.
        """
        move, shift, change = self.step(0)
        masses = np.where(self.masses + 2 * change > 0, self.masses + change, self.masses * 0)
        ratios = self.cells.ratio + self.cells.slope * (move[:, None] + shift)
        if self.program.conjugate.at_zero.infinite:
            ratios = np.maximum(ratios, self.cells.ratio / 10)
        multipliers = self.program.within_domain(self.multipliers + move, self.offsets + shift)
        channel = full(self.whole.cost, 0)
        channel[:, self.kept] = ratios * masses
        return self._over_all(multipliers, self.offsets + shift, masses, self.barrier), channel

    def advanced(self, cut: Scalar, length: float = 1.0, prune: bool = False) -> BarrierIterate:
        move, shift, change = self.step(cut)
        masses = np.maximum(self.masses + change * length, self.masses * (cut / 10))
        multipliers = midpoints(self.multipliers + (move - self._relief) * length)
        offsets = midpoints(self.offsets + shift * length)
        if not self.program.conjugate.slope_at_infinity.infinite:
            limits = self.program.short_of_pole(self.multipliers, self.offsets, shift * length)
            multipliers = midpoints(np.minimum(multipliers, limits))
        if prune:
            fading = (self.masses + self.step(0)[2] < self.masses / 3) & (self.slacks > self.barrier * _CLEAR_SLACK)
            fading &= self.cells.ratio.max(axis=0) * self.masses < _LARGEST_SHARE
            masses = np.where(fading, masses * 0, masses) if not fading.all() else masses
        return BarrierIterate(
            self.whole, self._over_all(multipliers, offsets, masses, self.barrier * cut), self.program
        )

    def reviewed(self) -> BarrierIterate:
        """With those actions back that were set aside too soon, at a barrier that covers their excess."""
        point = self.point
        if not len(aside := np.flatnonzero(~(point.masses > 0))):
            return self
        others = self.whole.restricted(aside)
        point.offsets[aside], excess = others.excess_bounds(self.multipliers, point.offsets[aside], -self.barrier)
        self._all_offsets = point.offsets
        if not (excess > 0).any():
            return self
        barrier, wanted = max(self.barrier, excess.max()), excess > -self.barrier
        point.masses[aside[wanted]] = like(point.masses, 0.1 / len(self.kept))
        return BarrierIterate(self.whole, replace(point, barrier=like(point.masses, barrier)))

    def _over_all(self, multipliers: Array, offsets: Array, masses: Array, barrier: Scalar) -> PathPoint:
        point = PathPoint(
            midpoints(multipliers), self._all_offsets.copy(), full(self._all_offsets, 0), like(masses, barrier)
        )
        point.offsets[self.kept], point.masses[self.kept] = midpoints(offsets), midpoints(masses)
        return point


def follow_barrier(program: Program, start: PathPoint, last_barrier: Scalar) -> Iterator[BarrierIterate]:
    """Points near the central path, until the barrier is `last_barrier` or rounding stops all progress."""
    current, _ = _centred(BarrierIterate(program, start), _MAX_CENTRING_STEPS)
    cut = like(start.masses, _FIRST_CUT)
    prune, reviews = program.cost.size >= _PRUNED_CELLS, _MAX_REVIEWS
    while current is not None:
        if (
            reviews
            and current.barrier < _REVIEW_BARRIER * program.scale
            and (wider := current.reviewed()) is not current
        ):
            current, _ = _centred(wider, _MAX_CENTRING_STEPS)
            cut, prune, reviews = like(start.masses, _FIRST_CUT), False, reviews - 1
            continue
        yield current
        if not current.barrier > last_barrier * 1.01:
            return
        while True:
            cut = like(start.masses, max(cut, last_barrier / current.barrier))
            bold = cut < _FIRST_CUT * 0.9
            following, steps = _centred(current.advanced(cut, prune=prune), _PATIENCE if bold else _MAX_CENTRING_STEPS)
            if following is not None or not bold:
                break
            cut = min(cut**0.5 if cut > 1e-8 else cut**0.25, like(start.masses, _FIRST_CUT))
        current = following
        cut = cut**1.5 if steps <= 1 else cut if steps <= 3 else min(cut**0.6, like(start.masses, 2 * _FIRST_CUT))


def _centred(current: BarrierIterate, most_steps: int) -> tuple[BarrierIterate | None, int]:
    """Damped Newton steps at one barrier. None if they do not reach the centre."""
    for steps in range(most_steps):
        try:
            current.linearise()
        except Singular:
            break
        if abs(current.decrement) <= current.barrier * _CENTRED and (
            current.imbalance < _LARGEST_IMBALANCE or steps >= _PATIENCE - 1
        ):
            return current, steps
        noise = (current.program.prior @ abs(current.multipliers) + current.program.scale) * roundoff(current.masses)
        for halvings in range(_MAX_HALVINGS):
            length = 0.5**halvings
            trial = current.advanced(1, length)
            if trial.merit >= current.merit + current.decrement * (length / 100) - current.weight / 20 - noise * 8:
                break
        else:
            break
        current = trial
    return None, most_steps


def _levelled(columns: Columns, weight: Scalar) -> tuple[Scalar, Array]:
    """The t at which the central masses weight/(t − h) sum to 1, and the slacks t − h."""
    top = columns.excess.max()
    depths, margin = top - columns.excess, weight
    for _ in range(50):
        masses = weight / (depths + margin)
        total = masses.sum()
        if not total > 1 + 1e-6:
            break
        margin = like(depths, margin + weight * total * (total - 1) / (masses @ masses))
    return top + margin, midpoints(depths + margin)
