"""Ever better guesses at an optimum: the central path in float64, continued in balls for as long as it is asked."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import Any

import numpy as np
from flint import arb

from verify.channels.certify.reduction import LEAST_FLOAT_WEIGHT, Reduced
from verify.channels.program.arrays import Array, finite, midpoints
from verify.channels.program.dual import PathPoint
from verify.channels.search.bounds import PROMISED_GAP, Estimate
from verify.channels.search.estimates import first_point, methods
from verify.channels.search.mixture import mixture_estimate, multiple_of_kl
from verify.channels.search.primal_dual import follow_primal_dual
from verify.channels.search.working_set import estimate_on_working_set
from verify.exact import balls

# The depth of a barrier is the number of bits by which it lies below the scale of the costs.
_FLOAT_DEPTHS = (30, 43)
_FIRST_BALL_DEPTH = 64


@dataclass(frozen=True)
class Guess:
    """A point and its channel in balls, extrapolated from a barrier. An action that looks unused has no mass."""

    point: PathPoint
    channel: Array
    depth: int


class Guesses:
    """Guesses are kept, so that a second pass costs nothing."""

    def __init__(self, reduced: Reduced, multipliers: np.ndarray | None = None) -> None:
        self.reduced = reduced
        self._guesses: list[Guess | None] = []
        self._source = self._explore(multipliers)

    def down_to(self, depth: int) -> Iterator[Guess]:
        """Guesses, the last of which is the first to be at least this deep."""
        for guess in filter(None, self._all()):
            yield guess
            if guess.depth >= depth:
                return

    def in_floats(self) -> Iterator[Guess]:
        """Those that come before the slow work in balls."""
        return filter(None, takewhile(bool, self._all()))

    def on_working_set(self) -> PathPoint | None:
        """A guess that is far quicker than the path, where a working set applies. It is not central."""
        floats = self.reduced.floats
        if (multiple := multiple_of_kl(self.reduced.generator)) and not floats.integrated:
            cost = floats.cost if floats.forbidden is None else np.where(floats.forbidden, np.inf, floats.cost)
            found: Estimate | None = mixture_estimate(floats.prior, cost, np.zeros(len(cost)), 1.0, multiple)
        else:
            found = estimate_on_working_set(floats) if floats.conjugate.regular else None
        if found is None or not found.within(PROMISED_GAP, 1):
            return None
        masses = np.zeros(floats.cost.shape[1])
        masses[found.upper.actions] = floats.prior @ found.upper.channel
        return replace(found.lower.point, masses=masses).in_balls()

    def _all(self) -> Iterator[Guess | None]:
        """None marks the start of work in balls."""
        index = 0
        while index < len(self._guesses) or self._extend():
            yield self._guesses[index]
            index += 1

    def _extend(self) -> bool:
        count = len(self._guesses)
        self._guesses += islice(self._source, 1)
        return len(self._guesses) > count

    def bits(self, depth: int) -> int:
        """The precision that the Newton systems need at a depth."""
        return 2 * depth + 48 + 2 * self.reduced.spread + self.reduced.cost_bits

    def _explore(self, multipliers: np.ndarray | None) -> Iterator[Guess | None]:
        floats = self.reduced.floats
        resumable = []
        for method in methods(floats):
            start = first_point(floats, multipliers)
            iterates = method(floats, start, floats.scale * 2.0 ** -_FLOAT_DEPTHS[-1])
            for depth in _FLOAT_DEPTHS:
                if (iterate := _advance(iterates, floats.scale * 2.0**-depth)) is None:
                    break
                start = iterate.point
                if guess := _guess(iterate, depth):
                    yield guess
                if depth == _FLOAT_DEPTHS[-1]:
                    yield from self._in_balls(method, start)
            else:
                continue
            resumable.append((start.barrier, method, start))
        for _, method, start in sorted(resumable, key=lambda attempt: attempt[0]):
            yield from self._in_balls(method, start)
        if floats.prior.min() <= LEAST_FLOAT_WEIGHT:
            # The float path was that of another prior, and may be too far from this one's to be continued.
            yield from self._in_balls(follow_primal_dual, first_point(floats, None))

    def _in_balls(self, method: Any, start: PathPoint) -> Iterator[Guess | None]:
        yield None
        point, depth = start.in_balls(), _FIRST_BALL_DEPTH
        while True:
            with balls.precision(self.bits(depth)):
                barrier = arb(2) ** -depth * self.reduced.floats.scale
                if (iterate := _advance(method(self.reduced.program(), point, barrier), barrier)) is None:
                    return
                point, guess = iterate.point, _guess(iterate, depth)
            if guess:
                yield guess
            depth += depth // 2


@np.errstate(all="ignore")
def _advance(iterates: Iterator[Any], barrier: Any) -> Any:
    """The first iterate that is at this barrier, or None if they end before it."""
    return next((iterate for iterate in iterates if iterate.barrier <= barrier * 1.02), None)


@np.errstate(all="ignore")
def _guess(iterate: Any, depth: int) -> Guess | None:
    point, channel = iterate.limit()
    if not all(finite(part).all() for part in (point.multipliers, point.offsets, point.masses, channel)):
        return None
    return Guess(point.in_balls(), midpoints(channel), depth) if (point.masses > 0).any() else None
