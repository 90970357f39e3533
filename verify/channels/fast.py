"""Optimal channels in float64, with the duality gap beside the answer."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from verify.channels.dual import FAINT_COST, Point, Program
from verify.channels.interior import follow
from verify.channels.primal_dual import follow_split
from verify.channels.problem import Problem
from verify.channels.response import SMALLEST_RATIO, response_of
from verify.channels.settings import NO_CHANNEL_NOTE, UNSEEN_NOTE, checked_beta, checked_problem, start_multipliers
from verify.exact.display import html_table
from verify.generators.model import Generator
from verify.generators.reading import generator as read_generator

# The gap on F that is promised, as a share of the range of the finite losses; and the gap that is aimed for.
PROMISED_GAP = 1e-10
_AIMED_GAP = 1e-12
_LEAST_WEIGHT = 1e-12
_LARGEST_COST = 1e140
_BLENDS = (0, 1e-14, 5e-13, 2e-11)


@dataclass(frozen=True, repr=False, eq=False)
class FastSolution:
    """A feasible channel with its F, L and I (in nats). The least F lies within `gap` below, but for rounding.

    `multipliers` is the λ of (11), and `support` holds the indices of the actions in use. What is undefined is NaN.
    """

    problem: Problem
    generator: Generator
    beta: Fraction
    free_energy: float
    loss: float
    information: float
    gap: float
    reached: bool
    channel: np.ndarray
    marginal: np.ndarray
    multipliers: np.ndarray
    support: tuple[int, ...]
    notes: tuple[str, ...]
    _corrections: np.ndarray

    @cached_property
    def hedge(self) -> np.ndarray:
        """C*(s,a) of (9), which is λ − ℓ wherever r > 0. At a kink of f it is the value that the dual point picks."""
        at_zero = (self.generator.floats.slope_at_zero + self._corrections) / float(self.beta)
        with np.errstate(invalid="ignore"):
            return np.maximum(self.multipliers[:, None] - self.problem.loss_array, at_zero)

    def __repr__(self) -> str:
        return f"FastSolution(F={self.free_energy}, L={self.loss}, I={self.information} nats, gap={self.gap:.1e})"

    def _repr_html_(self) -> str:
        rows = [("free energy F", self.free_energy), ("loss L", self.loss), ("information I (nats)", self.information)]
        return html_table(["quantity", "value"], [*rows, ("duality gap", f"{self.gap:.1e}")], "; ".join(self.notes))


@dataclass(frozen=True)
class Estimate:
    """A channel and a dual point of a float program, in its units."""

    channel: np.ndarray
    point: Point
    cost: float
    information: float
    lower: float

    @property
    def gap(self) -> float:
        gap = self.cost + self.information - self.lower
        return math.inf if math.isnan(gap) else abs(gap)


def solve_fast(problem: Problem, generator: str | Generator, beta: object, start: Any = None) -> FastSolution:
    """Minimise F = L + I/β in float64. `start` is an earlier solution of the same problem, at a nearby β."""
    problem, generator, exact_beta = checked_problem(problem), read_generator(generator), checked_beta(beta)
    rate, rows = float(exact_beta), np.flatnonzero(problem.prior_array > 0)
    loss = problem.loss_array if len(rows) == problem.shape[0] else problem.loss_array[rows]
    columns = usable_actions(np.isinf(loss), generator)
    loss = loss if len(columns) == problem.shape[1] else loss[:, columns]
    least = loss.min(axis=1, initial=np.inf)
    notes = (*generator.notes, *(UNSEEN_NOTE,) * (len(rows) < problem.shape[0]))
    marginal, corrections, multipliers = (np.full(problem.shape[side], np.nan) for side in (1, 1, 0))
    if np.isinf(least).any():
        nothing = np.full(problem.shape, np.nan), marginal, multipliers, (), (*notes, NO_CHANNEL_NOTE), corrections
        return FastSolution(problem, generator, exact_beta, math.inf, math.nan, math.nan, 0.0, True, *nothing)
    program = float_program(problem.prior_array[rows], loss - least[:, None], generator, rate)
    earlier = start_multipliers(start, problem)
    best = _best_estimate(program, None if earlier is None else (earlier[rows] - least) * rate)
    spread = np.max(loss, where=np.isfinite(loss), initial=-np.inf) - least.min()
    mean_loss = float(program.prior @ least + best.cost / rate)
    channel = np.zeros(problem.shape)
    channel[np.ix_(rows, columns)] = best.channel
    marginal = problem.prior_array @ channel
    support = np.flatnonzero(marginal)
    for row in np.flatnonzero(problem.prior_array == 0):
        channel[row, unseen_choice(problem.loss_array[row], support)] = 1
    multipliers[rows] = least + best.point.multipliers / rate
    corrections[columns] = np.where(marginal[columns] > 0, -best.point.offsets, np.nan)
    free_energy, gap = mean_loss + best.information / rate, best.gap / rate
    reached = bool(gap <= PROMISED_GAP * (spread or abs(free_energy)))
    figures = free_energy, mean_loss, best.information, gap, reached
    arrays = channel, marginal, multipliers, tuple(support.tolist())
    return FastSolution(problem, generator, exact_beta, *figures, *arrays, notes, corrections)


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
    return Program(prior, regret, forbidden if forbidden.any() else None, response_of(generator), scale)


def methods(program: Program) -> list[Any]:
    """The interior-point methods to try. The dual one is the quicker, and the primal–dual one the more general."""
    return [follow, follow_split] if program.response.regular else [follow_split]


def first_point(program: Program, multipliers: np.ndarray | None) -> Point:
    stimuli, actions = program.cost.shape
    masses, offsets = np.full(actions, 1 / actions), np.zeros(actions)
    if multipliers is not None and np.isfinite(multipliers).all():
        return Point(
            multipliers, (program.prior @ program.cost) - program.prior @ multipliers, masses, program.scale / 30
        )
    return Point(np.zeros(stimuli), program.prior @ program.cost + offsets, masses, program.scale / 5)


def single_action(program: Program) -> tuple[int, Point] | None:
    """The action of least mean cost among those that are never forbidden, with the dual point that would prove it."""
    means = program.prior @ program.cost
    usable = np.ones(len(means), dtype=bool) if program.forbidden is None else ~program.forbidden.any(axis=0)
    if not usable.any():
        return None
    action = int(np.where(usable, means, np.inf).argmin())
    return action, Point(program.cost[:, action].copy(), means - means[action], np.eye(1, len(means), action)[0], 0.0)


@np.errstate(all="ignore")
def _best_estimate(program: Program, multipliers: np.ndarray | None) -> Estimate:
    aim, estimates = _AIMED_GAP * program.scale, []
    if program.cost.max() < 1 and (single := single_action(program)):
        estimates.append(_estimate(program, single[1], np.tile(single[1].masses, (len(program.prior), 1))))
        if estimates[0].gap <= aim:
            return estimates[0]
    # Rounding hides a rare enough stimulus from Newton's method. Raising its weight moves F by less than is promised.
    raised = replace(program, prior=np.maximum(program.prior, _LEAST_WEIGHT / len(program.prior)))
    raised.prior[...] /= raised.prior.sum()
    for method in methods(program):
        last = None
        for last in method(raised, first_point(raised, multipliers), aim / 100):
            if last.barrier < 1e-7 * program.scale:
                estimates = [min([*estimates, _estimate(program, *last.limit())], key=lambda it: it.gap)]
                if estimates[0].gap <= aim:
                    return estimates[0]
        if last is not None and not estimates:
            estimates.append(_estimate(program, *last.limit()))
        if estimates and estimates[0].gap <= PROMISED_GAP * program.scale / 2:
            break
    estimates.append(_estimate(program, first_point(program, None), np.ones(program.cost.shape)))
    return min(estimates, key=lambda it: it.gap)


def _estimate(program: Program, point: Point, rough: np.ndarray) -> Estimate:
    """Make a rough channel feasible, and bound the least βF from both sides."""
    prior, floats = program.prior, program.response.generator.floats
    used = np.flatnonzero(point.masses > 0)
    part = program.restricted(used)
    rows = np.maximum(rough[:, used], SMALLEST_RATIO * point.masses[used])
    if math.isfinite(floats.at_zero):
        rows[rows <= 4 * SMALLEST_RATIO * point.masses[used]] = 0
        rows[~rows.any(axis=1)] = 1
    if part.forbidden is not None:
        rows[part.forbidden] = 0
    rows /= rows.sum(axis=1, keepdims=True)
    # Where f is flat up to a corner, a ratio that rounding puts past it would cost more than all of a faint loss.
    blends = _BLENDS if program.response.lines and program.scale < 1 else _BLENDS[:1]
    cost, information, rows = min((_valued(part, rows, blend) for blend in blends), key=lambda it: it[0] + it[1])
    channel = np.zeros(program.cost.shape)
    channel[:, used] = rows
    offsets, excess = program.excess_bounds(point.multipliers, point.offsets, program.scale * _AIMED_GAP / 10)
    level = excess.max()
    point = Point(point.multipliers - level, offsets + level, point.masses, point.barrier)
    return Estimate(channel, point, cost, information, float(prior @ point.multipliers))


def _valued(program: Program, rows: np.ndarray, blend: float) -> tuple[float, float, np.ndarray]:
    """The mean cost and the information of a channel, after it is moved toward its marginal by the share `blend`."""
    prior, floats = program.prior, program.response.generator.floats
    if blend:
        rows = rows + blend * (prior @ rows) * (1 if program.forbidden is None else ~program.forbidden)
        rows /= rows.sum(axis=1, keepdims=True)
    marginal = prior @ rows
    ratios = np.where(marginal > 0, rows / marginal, 1) if len(marginal) > 1 else rows
    penalties = floats.f(ratios)
    if program.scale < FAINT_COST and program.response.regular:
        simpson = (ratios - 1) * (floats.derivative(ratios) + 4 * floats.derivative((1 + ratios) / 2)) / 6
        penalties = np.fmin(np.fmax(simpson, penalties - 1e-15), penalties + 1e-15)
    cost = prior @ np.einsum("sa,sa->s", rows, program.cost)
    return float(cost), max(float(prior @ penalties @ marginal), 0.0), rows
