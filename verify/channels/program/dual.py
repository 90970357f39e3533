"""The dual program, in floats or in balls, with the cost c = βℓ less each row's least:

    the largest Σ p(s) λ(s) such that hₐ(λ) ≤ 0 for every action,  hₐ(λ) = min over μ of Eₛ f*(λ − c + μ) − μ.

hₐ is the *excess* of an action and μ its *offset*. The best offset makes the ratios r = (f*)′ average 1.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from verify.caching import cached_property
from verify.channels.program.arrays import Array, Scalar, finite, holds_balls, like, midpoints, roundoff, to_balls
from verify.channels.program.conjugate import Conjugate, ConjugateValues, conjugate_of
from verify.generators.model import Generator

# Below this cost, f*(y) − y is lost to rounding in float64 unless it is integrated from r − 1.
SMALL_COST = 1e-3
_MAX_ROOT_STEPS = 200
_LARGEST_COST = 1e140


@dataclass(frozen=True)
class PathPoint:
    """λ, μ and m at a barrier τ."""

    multipliers: Array
    offsets: Array
    masses: Array
    barrier: Scalar

    def in_balls(self) -> PathPoint:
        multipliers, offsets, masses = (midpoints(to_balls(x)) for x in (self.multipliers, self.offsets, self.masses))
        return PathPoint(multipliers, offsets, masses, like(masses, self.barrier))


@dataclass
class Columns:
    """The actions at one λ: their offsets and excesses, and the cells at those offsets."""

    offsets: Array
    excess: Array
    cells: ConjugateValues


@dataclass(frozen=True)
class Program:
    """`cost` holds 0 in the cells that are `forbidden`. `scale` is the size of the costs that matter, at most 1."""

    prior: Array
    cost: Array
    forbidden: np.ndarray | None
    conjugate: Conjugate
    scale: float

    @property
    def integrated(self) -> bool:
        """Whether float64 takes f and f* by Simpson's rule from their derivatives, as small costs need."""
        return self.scale < SMALL_COST and self.conjugate.regular

    def restricted(self, actions: np.ndarray) -> Program:
        forbidden = None if self.forbidden is None else self.forbidden[:, actions]
        return replace(self, cost=self.cost.take(actions, axis=1), forbidden=forbidden)

    def cells(self, y: Array) -> ConjugateValues:
        """The response to y = λ − c + μ. A forbidden cell has r = 0, and f*(−∞) = −f(0)."""
        if self.forbidden is not None:
            y = np.where(self.forbidden, like(y, self._harmless), y)
        values = self.conjugate(y)
        if self.integrated and not holds_balls(y):
            simpson = y + y * ((values.ratio - 1) + 4 * (self.conjugate(y / 2).ratio - 1)) / 6
            values.value = np.clip(simpson, values.value - 1e-15, values.value + 1e-15)
        if self.forbidden is not None:
            values = ConjugateValues(*(np.where(self.forbidden, like(y, 0), part) for part in values.parts()))
            values.value[self.forbidden] = -self.conjugate.at_zero.like(y)
        return values

    def highest(self, gains: Array) -> Array:
        """The largest entry of each column, over the cells that are allowed."""
        if self.forbidden is not None:
            gains = np.where(self.forbidden, like(gains, -np.inf), gains)
        return midpoints(gains.max(axis=0))

    def within_domain(self, multipliers: Array, offsets: Array) -> Array:
        """Each λ(s), lowered as far as f* needs to be finite on its row. For a rare stimulus that costs little."""
        if self.conjugate.slope_at_infinity.infinite:
            return multipliers
        room = self.cost - offsets
        room = room if self.forbidden is None else np.where(self.forbidden, like(room, np.inf), room)
        return midpoints(np.minimum(multipliers, room.min(axis=1) + self.conjugate.slope_at_infinity.like(room)))

    def short_of_pole(self, multipliers: Array, offsets: Array, shift: Array) -> Array:
        """How high each λ(s) may go in one step. r has a pole at f′(∞), which a rare row's curvature shows too late."""
        if self.conjugate.slope_at_infinity.infinite:
            return multipliers + np.inf
        edge = self.conjugate.slope_at_infinity.like(multipliers)
        room = self.cost - (offsets + shift / 0.8)
        if self.forbidden is not None:
            room[self.forbidden] = like(multipliers, np.inf)
        return multipliers + (room.min(axis=1) - multipliers + edge) * 0.8

    def excess_at(self, multipliers: Array, offsets: Array) -> Array:
        """Eₛ f*(λ − c + μ) − μ for each action: an upper bound on its excess, whatever μ is. Rigorous on balls."""
        return self.prior @ self.cells(multipliers[:, None] - self.cost + offsets).value - offsets

    def excess_bounds(
        self, multipliers: Array, guesses: Array, enough: Scalar, tolerance: float | None = None
    ) -> tuple[Array, Array]:
        """Offsets and `excess_at` them. A guess is improved unless it shows an excess below `enough`.

        Where f* has corners that is slow, and is done only if a `tolerance` is given.
        """
        offsets = self._finite_offsets(multipliers, guesses)
        excess = self.excess_at(multipliers, offsets)
        if (self.conjugate.regular or tolerance) and len(doubtful := np.flatnonzero(~(excess < enough))):
            part, tolerance = self.restricted(doubtful), tolerance or roundoff(excess) * self.scale
            better = part.columns(midpoints(multipliers), offsets[doubtful], tolerance, with_cells=False).offsets
            improved = part.excess_at(multipliers, better)
            gained = finite(improved) & ~(improved > excess[doubtful])
            offsets[doubtful[gained]], excess[doubtful[gained]] = better[gained], improved[gained]
        return offsets, excess

    def _finite_offsets(self, multipliers: Array, guesses: Array) -> Array:
        """The guesses, lowered as far as f* needs to be finite on their columns."""
        offsets, centre = midpoints(guesses).copy(), midpoints(multipliers)
        if (slope_at_infinity := self.conjugate.slope_at_infinity).infinite:
            return offsets
        top = self.highest(centre[:, None] - self.cost)
        margin = (abs(top) + abs(slope_at_infinity.float)) * 2 * roundoff(top)
        if holds_balls(top):
            radius = max(ball.rad() for ball in multipliers)
            margin = (margin + abs(centre).max() * roundoff(top)) * 1024 + 2 * radius
        return midpoints(np.minimum(offsets, slope_at_infinity.like(top) - top - margin))

    def columns(self, multipliers: Array, offsets: Array, tolerance: Scalar, with_cells: bool = True) -> Columns:
        """Minimise over each offset, by Newton's method inside a bracket, until the excess is within `tolerance`.

        The cells of the result mean nothing unless they are asked for.
        """
        gains = multipliers[:, None] - self.cost
        top = self.highest(gains)
        low, high = -top, self._ceiling(gains, top)
        offsets = midpoints(np.maximum(np.minimum(offsets, high), low))
        part, pending, found = self, np.arange(len(offsets)), None
        for steps_left in reversed(range(_MAX_ROOT_STEPS)):
            cells = part.cells(midpoints(gains + offsets))
            surplus, stiffness = midpoints(self.prior @ cells.ratio - 1), midpoints(self.prior @ cells.slope)
            step = midpoints(-surplus / (stiffness + roundoff(gains) ** 2))
            resolution = (abs(offsets) + abs(top) + self._grain) * (4 * roundoff(gains))
            miss = abs(surplus)
            settled = miss <= 16 * roundoff(gains)
            done = settled | (miss * abs(step) * (miss + 1e-2) <= tolerance) & (miss <= 0.05)
            short = surplus < 0
            low, high = np.where(short, offsets, low), np.where(short, high, offsets)
            # Beside a pole of r, a tiny step need not mean that the root is near.
            done |= (high - low <= resolution) | (abs(step) <= resolution) & (miss < 0.5) | (not steps_left)
            move = np.maximum(np.minimum(step, high - offsets), low - offsets)
            excess = midpoints(self.prior @ cells.value - offsets + surplus * move / 2)
            if leaving := 4 * done.sum() >= len(done):
                # The last step is taken on the tangent, which also places the mass that a steep cell cannot resolve.
                if with_cells:
                    cells.ratio += cells.slope * np.where(settled, move, step)
                found = _stored(found, pending, Columns(midpoints(offsets + move), excess, cells), done & with_cells)
            if done.all():
                break
            step = step * self.bend(surplus)
            trial = offsets + step
            trial = np.where(trial < high, trial, high - (high - offsets) / 64 if steps_left % 2 else high)
            inside = (low < trial) & (trial < high) & (steps_left % 8 != 0 or steps_left > _MAX_ROOT_STEPS - 12)
            offsets = midpoints(np.where(inside, trial, (low + high) / 2))
            if leaving:
                left = np.flatnonzero(~done)
                part, pending, gains = part.restricted(left), pending[left], gains.take(left, axis=1)
                offsets, low, high, top = offsets[left], low[left], high[left], top[left]
        assert found is not None
        return found

    def bend(self, surplus: Array) -> Array:
        """Turns Newton's step for mean r = 1 into that for f′(mean r) = 0: exact for KL, and nearly so at a pole."""
        mean, floats = surplus.astype(float) + 1, self.conjugate.generator.floats
        factor = floats.derivative(mean) / (floats.curvature(mean) * (mean - 1))
        return np.where((abs(mean - 1) > 1e-5) & (factor > 0) & (factor < np.inf), factor, 1)

    def _ceiling(self, gains: Array, top: Array) -> Array:
        """Offsets at which some cell alone has p·r ≥ 1, or just short of where f* ends."""
        ceiling = -self.highest(gains - self._saturating[:, None])
        slope_at_infinity = self.conjugate.slope_at_infinity
        if slope_at_infinity.infinite:
            return ceiling
        margin = (abs(top) + abs(slope_at_infinity.float) + self._grain) * (4 * roundoff(gains))
        return midpoints(np.minimum(ceiling, slope_at_infinity.like(gains) - top - margin))

    @cached_property
    def _saturating(self) -> Array:
        """For each stimulus, a y at which p·r ≥ 1."""
        ratios = 2 / self.prior
        if holds_balls(ratios):
            return midpoints(np.array([self.conjugate.generator.balls.derivative(r).upper() for r in ratios]))
        return np.fmin(self.conjugate.derivative(ratios), 1e300)

    @cached_property
    def _harmless(self) -> float:
        return float(self.conjugate.derivative(np.array(0.5))) - 1

    @property
    def _grain(self) -> float:
        """Rounding in y is relative to this: the corners of f* lie at distance 1, however small the costs are."""
        return self.scale if self.conjugate.regular else 1.0


