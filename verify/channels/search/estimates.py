"""The best bounds that the interior-point methods find on a float program, with every action taking part."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from verify.channels.program.dual import PathPoint, Program
from verify.channels.search.barrier import follow_barrier
from verify.channels.search.bounds import (
    AIMED_GAP,
    BLENDS,
    PROMISED_GAP,
    Estimate,
    Lower,
    Upper,
    lower_bound,
    upper_bound,
    valued,
)
from verify.channels.search.primal_dual import follow_primal_dual

_LEAST_WEIGHT = 1e-12
# The smaller is for a problem in which the larger already buys information.
_MAGNIFIED_COSTS = (1e-2, 2e-4)
_CENTRED = 1e-8


@np.errstate(all="ignore")
def best_estimate(program: Program, multipliers: np.ndarray | None, start: PathPoint | None = None) -> Estimate:
    """`multipliers` are a warm start. `start` is a whole point, which only the first method is given."""
    best, size = None, cost_size(program)
    for estimate in _estimates(program, multipliers, start):
        if estimate is not None:
            best = estimate if best is None else best.improved(estimate)
        enough = (AIMED_GAP if estimate else PROMISED_GAP / 2) * program.scale
        if best and best.distance <= enough + best.lower.rounding and best.within(PROMISED_GAP / 2, size):
            break
    assert best is not None
    return best


def cost_size(program: Program) -> float:
    """What the gap is measured against. Where forbidden pairs force information, it may be far below the scale."""
    return float(program.cost.max()) or 1.0


def with_rare_raised(program: Program) -> Program:
    """Rounding hides a very rare stimulus from Newton's method. Raising its weight moves F by less than promised."""
    prior = np.maximum(program.prior, _LEAST_WEIGHT / len(program.prior))
    return replace(program, prior=prior / prior.sum())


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


def _estimates(program: Program, multipliers: np.ndarray | None, start: PathPoint | None) -> Iterator[Estimate | None]:
    """None marks a place to settle for the promise, as the aim is unlikely to be reached."""
    if program.cost.max() < 1 and (single := _single_action(program)):
        constant = np.broadcast_to(single.masses, program.cost.shape)
        upper = upper_bound(program, single, constant)
        # No channel is worth less than 0, and that bound has no rounding.
        yield Estimate(upper, lower_bound(program, single) if upper.value else Lower(single, 0.0, 0.0))
    raised = with_rare_raised(program)
    for method in methods(program):
        last, late, enough = None, 1e-7 * program.scale, AIMED_GAP * program.scale / 100
        # With rare stimuli, the primal–dual method's lower bound lags far behind its barrier.
        first, start = start or first_point(raised, multipliers), None
        for last in method(raised, first, enough if method is follow_barrier else enough * 1e-6):
            if last.barrier < late:
                yield from _of_iterate(program, last)
            if last.barrier < enough:
                yield None
        if last is not None and not last.barrier < late:
            yield from _of_iterate(program, last)
        yield None
        if last is not None:
            # The iterate's own channel is a last resort, as it leaves a trace of mass on unused actions.
            yield Estimate(upper_bound(program, last.point, last.channel), lower_bound(program, last.limit()[0]))
            yield None
    for size in _MAGNIFIED_COSTS:
        if not program.conjugate.regular and cost_size(program) < size / 2:
            yield from _magnified(program, size)
    start = first_point(program, None)
    yield Estimate(upper_bound(program, start, np.ones(program.cost.shape)), lower_bound(program, start))


def _of_iterate(program: Program, iterate: Any) -> Iterator[Estimate]:
    point, rough = iterate.limit()
    upper = upper_bound(program, point, rough)
    yield Estimate(upper, lower_bound(program, point))
    # Extrapolation overshoots for an action whose mass is below the barrier, though the iterate itself is feasible.
    if iterate.barrier < PROMISED_GAP * program.scale:
        here = iterate.point
        here = replace(here, multipliers=program.within_domain(here.multipliers, here.offsets))
        yield Estimate(upper, lower_bound(program, here))


def _magnified(program: Program, size: float) -> Iterator[Estimate | None]:
    """Where f is flat around 1, a small cost is lost beside f's corners, but a larger β has the same optimum.

    As F never rises with β, the lower bound from there holds here.
    """
    factor = size / cost_size(program)
    larger = replace(program, cost=program.cost * factor, scale=max(program.scale, size))
    found = best_estimate(larger, None)
    point, channel = found.lower.point, np.zeros(program.cost.shape)
    channel[:, found.upper.actions] = found.upper.channel
    point = PathPoint(point.multipliers / factor, point.offsets / factor, program.prior @ channel, 0.0)
    lower = Lower(point, found.lower.value / factor, found.lower.rounding / factor)
    yield Estimate(upper_bound(program, point, channel), lower)
    yield None
    # Traces of mass on unused actions are a last resort.
    for actions in (found.upper.actions, np.arange(channel.shape[1])):
        for upper in _clear_of_corners(program.restricted(actions), actions, channel[:, actions]):
            yield Estimate(upper, lower)
            yield None


def _clear_of_corners(part: Program, actions: np.ndarray, rows: np.ndarray) -> Iterator[Upper]:
    """Forbidden pairs can hold the optimum's ratios on a corner of f, past which rounding costs more than the loss.

    With no costs, the path ends amid the channels of least information. A small share of that one frees the ratios.
    """
    costless = replace(part, cost=np.zeros(part.cost.shape), scale=1.0)
    last = deque(follow_primal_dual(costless, first_point(costless, None), _CENTRED), maxlen=1)
    if not last:
        return
    centre = last[0].channel * (last[0].limit()[0].masses > 0)
    centre /= centre.sum(axis=1, keepdims=True)
    for share in BLENDS[1:]:
        yield valued(part, actions, rows + share * (centre - rows))
