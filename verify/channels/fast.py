"""Optimal channels in float64, with the duality gap beside the answer."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from verify.caching import cached_property
from verify.channels.arguments import (
    KINK_NOTE,
    NO_CHANNEL_NOTE,
    UNSEEN_NOTE,
    checked_beta,
    checked_problem,
    start_multipliers,
)
from verify.channels.certify.solving import solve
from verify.channels.display import Presented, figures_text, solution_html
from verify.channels.given import Channel
from verify.channels.problem import Problem
from verify.channels.program.arrays import few_threads, row_blocks
from verify.channels.program.dual import SMALL_COST, float_program, unseen_choice, usable_actions
from verify.channels.search.bounds import PROMISED_GAP, Estimate, relative_rounding
from verify.channels.search.estimates import best_estimate
from verify.channels.search.mixture import mixture_estimate, multiple_of_kl
from verify.channels.search.working_set import estimate_on_working_set
from verify.errors import InputError, Undecided
from verify.exact.quantity import enclose
from verify.generators.model import Generator
from verify.generators.reading import in_unit

# Up to this size, the certified solver takes over where forbidden pairs put the promised gap beyond float64.
_RESCUED_CELLS, _RESCUED_DIGITS = 1024, 17


@dataclass(frozen=True, repr=False, eq=False)
class FastSolution(Presented):
    """A feasible channel with its F, L and I. The optimal F lies within `gap` of its F, rounding included.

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
            return np.maximum(self.problem.sign * self.multipliers[:, None] - self.problem.loss_array, at_zero)

    def __repr__(self) -> str:
        return f"FastSolution({figures_text(self)}, gap={self.gap:.1e})"

    def _repr_html_(self) -> str:
        return solution_html(self, ("duality gap", f"{self.gap:.1e} (float64, not certified)"))


def solve_fast(
    problem: Problem, generator: str | Generator, beta: object, start: Any = None, *, unit: str | None = None
) -> FastSolution:
    """Minimise F = L + I/β in float64. `start` is an earlier solution of the same problem, at a nearby β.

    With `unit="bits"`, I is in bits and β is per bit.
    """
    table = _Table(checked_problem(problem), in_unit(generator, unit), checked_beta(beta))
    earlier = start_multipliers(start, problem)
    if np.isinf(table.least).any():
        return table.without_channel()
    with few_threads(table.loss.size):
        solution = table.solution(table.estimate(earlier))
    if not solution.reached and table.has_forbidden and table.loss.size <= _RESCUED_CELLS:
        with suppress(InputError, Undecided):
            return min(solution, _from_certified(solution), key=lambda found: found.gap)
    return solution


