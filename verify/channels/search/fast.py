"""Optimal channels in float64, with the duality gap beside the answer."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from verify.channels.arguments import (
    KINK_NOTE,
    NO_CHANNEL_NOTE,
    UNSEEN_NOTE,
    checked_beta,
    checked_problem,
    start_multipliers,
)
from verify.channels.display import Presented, figures_text, solution_html
from verify.channels.problem import Problem
from verify.channels.program.arrays import few_threads
from verify.channels.program.dual import float_program, unseen_choice, usable_actions
from verify.channels.search.estimates import PROMISED_GAP, best_estimate
from verify.generators.model import Generator
from verify.generators.reading import in_unit


@dataclass(frozen=True, repr=False, eq=False)
class FastSolution(Presented):
    """A feasible channel with its F, L and I. The least F lies within `gap` below, but for rounding.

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
    """Minimise F = L + I/β in float64. `start` is an earlier solution of the same problem, at a nearby β."""
    problem, generator, exact_beta = checked_problem(problem), in_unit(generator, unit), checked_beta(beta)
    rate, rows = float(exact_beta), np.flatnonzero(problem.prior_array > 0)
    loss = problem.loss_array if len(rows) == problem.shape[0] else problem.loss_array[rows]
    columns = usable_actions(np.isinf(loss), generator)
    loss = loss if len(columns) == problem.shape[1] else loss[:, columns]
    least = loss.min(axis=1, initial=np.inf)
    notes = (*generator.notes, *(UNSEEN_NOTE,) * (len(rows) < problem.shape[0]))
    marginal, corrections, multipliers = (np.full(problem.shape[side], np.nan) for side in (1, 1, 0))
    if np.isinf(least).any():
        nothing = np.full(problem.shape, np.nan), marginal, multipliers, (), (*notes, NO_CHANNEL_NOTE), corrections
        return FastSolution(
            problem, generator, exact_beta, problem.sign * math.inf, math.nan, math.nan, 0.0, True, *nothing
        )
    notes += (KINK_NOTE,) * (not generator.smooth)
    program = float_program(problem.prior_array[rows], loss - least[:, None], generator, rate)
    earlier = start_multipliers(start, problem)
    with few_threads(loss.size):
        best = best_estimate(program, None if earlier is None else (earlier[rows] - least) * rate)
    spread = np.max(loss, where=np.isfinite(loss), initial=-np.inf) - least.min()
    mean_loss = float(program.prior @ least + best.upper.cost / rate)
    channel = np.zeros(problem.shape)
    channel[np.ix_(rows, columns)] = best.upper.channel
    marginal = problem.prior_array @ channel
    support = np.flatnonzero(marginal)
    for row in np.flatnonzero(problem.prior_array == 0):
        channel[row, unseen_choice(problem.loss_array[row], support)] = 1
    multipliers[rows] = least + best.lower.point.multipliers / rate
    corrections[columns] = np.where(marginal[columns] > 0, -best.lower.point.offsets, np.nan)
    free_energy, gap = mean_loss + best.upper.information / rate, best.gap_with_rounding / rate
    reached = bool(gap <= PROMISED_GAP * (spread or abs(free_energy)))
    figures = problem.sign * free_energy, mean_loss, best.upper.information, gap, reached
    arrays = channel, marginal, problem.sign * multipliers, tuple(support.tolist())
    return FastSolution(problem, generator, exact_beta, *figures, *arrays, notes, corrections)
