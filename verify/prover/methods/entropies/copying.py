"""Choosing which variables to copy over which, by how much each copy shrinks the best counter-model. Floats only."""

import heapq
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from verify.prover.core.evidence import NULL
from verify.prover.core.search import Search
from verify.prover.methods.entropies.inequalities import Copy, elemental, members, unions, vector
from verify.prover.methods.entropies.systems import Fact, Row

MAX_WITH_COPIES = 7  # variables, where those that always stand together count as one

_TOLERANCE = 1e-9
_DIGITS = 7  # so that rounding errors do not order the search


class Plan(NamedTuple):
    """Copies, one after another, and the blocks of variables that there are then."""

    blocks: tuple[int, ...]
    copies: tuple[Copy, ...] = ()

    def mirrored(self, copy: Copy) -> list[int]:
        """The new sets whose entropies are those of their originals."""
        new = copy.everything & ~copy.old
        return [mask for mask in unions([it for it in self.blocks if it & (new | copy.over)]) if mask & new]

    def extended(self, count: int) -> Iterator["Plan"]:
        """By copies of so many blocks, over two or more others: to copy over one shows nothing new."""
        before = sum(self.blocks).bit_length()
        for size in range(2, len(self.blocks)):
            for over in itertools.combinations(self.blocks, size):
                for copied in itertools.combinations([it for it in self.blocks if it not in over], count):
                    originals = members(sum(copied))
                    new = [sum(1 << before + originals.index(it) for it in members(block)) for block in copied]
                    yield Plan((*self.blocks, *new), (*self.copies, Copy(sum(copied), sum(over), before)))


def promising_plans(search: Search, start: Plan, target: Row, facts: Sequence[Fact]) -> Iterator[Plan | None]:
    """Those under which the target seems to follow. It yields None after each other one, so that it can be paused."""
    if (gap := _gap(search, start, target, facts)) < _TOLERANCE:
        return
    # Each entry holds the plans that copy so many blocks more. Small programs come first, and then small gaps.
    queue, serial = [(0, 0.0, 0, start, 1, gap)], itertools.count(1)
    while queue:
        *_, parent, count, before = heapq.heappop(queue)
        if len(parent.blocks) + count > MAX_WITH_COPIES:
            continue
        for plan in parent.extended(count):
            gap = _gap(search, plan, target, facts)
            yield plan if gap < _TOLERANCE else None
            if gap < before:
                heapq.heappush(queue, (len(plan.blocks), gap, next(serial), plan, 1, gap))
        heapq.heappush(queue, (len(parent.blocks) + count, 0, next(serial), parent, count + 1, before))


def _gap(search: Search, plan: Plan, target: Row, facts: Sequence[Fact]) -> float:
    """How far the target can fall below 0, with each unknown between −1 and 1."""
    from scipy.optimize import linprog  # loads only when it is needed
    from scipy.sparse import coo_array

    rows: list[Mapping[Any, Any]] = [it.vector for it in elemental(plan.blocks)]
    rows += [_scaled(fact.row) for fact in facts] + [copy.independence for copy in plan.copies]
    equations: list[Mapping[Any, Any]] = [_scaled(fact.row) for fact in facts if fact.signs == NULL]
    equations += [vector([mask], [copy.original(mask)]) for copy in plan.copies for mask in plan.mirrored(copy)]
    places = {key: place for place, key in enumerate(dict.fromkeys(itertools.chain(target, *rows)))}
    search.spend(25 + len(rows) ** 1.5 / 50)

    def negated(vectors: Sequence[Mapping[Any, Any]]) -> Any:
        entries = [(-value, row, places[key]) for row, it in enumerate(vectors) for key, value in it.items()]
        values, row_of, column_of = zip(*entries, strict=True) if entries else ((), (), ())
        return coo_array((values, (row_of, column_of)), shape=(len(vectors), len(places)), dtype=float)

    costs = -negated([_scaled(target)]).toarray()[0]
    found = linprog(costs, negated(rows), [0] * len(rows), negated(equations), [0] * len(equations), (-1, 1))
    return round(-found.fun, _DIGITS) if found.status == 0 else 1.0


def _scaled(row: Row) -> dict[Any, float]:
    largest = max(map(abs, row.values()), default=1)
    return {key: float(value / largest) for key, value in row.items()}
