"""An exact optimal vertex for a piecewise-linear f, by the simplex method with column generation.

A channel is a mixture of *patterns*: an action with ratios r(s) of mean 1, at the cost Eₛ[c·r + f(r)]. Its rows sum to
1 if Σ x·r(s) = 1 for each stimulus, so a basis has one pattern for each stimulus. An action's best pattern at the
prices λ is a fractional knapsack, and its gain is the action's excess. Stimuli of very different rarity, which an
interior-point method must resolve one scale after another, cost nothing extra here.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from verify.channels.certify.polygon import Polygon
from verify.channels.certify.reduction import ExactPair, Reduced
from verify.channels.program.arrays import Array, midpoints, to_balls
from verify.exact import balls

_MAX_ROUNDS = 400


@dataclass(frozen=True)
class _Pattern:
    action: int
    ratios: Array
    cost: fmpq


class Simplex:
    """One problem at any β. Only the costs depend on β, so each search starts from the last one's basis."""

    def __init__(self, reduced: Reduced, polygon: Polygon) -> None:
        self.polygon, self.bits = polygon, 256 + 6 * reduced.spread + 2 * reduced.cost_bits
        with balls.precision(self.bits):
            self._basis = _Basis(_Patterns(reduced, polygon))

    def vertex(self, reduced: Reduced) -> ExactPair | None:
        """The pivots are made in high precision, and the last basis is solved exactly. The caller checks the result."""
        patterns = _Patterns(reduced, self.polygon)
        with balls.precision(self.bits):
            self._basis.reprice(patterns)
            if all(self._basis.improve() for _ in range(_MAX_ROUNDS)):
                return None
        basis, count = self._basis.patterns, len(reduced.prior)
        matrix = fmpq_mat([list(pattern.ratios) for pattern in basis])
        try:
            masses = matrix.transpose().solve(fmpq_mat(count, 1, [1] * count)).entries()
            prices = matrix.solve(fmpq_mat(count, 1, [pattern.cost for pattern in basis])).entries()
        except ZeroDivisionError:
            return None
        channel, multipliers = np.full(reduced.cost.shape, fmpq(), dtype=object), np.array(prices) / reduced.prior
        for pattern, mass in zip(basis, masses, strict=True):
            channel[:, pattern.action] += pattern.ratios * mass
        offsets = [patterns.best(a, gains)[1] for a, gains in enumerate((multipliers[:, None] - reduced.cost).T)]
        return ExactPair(channel, multipliers, np.array(offsets))


class _Patterns:
    def __init__(self, reduced: Reduced, polygon: Polygon) -> None:
        self.reduced, self.polygon = reduced, polygon
        self._lengths = [*np.diff(polygon.corners), None]

    def priced(self, action: int, ratios: Array) -> _Pattern:
        reduced = self.reduced
        return _Pattern(action, ratios, reduced.prior @ (reduced.cost[:, action] * ratios + self.polygon.f(ratios)))

    def certain(self, stimulus: int) -> _Pattern:
        """The stimulus's best action, played for it alone."""
        reduced = self.reduced
        ratios = np.full(len(reduced.prior), fmpq(), dtype=object)
        ratios[stimulus] = 1 / reduced.prior[stimulus]
        return self.priced(int(np.argmax((reduced.regret[stimulus] == 0) & ~reduced.forbidden[stimulus])), ratios)

    def best(self, action: int, gains: Array) -> tuple[Array, Array]:
        """The ratios with the most Eₛ[gain·r − f(r)], and the offset μ. Pieces of f are filled in order of worth."""
        prior, allowed = self.reduced.prior, np.flatnonzero(~self.reduced.forbidden[:, action])
        worths = (gains[allowed, None] - self.polygon.slopes).ravel()
        keys = midpoints(worths) if isinstance(worths[0], arb) else worths
        ratios, room = np.full(len(prior), fmpq(), dtype=object), fmpq(1)
        for index in sorted(range(len(keys)), key=keys.__getitem__, reverse=True):
            place, piece = divmod(index, len(self._lengths))
            s, length = allowed[place], self._lengths[piece]
            if length is None or length * prior[s] >= room:
                ratios[s] += room / prior[s]
                break
            ratios[s] += length
            room -= length * prior[s]
        return ratios, -worths[index]


class _Basis:
    """Patterns with their masses, the inverse of their matrix and the prices p·λ, all as midpoints of balls."""

    def __init__(self, source: _Patterns) -> None:
        prior, count = to_balls(source.reduced.prior), len(source.reduced.prior)
        self.patterns = [source.certain(s) for s in range(count)]
        self.inverse = arb_mat(np.diag(prior).tolist()).mid()
        self.noise = arb(2) ** (-2 * ctx.prec // 3)
        # Right sides that differ a little keep the method from cycling at a degenerate vertex.
        self.masses = midpoints(prior * (1 + np.log(to_balls(np.arange(2, count + 2))) * arb(2) ** (-ctx.prec // 2)))

    def reprice(self, source: _Patterns) -> None:
        self.source, self.program = source, source.reduced.program()
        self.patterns = [source.priced(pattern.action, pattern.ratios) for pattern in self.patterns]
        costs = arb_mat([[pattern.cost for pattern in self.patterns]])
        self.prices = np.array((costs * self.inverse).mid().entries())

    def improve(self) -> bool:
        """Price every action once, and bring in each pattern that gains. False if none does."""
        improved = False
        for action, cost in enumerate(self.program.cost.T):
            ratios, _ = self.source.best(action, self.prices / self.program.prior - cost)
            pattern, column = self.source.priced(action, ratios), to_balls(ratios)
            if (gain := (self.prices @ column - pattern.cost).mid()) > self.noise:
                improved |= self._pivot(pattern, column, gain)
        return improved

    def _pivot(self, pattern: _Pattern, column: Array, gain: arb) -> bool:
        count = len(column)
        direction = np.array((self.inverse * arb_mat(count, 1, list(column))).mid().entries())
        if not len(falling := np.flatnonzero(direction > self.noise)):
            return False
        leaving = int(falling[np.argmin(midpoints(self.masses[falling] / direction[falling]))])
        row = np.array([self.inverse[leaving, s] for s in range(count)]) / direction[leaving]
        step = self.masses[leaving] / direction[leaving]
        direction[leaving] -= 1
        self.masses, self.prices = midpoints(self.masses - direction * step), midpoints(self.prices - row * gain)
        self.inverse = (self.inverse - arb_mat(count, 1, list(direction)) * arb_mat(1, count, list(row))).mid()
        self.patterns[leaving] = pattern
        return True
