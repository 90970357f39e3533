"""Bounds on the least βF of a float program: a feasible channel from above, and a dual point from below.

The two may err alike, so that their distance shows nothing of it. So each bound carries an allowance for its rounding.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from verify.channels.program.conjugate import SMALLEST_RATIO
from verify.channels.program.dual import PathPoint, Program

# The gap on F that is promised, as a share of the range of the finite losses; and the gap that is aimed for.
PROMISED_GAP = 1e-10
AIMED_GAP = 1e-12
BLENDS = (0, 1e-14, 5e-13, 2e-11)


@dataclass(frozen=True)
class Upper:
    """`channel` has a column for each of `actions`."""

    actions: np.ndarray
    channel: np.ndarray
    cost: float
    information: float
    rounding: float

    @property
    def value(self) -> float:
        value = self.cost + self.information
        return math.inf if math.isnan(value) else value

    @property
    def at_worst(self) -> float:
        return self.value + self.rounding if self.value < math.inf else math.inf


@dataclass(frozen=True)
class Lower:
    point: PathPoint
    value: float
    rounding: float

    @property
    def at_worst(self) -> float:
        return self.value - self.rounding


@dataclass(frozen=True)
class Estimate:
    upper: Upper
    lower: Lower

    @property
    def distance(self) -> float:
        return abs(self.upper.value - self.lower.value)

    @property
    def gap(self) -> float:
        """A bound on the error of the upper value."""
        gap = self.distance + self.upper.rounding + self.lower.rounding
        return math.inf if math.isnan(gap) else gap

    def within(self, share: float, size: float) -> bool:
        """Whether the gap is at most this share of a size of costs, or of the information if that is the larger."""
        return self.gap <= share * max(size, self.upper.information) < math.inf

    def improved(self, other: Estimate) -> Estimate:
        """Each bound holds by itself, so the two may come from different iterates."""
        upper = min(other.upper, self.upper, key=lambda bound: bound.at_worst)
        lower = max(other.lower, self.lower, key=lambda bound: bound.at_worst)
        return min(other, self, Estimate(upper, lower), key=lambda estimate: estimate.gap)


def relative_rounding(stimuli: int) -> float:
    """The allowance for a mean over so many stimuli, as a share of the size of its terms."""
    return math.ulp(1) * (6 + math.sqrt(stimuli) / 2)


def lower_bound(program: Program, point: PathPoint) -> Lower:
    offsets, excess = program.excess_bounds(point.multipliers, point.offsets, program.scale * AIMED_GAP / 10)
    return made_feasible(program, PathPoint(point.multipliers, offsets, point.masses, point.barrier), excess)


def made_feasible(program: Program, point: PathPoint, excess: np.ndarray) -> Lower:
    """Shift a dual point, at which the actions have these excesses, until none is positive."""
    level, sizes = excess.max(), abs(point.multipliers).max() + abs(point.offsets)
    noise = relative_rounding(len(program.prior)) * (sizes + _grain(program, sizes + program.scale))
    point = PathPoint(point.multipliers - level, point.offsets + level, point.masses, point.barrier)
    value = float(program.prior @ point.multipliers)
    if not math.isfinite(value):
        return Lower(point, -math.inf, 0.0)
    return Lower(point, value, float(np.max(excess - level + noise)))


def upper_bound(program: Program, point: PathPoint, rough: np.ndarray) -> Upper:
    """Make a rough channel feasible."""
    used = np.flatnonzero(point.masses > 0)
    if not len(used):
        return Upper(used, rough[:, used], math.inf, math.inf, 0.0)
    part = program.restricted(used)
    rows = np.maximum(rough[:, used], SMALLEST_RATIO * point.masses[used])
    if not program.conjugate.at_zero.infinite:
        rows[rows <= 4 * SMALLEST_RATIO * point.masses[used]] = 0
        rows[~rows.any(axis=1)] = 1
    if part.forbidden is not None:
        rows[part.forbidden] = 0
    rows /= rows.sum(axis=1, keepdims=True)
    # Where f is flat up to a corner, a ratio that rounding puts past it would cost more than all of a small loss.
    blends = BLENDS if program.conjugate.lines and program.cost.max() < 1 else BLENDS[:1]
    return min((valued(part, used, rows, blend) for blend in blends), key=lambda bound: bound.at_worst)


def valued(part: Program, actions: np.ndarray, rows: np.ndarray, blend: float = 0) -> Upper:
    """The mean cost and the information of a channel, after it is moved toward its marginal by the share `blend`."""
    prior, floats = part.prior, part.conjugate.generator.floats
    if blend:
        rows = rows + blend * (prior @ rows) * (1 if part.forbidden is None else ~part.forbidden)
        rows /= rows.sum(axis=1, keepdims=True)
    marginal = prior @ rows
    ratios = np.where(marginal > 0, rows / marginal, 1) if len(marginal) > 1 else rows
    penalties = floats.f(ratios)
    if part.integrated:
        simpson = (ratios - 1) * (floats.derivative(ratios) + 4 * floats.derivative((1 + ratios) / 2)) / 6
        penalties = np.fmin(np.fmax(simpson, penalties - 1e-15), penalties + 1e-15)
    cost = float(prior @ np.einsum("sa,sa->s", rows, part.cost))
    information = max(float(prior @ penalties @ marginal), 0.0)
    noise = prior @ _penalty_noise(part, ratios, penalties) @ marginal if len(marginal) > 1 else 0.0
    return Upper(actions, rows, cost, information, relative_rounding(len(prior)) * float(cost + information + noise))


def _penalty_noise(part: Program, ratios: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The size of the terms that cancel in each f(r). Where f is flat around r, there are none."""
    floats, slack = part.conjugate.generator.floats, relative_rounding(len(ratios))
    noise = np.nan_to_num(abs(ratios * floats.derivative(ratios))) + (1 + ratios) * _grain(part, abs(ratios - 1))
    if part.conjugate.regular:
        return noise
    if part.forbidden is not None and part.forbidden.any():
        # Forbidden pairs can hold a ratio just past a corner, where no blending frees it.
        penalties = floats.f(ratios * (1 - slack)) + floats.f(ratios * (1 + slack))
    return np.where(penalties != 0, noise, 0)


def _grain(program: Program, reach: np.ndarray) -> np.ndarray | float:
    """A formula for f or f* has terms near 1. Simpson's rule has none, but errs as the fifth power of its reach."""
    return np.minimum(1, reach**5 / math.ulp(1) / 50) if program.integrated else 1.0
