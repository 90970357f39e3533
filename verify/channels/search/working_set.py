"""Column generation, for any generator: solve on a few actions, price the rest by their excess, and add the best.

An optimum uses few actions, so the interior-point method need not carry them all. The first set comes from the same
problem under KL, which is far quicker to solve.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from verify.channels.program.conjugate import SMALLEST_RATIO
from verify.channels.program.dual import PathPoint, Program
from verify.channels.search.bounds import AIMED_GAP, PROMISED_GAP, Estimate, made_feasible
from verify.channels.search.estimates import best_estimate, cost_size, first_point, methods, with_rare_raised
from verify.channels.search.mixture import best_mixture, covering_actions, entering_actions, kernel_of
from verify.channels.search.sequential import newton_estimate, newton_point

Found = TypeVar("Found")

# Below these sizes, or above this share of the actions, a working set saves nothing.
_LEAST_ACTIONS, _LEAST_CELLS, _LARGEST_SHARE = 48, 200_000, 0.5
_SPARE_ACTIONS = 8
# The set is first chosen from rough solutions, at these barriers.
_ROUGH_BARRIERS = (1e-2, 4e-3, 2e-3)
_MAX_ROUNDS = 20
_PRICED_CELLS, _PRICED_COLUMNS = 1 << 16, 4
_SAMPLED_ACTIONS = 24


@np.errstate(all="ignore")
def estimate_on_working_set(program: Program) -> Estimate | None:
    """None where the whole program had better be solved."""
    count = program.cost.shape[1]
    if count < _LEAST_ACTIONS or program.cost.size < _LEAST_CELLS or (actions := _first_actions(program)) is None:
        return None
    working = _WorkingSet(program, actions)
    for barrier in _ROUGH_BARRIERS:
        if working.too_large or not working.choose_roughly(barrier * program.scale):
            break
    for _ in range(_MAX_ROUNDS):
        if working.too_large:
            break
        found = working.solve()
        if found.distance <= AIMED_GAP * program.scale or not working.grow():
            return found if found.within(PROMISED_GAP, cost_size(program)) else None
    return None


class _WorkingSet:
    """`point` and `excess` are those of the last solution, over all the actions."""

    def __init__(self, program: Program, actions: np.ndarray) -> None:
        self.program, self.actions = program, actions
        self.point: PathPoint | None = None
        self._newton_works = program.conjugate.regular
        self.excess = np.zeros(program.cost.shape[1])

    @property
    def too_large(self) -> bool:
        # Past a corner of f, an action serves its few stimuli at a fixed price, and most violators end up in use.
        wanted = 0 if self.program.conjugate.regular else int(np.count_nonzero(self._violations > 0))
        return len(self.actions) + wanted > _LARGEST_SHARE * len(self.excess)

    def choose_roughly(self, barrier: float) -> bool:
        """Keep the actions that a rough solution uses or nearly does, and add its violators. True if they were many."""
        if (own := self._rough_point(barrier)) is None:
            return False
        first, point = self.point is None, self._over_all(own)
        # After the first time, only the likelier actions are looked at again.
        likely = np.argsort(-self.excess)[: len(self.excess) if first else 2 * len(self.actions)]
        self.excess[:] = -np.inf
        for block in self._blocks(np.union1d(likely, self.actions)):
            part = self.program.restricted(block)
            columns = part.columns(point.multipliers, point.offsets[block], barrier / 3, with_cells=False)
            point.offsets[block], self.excess[block] = columns.offsets, columns.excess
        used, entering = np.flatnonzero(point.masses), self._entering()
        nearly = np.argsort(-self.excess)[: int(1.2 * len(used)) + _SPARE_ACTIONS]
        many = len(entering) > len(self.actions) / 10
        self.point, self.actions = point, np.unique(np.concatenate([used, entering, nearly]))
        return many

    def solve(self) -> Estimate:
        """Bounds on the whole program, from the optimum on the set."""
        part = self.program.restricted(self.actions)
        found = self._by_newton(partial(newton_estimate, part)) or best_estimate(part, None, self._start())
        self.point = point = self._over_all(found.lower.point)
        tolerance = AIMED_GAP * self.program.scale / 10
        for block in self._blocks(np.arange(len(self.excess))):
            part = self.program.restricted(block)
            point.offsets[block], self.excess[block] = part.excess_bounds(
                point.multipliers, point.offsets[block], 0, tolerance
            )
        upper = replace(found.upper, actions=self.actions[found.upper.actions])
        return Estimate(upper, made_feasible(self.program, point, self.excess))

    def grow(self) -> bool:
        entering = self._entering()
        self.actions = np.union1d(self.actions, entering)
        return bool(len(entering))

    def _rough_point(self, barrier: float) -> PathPoint | None:
        part = with_rare_raised(self.program.restricted(self.actions))
        if found := self._by_newton(partial(newton_point, part, enough=barrier)):
            return found
        for iterate in methods(part)[0](part, self._start() or first_point(part, None), barrier):
            if iterate.barrier <= barrier * 1.02:
                used = iterate.limit()[0].masses > 0
                return replace(iterate.point, masses=iterate.point.masses * used) if used.any() else None
        return None

    def _by_newton(self, method: Callable[[PathPoint], Found | None]) -> Found | None:
        """From the last solution. Once it has failed, the barrier does the rest."""
        if (point := self.point) is None or not self._newton_works:
            return None
        masses = point.masses[self.actions]
        found = method(PathPoint(point.multipliers, point.offsets[self.actions], masses / masses.sum(), 0.0))
        self._newton_works = found is not None
        return found

    @property
    def _violations(self) -> np.ndarray:
        """How far each excess is above those of the actions that the last solution could use."""
        return self.excess if self.point is None else self.excess - self.excess[self.point.masses > 0].max(initial=0)

    def _entering(self) -> np.ndarray:
        """On a grid the peaks of the excess cover the most ground. The highest of the rest are their neighbours."""
        above, size = self.excess - self.excess[self.actions].max(), len(self.actions)
        highest = np.argsort(-above)[: size // 4 + _SPARE_ACTIONS]
        peaks = entering_actions(above, self.actions)[: size // 2 + _SPARE_ACTIONS]
        return np.union1d(peaks, highest[above[highest] > 0])

    def _start(self) -> PathPoint | None:
        """The last solution, at a barrier that covers the excess of the actions that have joined since."""
        if (point := self.point) is None or not np.isfinite(point.multipliers).all():
            return None
        masses = np.maximum(point.masses[self.actions], 0.1 / len(self.actions))
        least = max(point.barrier / 5, 1e-5 * self.program.scale)
        barrier = float(np.clip(self._violations.max() / 10, least, self.program.scale / 30))
        return PathPoint(point.multipliers, point.offsets[self.actions], masses / masses.sum(), barrier)

    def _over_all(self, own: PathPoint) -> PathPoint:
        if self.point is None:
            offsets = self._guessed_offsets(own.multipliers)
        else:
            offsets = self.point.offsets + self.program.prior @ (self.point.multipliers - own.multipliers)
        masses = np.zeros(len(offsets))
        offsets[self.actions], masses[self.actions] = own.offsets, own.masses
        return PathPoint(own.multipliers, offsets, masses, own.barrier)

    def _guessed_offsets(self, multipliers: np.ndarray) -> np.ndarray:
        """An offset follows its column's mean gain and its highest. A fit to a sample of actions says how closely."""
        program, everything = self.program, np.arange(len(self.excess))
        parts = map(program.restricted, self._blocks(everything))
        tops = np.concatenate([part.highest(multipliers[:, None] - part.cost) for part in parts])
        means = program.prior @ multipliers - program.prior @ program.cost
        sample = everything[:: math.ceil(len(everything) / _SAMPLED_ACTIONS)]
        found = [
            program.restricted(block).columns(multipliers, -tops[block], _ROUGH_BARRIERS[-1], with_cells=False).offsets
            for block in self._blocks(sample)
        ]
        features = np.column_stack([np.ones(len(tops)), tops, means])
        return features @ np.linalg.lstsq(features[sample], np.nan_to_num(np.concatenate(found)))[0]

    def _blocks(self, actions: np.ndarray) -> list[np.ndarray]:
        width = max(_PRICED_CELLS // len(self.program.prior), _PRICED_COLUMNS)
        return np.array_split(actions, math.ceil(len(actions) / width))


def _first_actions(program: Program) -> np.ndarray | None:
    """Those that KL would use, or nearly, at a price of information that is like the generator's."""
    f = program.conjugate.generator.floats.f
    times_kl = float(f(4) + 4 * f(1 / 4)) / (3 * math.log(4))
    kernel = kernel_of(program.cost, np.zeros(len(program.prior)), 1 / max(times_kl, 0.05))
    if program.forbidden is not None:
        kernel[program.forbidden.T] = SMALLEST_RATIO
    if len(covering_actions(kernel)) > _LARGEST_SHARE * len(kernel):
        return None
    mixture = best_mixture(program.prior, kernel, _ROUGH_BARRIERS[-1] * program.scale)
    return np.union1d(mixture.actions, np.argsort(-mixture.prices)[: len(mixture.actions) + _SPARE_ACTIONS])
