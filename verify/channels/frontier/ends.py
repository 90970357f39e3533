"""The two ends of a frontier, where information is dearest and where it is free, and a range of β that spans them."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from verify.caching import cached_property
from verify.channels.fast import FastSolution, solve_fast
from verify.channels.problem import Problem
from verify.channels.program.dual import usable_actions
from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.generators.model import Generator

_STEP = 3
_MOST_STEPS = 18


def short_decimal(beta: float | Fraction, figures: int = 3) -> Fraction:
    return Fraction(f"{float(beta):.{figures - 1}e}")


class Ends:
    """`stimuli` are those that can occur, and `actions` those that a channel of finite loss and information can use."""

    def __init__(self, problem: Problem, generator: Generator) -> None:
        self.problem, self.generator = problem, generator
        self.stimuli = [row for row, weight in enumerate(problem.prior) if weight]
        allowed = np.isfinite(problem.loss_array[self.stimuli])
        self.actions: list[int] = usable_actions(~allowed, generator).tolist()
        for row in np.flatnonzero(~allowed[:, self.actions].any(axis=1)):
            name = quoted(problem.stimuli[self.stimuli[row]])
            why = f", since under {generator.name} an action is forbidden everywhere if it is anywhere"
            raise InputError(f"there is no frontier: no action is left for {name}{why * bool(allowed[row].any())}")

    @cached_property
    def _regret(self) -> np.ndarray:
        loss = self.problem.loss_array[np.ix_(self.stimuli, self.actions)]
        return loss - loss.min(axis=1, keepdims=True)

    @cached_property
    def _mean_regret(self) -> np.ndarray:
        return np.maximum(self.problem.prior_array[self.stimuli], np.finfo(float).tiny) @ self._regret

    @cached_property
    def scale(self) -> float:
        """The loss that information can save, or failing that the largest finite regret."""
        saving = float(self._mean_regret.min())
        return saving if 0 < saving < np.inf else float(self._regret[np.isfinite(self._regret)].max()) or 1.0

    def typical_beta(self, multiple: float) -> Fraction:
        """A round β at which `scale` is worth about so much information."""
        if not 1e-25 < self.scale < 1e25:
            raise InputError(f"the losses differ by about {self.scale:.0e}; rescale them to between 1e-25 and 1e25")
        return short_decimal(multiple / self.scale)

    def lowest_beta(self) -> Fraction:
        """A β at which the channel has nearly stopped depending on the stimulus."""
        best = self._mean_regret.min()
        if best == np.inf:
            return self.typical_beta(0.01)
        tied = {self.actions[a] for a in np.flatnonzero(self._mean_regret <= best * (1 + 1e-12))}
        for beta, solution in self._walk(1 / _STEP):
            if len(solution.support) == 1 or solution.information < 1e-13:
                return beta
            if set(solution.support) <= tied and self._excess(solution) >= 0.99 * best:
                return beta
        return beta

    def highest_beta(self) -> Fraction:
        """A β at which nearly every stimulus gets its best action, and only such actions are used."""
        best = self._regret == 0
        useful = {self.actions[a] for a in np.flatnonzero(best.any(axis=0))}
        needed = {self.actions[a] for a in np.flatnonzero(best[best.sum(axis=1) == 1].any(axis=0))}
        # Where f(0) = ∞ the last of the loss costs unbounded information, which would fill the plot.
        share = 1e-9 if self.generator.piecewise_linear else 3e-2 if self.generator.at_zero.infinite else 2e-3
        for beta, solution in self._walk(_STEP):
            if needed <= set(solution.support) <= useful and self._excess(solution) <= share * self.scale:
                return beta
        return beta

    def _excess(self, solution: FastSolution) -> float:
        """The loss above the least possible. Taken from the regrets, it is not drowned by a large common loss."""
        channel = solution.channel[np.ix_(self.stimuli, self.actions)]
        regret = np.where(np.isfinite(self._regret), self._regret, 0)
        return float(self.problem.prior_array[self.stimuli] @ (channel * regret).sum(axis=1))

    def _walk(self, factor: float) -> Iterator[tuple[Fraction, FastSolution]]:
        for step in range(1, _MOST_STEPS + 1):
            beta = self.typical_beta(0.31 * factor**step)
            yield beta, solve_fast(self.problem, self.generator, beta)
