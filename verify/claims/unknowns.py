"""The symbols from which a `generic` value is built, with means over sets of any size as real sums.

An array of any size is given to the claim as nested lists with `width` positions along each index. A position is a
variable index, so a cell stands for any cell. `evenness` checks that the claim reads the same at another width.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from verify.claims.intervals import REALS, Interval
from verify.errors import Undecided
from verify.exact.binders import Function, Indices, built, indices, stated
from verify.exact.functions import number, variable
from verify.exact.terms import Compound, Statement, Term
from verify.exact.trees import tree
from verify.kernel.syntax import Node, for_each, substituted, total, var
from verify.notation import definitions

UNEVEN = "the claim may read the size or single out a cell, so a proof for one cell need not hold at every size"


@dataclass
class Unknowns:
    width: int = 1
    hypotheses: list[Statement] = field(default_factory=list)  # each is about all the cells
    assumed: list[Statement] = field(default_factory=list)  # each is about the cells that it names
    indices: dict[str, Indices] = field(default_factory=dict)
    _names: set[str] = field(default_factory=set)
    _weights: dict[str, Function] = field(default_factory=dict)

    def reserved(self, name: str) -> str:
        """The name, numbered if it is taken."""
        fresh = name if name not in self._names else f"{name}_{len(self._names)}"
        while fresh in self._names:
            fresh += "'"
        self._names.add(fresh)
        return fresh

    def real(self, name: str, domain: Interval = REALS, varies: tuple[str, ...] = ()) -> Term:
        """A new real variable. One that `varies` with some indices is a cell of a new array."""
        cell = self.array(name, domain, over=varies)
        for _ in varies:
            cell = cell[0]
        return cell

    def array(self, name: str, domain: Interval = REALS, *, over: Sequence[str]) -> Any:
        """Nested lists of any size, one level for each index."""
        name = self.reserved(name)

        def filled(*place: Term) -> Any:
            if len(place) < len(over):
                return [filled(*place, variable(index)) for index in self.positions(over[len(place)])]
            return Function(name, len(over))(*place) if over else variable(name)

        first = filled(*(variable(self.positions(index)[0]) for index in over))
        self.hypotheses += map(self.for_all_cells, domain.constraints(first))
        return filled()

    def size(self, index: str) -> int:
        """How many positions stand for the index. They differ from index to index, so rows cannot pass for columns."""
        self._set_of(index)
        return self.width + list(self.indices).index(index) * (self.width > 1)

    def positions(self, index: str) -> list[str]:
        return [f"{index}#{position}" for position in range(self.size(index))]

    def mean_over(self, index: str) -> Callable[[Sequence[Any]], Term]:
        """The mean, under unknown positive weights, of one value for each position along the index."""
        if index in self._weights:
            raise Undecided(f"two values of any size each have weights of their own over {index}")
        members = self._set_of(index)
        weight = self._weights[index] = Function(self.reserved(f"w_{index}"), 1)
        self.hypotheses += [members.all(lambda member: weight(member) > 0), members.sum(weight) == 1]
        return partial(self._checked_mean, index)

    def assume(self, hypothesis: Statement) -> None:
        self.assumed.append(hypothesis)

    def assume_mean(self, index: str, symbol: Term, value: int) -> None:
        self.hypotheses.append(self.for_all_cells(self._mean(index, symbol) == value))

    def for_all_cells(self, statement: Statement) -> Statement:
        """A statement about the first position along each index, made one about all."""
        for index, members in self.indices.items():
            if (first := var(self.positions(index)[0])).free <= tree(statement).free:
                statement = Compound(partial(for_each, first), (members.low, members.high, statement))
        return statement

    def place_of(self, node: Node) -> dict[str, str]:
        """The position that a tree has along each index that it mentions."""
        held = {index: [it for it in self.positions(index) if (it, 0) in node.free] for index in self.indices}
        if any(len(positions) > 1 for positions in held.values()):
            raise Undecided(UNEVEN)
        return {index: positions[0] for index, positions in held.items() if positions}

    def moved_to_first(self, node: Node, place: dict[str, str]) -> Node:
        return substituted(node, {(position, 0): var(self.positions(index)[0]) for index, position in place.items()})

    def _set_of(self, index: str) -> Indices:
        if index not in self.indices:
            size = self.reserved(f"n_{index}")
            self.indices[index] = indices(1, variable(size))
            self.hypotheses.append(stated(definitions.alphabet(var(size))))
        return self.indices[index]

    def _checked_mean(self, index: str, values: Sequence[Any]) -> Term:
        if len(terms := [*map(number, values)]) != self.size(index):
            raise Undecided(f"a mean over {index} takes one value for each position, whatever the size")
        for position, node in zip(self.positions(index), map(tree, terms), strict=True):
            elsewhere = self.place_of(node).get(index, position) != position
            if elsewhere or self.moved_to_first(node, {index: position}) is not tree(terms[0]):
                raise Undecided(UNEVEN)
        return self._mean(index, terms[0])

    def _mean(self, index: str, first: Term) -> Term:
        position, members = self.positions(index)[0], self.indices[index]
        weighted = self._weights[index](variable(position)) * first
        return built(partial(total, var(position)), members.low, members.high, weighted)
