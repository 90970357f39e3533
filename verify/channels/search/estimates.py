"""Bounds on the least βF of a float program: a feasible channel from above, and a dual point from below."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from verify.channels.program.conjugate import SMALLEST_RATIO
from verify.channels.program.dual import PathPoint, Program
from verify.channels.search.barrier import follow_barrier
from verify.channels.search.primal_dual import follow_primal_dual

# The gap on F that is promised, as a share of the range of the finite losses; and the gap that is aimed for.
PROMISED_GAP = 1e-10
_AIMED_GAP = 1e-12
_LEAST_WEIGHT = 1e-12
_BLENDS = (0, 1e-14, 5e-13, 2e-11)
_MAGNIFIED_COST = 1e-3


@dataclass(frozen=True)
class Upper:
    """`rounding` is the likely error in the information. The lower bound may share it, so the gap need not show it."""

    channel: np.ndarray
    cost: float
    information: float
    rounding: float

    @property
    def value(self) -> float:
        value = self.cost + self.information
        return math.inf if math.isnan(value) else value


@dataclass(frozen=True)
class Lower:
    point: PathPoint
    value: float


@dataclass(frozen=True)
class Estimate:
    upper: Upper
    lower: Lower

    @property
    def gap(self) -> float:
        return abs(self.upper.value - self.lower.value)

    @property
    def gap_with_rounding(self) -> float:
        return self.gap + self.upper.rounding

    def improved(self, other: Estimate) -> Estimate:
        """Each bound holds by itself, so the two may come from different iterates."""
        upper = min(other.upper, self.upper, key=lambda bound: bound.value + bound.rounding)
        mixed = Estimate(upper, max(other.lower, self.lower, key=_value))
        return min(other, self, mixed, key=lambda estimate: estimate.gap_with_rounding)


@np.errstate(all="ignore")
def best_estimate(program: Program, multipliers: np.ndarray | None) -> Estimate:
    """`multipliers` are a warm start."""
    # Where forbidden pairs force information, the scale is 1 though the costs, and so the promise, may be far less.
    best, promise = None, PROMISED_GAP * min(program.scale, program.cost.max() or 1) / 2
    aim = min(_AIMED_GAP * program.scale, promise)
    for estimate in _estimates(program, multipliers):
        if estimate is not None:
            best = estimate if best is None else best.improved(estimate)
        if best and best.gap <= (aim if estimate else promise):
            break
    assert best is not None
    return best


def methods(program: Program) -> list[Any]:
    """The interior-point methods to try. The dual one is the quicker, and the primal–dual one the more general."""
    uneven = partial(follow_primal_dual, even=False)
    return [follow_barrier, uneven, follow_primal_dual] if program.conjugate.regular else [follow_primal_dual, uneven]


def first_point(program: Program, multipliers: np.ndarray | None) -> PathPoint:
    stimuli, actions = program.cost.shape
    masses = np.ones(actions)
    if program.forbidden is not None:
        # An action that must be avoided somewhere costs information, which small costs cannot repay.
        masses = program.scale / np.maximum(program.prior @ program.forbidden, program.scale)
    masses /= masses.sum()
    if multipliers is not None and np.isfinite(multipliers).all():
        return PathPoint(
            multipliers, (program.prior @ program.cost) - program.prior @ multipliers, masses, program.scale / 30
        )
    return PathPoint(np.zeros(stimuli), program.prior @ program.cost, masses, program.scale / 5)


def _single_action(program: Program) -> PathPoint | None:
    """The point that would prove the best of the actions that are never forbidden to be optimal alone."""
    means = program.prior @ program.cost
    usable = np.ones(len(means), dtype=bool) if program.forbidden is None else ~program.forbidden.any(axis=0)
    if not usable.any():
        return None
    action = int(np.where(usable, means, np.inf).argmin())
    return PathPoint(program.cost[:, action].copy(), means - means[action], np.eye(1, len(means), action)[0], 0.0)


def _estimates(program: Program, multipliers: np.ndarray | None) -> Iterator[Estimate | None]:
    """None marks a place to settle for the promise, as the aim is unlikely to be reached."""
    if program.cost.max() < 1 and (single := _single_action(program)):
        constant = np.tile(single.masses, (len(program.prior), 1))
        yield Estimate(_upper(program, single, constant), _lower(program, single))
    # Rounding hides a rare enough stimulus from Newton's method. Raising its weight moves F by less than is promised.
    raised = replace(program, prior=np.maximum(program.prior, _LEAST_WEIGHT / len(program.prior)))
    raised.prior[...] /= raised.prior.sum()
    for method in methods(program):
        last, late, enough = None, 1e-7 * program.scale, _AIMED_GAP * program.scale / 100
        # With rare stimuli, the primal–dual method's lower bound lags far behind its barrier.
        for last in method(
            raised, first_point(raised, multipliers), enough if method is follow_barrier else enough * 1e-6
        ):
            if last.barrier < late:
                yield from _of_iterate(program, last)
            if last.barrier < enough:
                yield None
        if last is not None and not last.barrier < late:
            yield from _of_iterate(program, last)
        yield None
        if last is not None:
            # The iterate's own channel is a last resort, as it leaves a trace of mass on unused actions.
            yield Estimate(_upper(program, last.point, last.channel), _lower(program, last.limit()[0]))
            yield None
    if program.conjugate.lines and program.scale < _MAGNIFIED_COST / 2:
        yield _magnified(program)
    start = first_point(program, None)
    yield Estimate(_upper(program, start, np.ones(program.cost.shape)), _lower(program, start))


def _of_iterate(program: Program, iterate: Any) -> Iterator[Estimate]:
    point, rough = iterate.limit()
    upper = _upper(program, point, rough)
    yield Estimate(upper, _lower(program, point))
    # Extrapolation overshoots for an action whose mass is below the barrier, though the iterate itself is feasible.
    if iterate.barrier < PROMISED_GAP * program.scale:
        here = iterate.point
        here = replace(here, multipliers=program.within_domain(here.multipliers, here.offsets))
        yield Estimate(upper, _lower(program, here))


def _magnified(program: Program) -> Estimate:
    """Where f is flat around 1, a small cost is lost beside f's corners, but a larger β has the same optimum.

    As F never rises with β, the lower bound from there holds here.
    """
    factor = _MAGNIFIED_COST / program.scale
    found = best_estimate(replace(program, cost=program.cost * factor, scale=_MAGNIFIED_COST), None)
    point, channel = found.lower.point, found.upper.channel
    point = PathPoint(point.multipliers / factor, point.offsets / factor, program.prior @ channel, 0.0)
    return Estimate(_upper(program, point, channel), Lower(point, found.lower.value / factor))


def _lower(program: Program, point: PathPoint) -> Lower:
    """Shift a dual point until it is feasible."""
    offsets, excess = program.excess_bounds(point.multipliers, point.offsets, program.scale * _AIMED_GAP / 10)
    level = excess.max()
    point = PathPoint(point.multipliers - level, offsets + level, point.masses, point.barrier)
    value = float(program.prior @ point.multipliers)
    return Lower(point, value if math.isfinite(value) else -math.inf)


def _upper(program: Program, point: PathPoint, rough: np.ndarray) -> Upper:
    """Make a rough channel feasible."""
    used = np.flatnonzero(point.masses > 0)
    if not len(used):
        return Upper(np.full(program.cost.shape, np.nan), math.inf, math.inf, 0.0)
    part = program.restricted(used)
    rows = np.maximum(rough[:, used], SMALLEST_RATIO * point.masses[used])
    if not program.conjugate.at_zero.infinite:
        rows[rows <= 4 * SMALLEST_RATIO * point.masses[used]] = 0
        rows[~rows.any(axis=1)] = 1
    if part.forbidden is not None:
        rows[part.forbidden] = 0
    rows /= rows.sum(axis=1, keepdims=True)
    # Where f is flat up to a corner, a ratio that rounding puts past it would cost more than all of a small loss.
    blends = _BLENDS if program.conjugate.lines and program.scale < 1 else _BLENDS[:1]
    best = min((_valued(part, rows, blend) for blend in blends), key=_value)
    channel = np.zeros(program.cost.shape)
    channel[:, used] = best.channel
    return replace(best, channel=channel)


def _value(bound: Upper | Lower) -> float:
    return bound.value


def _valued(program: Program, rows: np.ndarray, blend: float) -> Upper:
    """The mean cost and the information of a channel, after it is moved toward its marginal by the share `blend`."""
    prior, floats = program.prior, program.conjugate.generator.floats
    if blend:
        rows = rows + blend * (prior @ rows) * (1 if program.forbidden is None else ~program.forbidden)
        rows /= rows.sum(axis=1, keepdims=True)
    marginal = prior @ rows
    ratios = np.where(marginal > 0, rows / marginal, 1) if len(marginal) > 1 else rows
    penalties = floats.f(ratios)
    if program.integrated:
        simpson = (ratios - 1) * (floats.derivative(ratios) + 4 * floats.derivative((1 + ratios) / 2)) / 6
        penalties = np.fmin(np.fmax(simpson, penalties - 1e-15), penalties + 1e-15)
    cost = prior @ np.einsum("sa,sa->s", rows, program.cost)
    information = max(float(prior @ penalties @ marginal), 0.0)
    # Forbidden pairs can keep I from vanishing with β, and a tiny β then magnifies its rounding.
    noisy = program.forbidden is not None and information and not program.integrated
    return Upper(rows, float(cost), information, 2 * math.ulp(1 + information) if noisy else 0.0)