def usable_actions(forbidden: np.ndarray, generator: Generator) -> np.ndarray:
    """An action is of no use if it is forbidden everywhere, or anywhere when f(0) = ∞."""
    return np.flatnonzero(~(forbidden.any(axis=0) if generator.at_zero.infinite else forbidden.all(axis=0)))


def unseen_choice(losses: Any, support: Any) -> int:
    """The action for a stimulus of probability zero: the best one in use, unless all of those are forbidden."""
    best = min(support, key=losses.__getitem__)
    return int(best if losses[best] < math.inf else min(range(len(losses)), key=losses.__getitem__))


def float_program(prior: np.ndarray, regret: np.ndarray, generator: Generator, beta: float) -> Program:
    """The program for a loss whose least entry in each row is 0. It takes over the array."""
    forbidden = np.isinf(regret)
    regret[forbidden] = 0
    regret *= beta
    np.minimum(regret, _LARGEST_COST, out=regret)
    # If every action is forbidden somewhere, information is needed however small β is.
    scale = 1.0 if forbidden.any(axis=0).all() else float(np.clip(regret.max() or 1, 1e-130, 1))
    return Program(prior, regret, forbidden if forbidden.any() else None, conjugate_of(generator), scale)


def _stored(found: Columns | None, positions: np.ndarray, latest: Columns, done: np.ndarray) -> Columns | None:
    if found is None or len(positions) == len(found.offsets):
        return latest
    found.offsets[positions], found.excess[positions] = latest.offsets, latest.excess
    found.cells.ratio[:, positions[done]] = latest.cells.ratio[:, done]
    found.cells.slope[:, positions[done]] = latest.cells.slope[:, done]
    return found
