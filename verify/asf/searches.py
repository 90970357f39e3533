"""Search algorithms: any callable from a `History` to the weights of its next query, or None to stop."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from verify.errors import InputError
from verify.exact.numbers import rational


@dataclass(frozen=True)
class History:
    """All that an algorithm knows: the size of Ω, the resource's initial information, and its own two traces."""

    size: int
    initial: Hashable
    queries: tuple[int, ...] = ()
    evaluations: tuple[Any, ...] = ()


# Weights are a sequence with one for each element, or a mapping from elements; they need not sum to 1.
Search: TypeAlias = Callable[[History], Any]


@dataclass(frozen=True)
class _Budgeted:
    queries: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.queries, Integral) or self.queries < 1:
            raise InputError("queries must be a whole number, at least 1")


@dataclass(frozen=True)
class UniformSampling(_Budgeted):
    """So many independent uniform queries."""

    def __call__(self, history: History) -> Any:
        return np.ones(history.size, dtype=int) if len(history.queries) < self.queries else None


@dataclass(frozen=True)
class GreedySearch(_Budgeted):
    """Hill climbing along Ω = 0, 1, …, n−1, for so many queries, from a uniform start.

    It queries an unseen neighbour of the first element with the best evaluation so far, or else that element again.
    """

    def __call__(self, history: History) -> Any:
        if len(history.queries) >= self.queries:
            return None
        if not history.queries:
            return np.ones(history.size, dtype=int)
        best = history.queries[history.evaluations.index(max(history.evaluations))]
        unseen = [near for near in (best - 1, best + 1) if 0 <= near < history.size and near not in history.queries]
        return dict.fromkeys(unseen or [best], 1)


@dataclass(frozen=True)
class StopOnSuccess:
    """Another search, stopped early as soon as an evaluation reaches `level`."""

    search: Search
    level: Any

    def __call__(self, history: History) -> Any:
        reached = history.evaluations and rational(history.evaluations[-1], "evaluation") >= rational(
            self.level, "level"
        )
        return None if reached else self.search(history)
