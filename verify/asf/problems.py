"""A search problem (Ω, s, F), and what an algorithm does on it: Definitions 4.2 to 4.4."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from verify.asf.results import Result
from verify.asf.searches import History, Search
from verify.errors import InputError
from verify.exact.numbers import rational, short_text
from verify.parallel import progress

MAX_QUERIES = 10_000
# An exact run: over all histories, the weights read and the queries recorded.
MAX_EXACT_STEPS = 1_000_000

_SHOWN_MASSES = 12


@dataclass(frozen=True, init=False)
class Resource:
    """The external information F: an evaluation of each element, and what an algorithm is told before it starts.

    Without evaluations, every query is answered with 0.
    """

    evaluations: tuple[Fraction, ...] | None
    initial: Hashable

    def __init__(self, evaluations: Iterable[object] | None = None, initial: Hashable = None) -> None:
        if not isinstance(initial, Hashable):
            raise InputError("the initial information must be hashable, as a number or a tuple is")
        exact = None if evaluations is None else tuple(rational(value, "evaluation") for value in evaluations)
        object.__setattr__(self, "evaluations", exact)
        object.__setattr__(self, "initial", initial)

    def __repr__(self) -> str:
        parts = [] if self.evaluations is None else [vector_text(self.evaluations)]
        if isinstance(self.initial, tuple) and all(isinstance(value, Fraction) for value in self.initial):
            parts.append(f"initial={vector_text(self.initial)}")
        elif self.initial is not None:
            parts.append(f"initial={self.initial!r}")
        return f"Resource({', '.join(parts)})"


@dataclass(frozen=True, repr=False)
class Run(Result):
    """An algorithm on a problem, exactly.

    `averaged` is P̄_F, and `q` is the expected per-query satisfaction of Definition 4.3. `realised` is the expected mean
    satisfaction of the elements that were queried, which differs from q if the search stops adaptively.
    """

    averaged: tuple[Fraction, ...]
    q: Fraction
    realised: Fraction

    def fields(self) -> list[tuple[str, object]]:
        shown = vector_text(self.averaged[:_SHOWN_MASSES]) + " …" * (len(self.averaged) > _SHOWN_MASSES)
        return [("averaged distribution", shown), ("q", short_text(self.q)), ("realised", short_text(self.realised))]


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Result):
    """Estimates of what a `Run` holds, with the standard errors of the two means."""

    averaged: np.ndarray
    q: float
    q_error: float
    realised: float
    realised_error: float
    runs: int

    def fields(self) -> list[tuple[str, object]]:
        return [
            ("q", f"{self.q:.6g} (standard error {self.q_error:.2g})"),
            ("realised", f"{self.realised:.6g} (standard error {self.realised_error:.2g})"),
            ("runs", self.runs),
        ]


class SearchProblem:
    """Ω = 0, 1, …, n−1, with a satisfaction for each element and a resource that guides the search.

    `resource` is a `Resource` or its evaluations. Left out, a query is answered with the satisfaction itself.
    """

    def __init__(self, satisfaction: Iterable[object], resource: Resource | Iterable[object] | None = None) -> None:
        self.satisfaction = tuple(rational(value, "satisfaction") for value in satisfaction)
        self.size = len(self.satisfaction)
        if not self.size:
            raise InputError("the search space is empty")
        self.resource = as_resource(self.satisfaction if resource is None else resource, self.size)

    def run(self, search: Search) -> Run:
        """Follow every history that the algorithm can have."""
        averaged, q, realised = [Fraction(0)] * self.size, Fraction(0), Fraction(0)
        steps = 0

        # Each step's distribution counts with the weight E[1/(length of the run); this history], known on the way back.
        stack = [_Branching(History(self.size, self.resource.initial), Fraction(1), search)]
        while stack:
            node = stack[-1]
            if (query := next(node.pending, None)) is not None:
                child = _Branching(self._extended(node.history, query), node.chance * node.masses[query], search)
                if (steps := steps + len(child.history.queries) + len(child.masses) + 4) > MAX_EXACT_STEPS:
                    raise InputError("the search has too many histories to follow exactly; use simulate")
                stack.append(child)
                continue
            stack.pop()
            for element, mass in node.masses.items():
                averaged[element] += node.weight * mass
            q += node.weight * sum(mass * self.satisfaction[element] for element, mass in node.masses.items())
            if stack:
                stack[-1].weight += node.weight
                realised += node.weight * self.satisfaction[node.history.queries[-1]]
        return Run(tuple(averaged), q, realised)

    def simulate(self, search: Search, runs: int = 1000, seed: int = 0) -> Simulation:
        """Estimate from so many seeded runs. The algorithm's own distributions are averaged, not just its queries."""
        if not isinstance(runs, Integral) or runs < 2:
            raise InputError("runs must be a whole number, at least 2")
        draws, values = np.random.default_rng(seed), np.array(self.satisfaction, dtype=float)
        averaged, expected, realised = np.zeros(self.size), [], []
        for _ in progress(range(runs), "simulating"):
            history, summed = History(self.size, self.resource.initial), np.zeros(self.size)
            while (weights := _next_weights(search, history)) is not None:
                elements, masses = _float_masses(weights, self.size)
                summed[elements] += masses
                drawn = int(draws.choice(len(masses), p=masses))
                history = self._extended(history, drawn if isinstance(elements, slice) else elements[drawn])
            averaged += summed / len(history.queries)
            expected.append(summed @ values / len(history.queries))
            realised.append(values[list(history.queries)].mean())
        (q, mean), errors = np.mean([expected, realised], 1), np.std([expected, realised], 1, ddof=1) / np.sqrt(runs)
        return Simulation(averaged / runs, float(q), float(errors[0]), float(mean), float(errors[1]), runs)

    def _extended(self, history: History, query: int) -> History:
        answer = Fraction(0) if self.resource.evaluations is None else self.resource.evaluations[query]
        return History(self.size, history.initial, (*history.queries, query), (*history.evaluations, answer))

    def __repr__(self) -> str:
        if self.size > _SHOWN_MASSES:
            return f"SearchProblem({self.size:,} elements)"
        return f"SearchProblem(s = {vector_text(self.satisfaction)}, F = {self.resource})"