class _Table:
    """The loss of the stimuli that can occur and the actions that can be used. It is copied only if some cannot."""

    def __init__(self, problem: Problem, generator: Generator, beta: Fraction) -> None:
        self.problem, self.generator, self.beta, self.rate = problem, generator, beta, float(beta)
        self.rows, self.columns = np.flatnonzero(problem.prior_array > 0), np.arange(problem.shape[1])
        self.prior, all_seen = problem.prior_array[self.rows], len(self.rows) == problem.shape[0]
        loss = problem.loss_array if all_seen else problem.loss_array[self.rows]
        largest = loss.max()
        self.has_forbidden = largest == np.inf
        if self.has_forbidden:
            self.columns = usable_actions(np.isinf(loss), generator)
            loss = loss if len(self.columns) == problem.shape[1] else loss[:, self.columns]
            largest = np.max(loss, where=np.isfinite(loss), initial=-np.inf)
        self.loss, self.least = loss, loss.min(axis=1, initial=np.inf)
        self.spread = float(largest - self.least.min())
        self.notes = (*generator.notes, *(UNSEEN_NOTE,) * (not all_seen))

    def estimate(self, earlier: np.ndarray | None) -> Estimate:
        """By the quickest method that applies, and then by the more general ones if that falls short."""
        found = None
        if multiple := multiple_of_kl(self.generator):
            found = mixture_estimate(self.prior, self.loss, self.least, self.rate, multiple)
            if self.keeps_promise(found) and self.rate * self.spread >= SMALL_COST:
                return found
        program = float_program(self.prior, self.loss - self.least[:, None], self.generator, self.rate)
        warm = None if earlier is None else (earlier[self.rows] - self.least) * self.rate
        general = estimate_on_working_set(program) or best_estimate(program, warm)
        return found.improved(general) if found else general

    def keeps_promise(self, estimate: Estimate) -> bool:
        return estimate.within(PROMISED_GAP, self.rate * self.spread or 1)

    def solution(self, best: Estimate) -> FastSolution:
        problem, rate, upper, point = self.problem, self.rate, best.upper, best.lower.point
        used = self.columns[upper.actions]
        channel, marginal = np.zeros(problem.shape), np.zeros(problem.shape[1])
        for block in row_blocks(upper.channel):
            channel[self.rows[block, None], used] = upper.channel[block]
        marginal[used] = self.prior @ upper.channel
        support = np.flatnonzero(marginal)
        for row in np.flatnonzero(problem.prior_array == 0):
            channel[row, unseen_choice(problem.loss_array[row], support)] = 1
        corrections, multipliers = (np.full(problem.shape[side], np.nan) for side in (1, 0))
        multipliers[self.rows] = problem.sign * (self.least + point.multipliers / rate)
        corrections[self.columns] = np.where(marginal[self.columns] > 0, -point.offsets, np.nan)
        mean_loss = float(np.sum(self.prior * self.least) + upper.cost / rate)
        free_energy = mean_loss + upper.information / rate
        # The losses are rounded on the way in, and F on the way out.
        rounding = relative_rounding(0) * float(self.prior @ abs(self.least) + abs(free_energy))
        figures = problem.sign * free_energy, mean_loss, upper.information, best.gap / rate + rounding
        arrays = channel, marginal, multipliers, tuple(support.tolist())
        notes = (*self.notes, *(KINK_NOTE,) * (not self.generator.smooth))
        reached = bool(self.keeps_promise(best))
        return FastSolution(problem, self.generator, self.beta, *figures, reached, *arrays, notes, corrections)

    def without_channel(self) -> FastSolution:
        problem, notes = self.problem, (*self.notes, NO_CHANNEL_NOTE)
        marginal, corrections, multipliers = (np.full(problem.shape[side], np.nan) for side in (1, 1, 0))
        figures = problem.sign * math.inf, math.nan, math.nan, 0.0, True
        arrays = np.full(problem.shape, np.nan), marginal, multipliers, ()
        return FastSolution(problem, self.generator, self.beta, *figures, *arrays, notes, corrections)


def _from_certified(rough: FastSolution) -> FastSolution:
    """The same solution, rounded from the certified solver's exact channel and dual point."""
    problem, exact = rough.problem, solve(rough.problem, rough.generator, rough.beta, _RESCUED_DIGITS)
    assert exact.dual_point is not None
    channel, value = np.array(exact.feasible_channel, dtype=float), float(exact.free_energy)
    marginal = problem.prior_array @ channel
    multipliers, offsets = (np.array(part, dtype=float) for part in exact.dual_point)
    return replace(
        rough,
        free_energy=value,
        loss=float(np.sum(problem.prior_array[:, None] * channel * np.nan_to_num(problem.loss_array, posinf=0))),
        information=float(enclose(Channel(problem.prior, exact.feasible_channel).information(rough.generator), 17)),
        gap=float(exact.free_energy.upper - exact.free_energy.lower) + math.ulp(value),
        reached=exact.free_energy.reached,
        channel=channel,
        marginal=marginal,
        multipliers=np.where(problem.prior_array > 0, problem.sign * multipliers / float(rough.beta), np.nan),
        support=tuple(np.flatnonzero(marginal).tolist()),
        _corrections=np.where(marginal > 0, -offsets, np.nan),
    )