def as_resource(resource: Resource | Iterable[object], size: int) -> Resource:
    read = resource if isinstance(resource, Resource) else Resource(resource)
    if read.evaluations is not None and len(read.evaluations) != size:
        raise InputError(f"the resource has {len(read.evaluations)} evaluations, but there are {size} elements")
    return read


def vector_text(values: Iterable[Fraction]) -> str:
    return f"({', '.join(map(short_text, values))})"


class _Branching:
    """A history, the chance of reaching it, and the distribution of the next query: empty if the search stops."""

    def __init__(self, history: History, chance: Fraction, search: Search) -> None:
        weights = _next_weights(search, history)
        self.history, self.chance = history, chance
        self.masses = {} if weights is None else _exact_masses(weights, history.size)
        self.pending: Iterator[int] = iter(self.masses)
        self.weight = Fraction(0) if self.masses else chance / len(history.queries)


def _next_weights(search: Search, history: History) -> Any:
    weights = search(history)
    if weights is None:
        if not history.queries:
            raise InputError("the search stopped before its first query")
    elif len(history.queries) >= MAX_QUERIES:
        raise InputError(f"the search did not stop within {MAX_QUERIES:,} queries; return None to stop")
    elif isinstance(weights, Mapping):
        if not all(isinstance(element, Integral) and 0 <= int(element) < history.size for element in weights):
            raise InputError(f"the search gave a weight to an element outside 0 to {history.size - 1}")
    elif not hasattr(weights, "__len__") or len(weights) != history.size:
        raise InputError(f"the search must return {history.size} weights, a mapping from elements to weights, or None")
    return weights


def _exact_masses(weights: Any, size: int) -> dict[int, Fraction]:
    pairs = weights.items() if isinstance(weights, Mapping) else zip(range(size), weights, strict=True)
    exact = {int(element): rational(weight, "a weight of the search") for element, weight in pairs}
    whole = sum(exact.values())
    _check_weights(whole > 0 and min(exact.values()) >= 0)
    return {element: weight / whole for element, weight in exact.items() if weight}


def _float_masses(weights: Any, size: int) -> tuple[list[int] | slice, np.ndarray]:
    if isinstance(weights, np.ndarray):
        masses = weights.astype(float)
        _check_weights(masses.ndim == 1 and 0 < masses.sum() < np.inf and masses.min() >= 0)
        return slice(None), masses / masses.sum()
    exact = _exact_masses(weights, size)
    return list(exact), np.array(list(exact.values()), dtype=float)


def _check_weights(valid: bool) -> None:
    if not valid:
        raise InputError("the weights of the search must be finite, none negative and not all zero")
