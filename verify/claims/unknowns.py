"""The symbols on which a claim is run for a proof, and means over finite sets of any size.

A variable may *vary* with an index, such as the stimulus: it then stands for its value at any one index. A mean over
the index has unknown positive weights, and only two facts about it are used. It is linear, so it is rewritten in new
unknowns, one for the mean of each product that varies. And it is monotone, so a relation between two means follows
from the same relation between what they average.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from verify.claims.domains import REALS, Interval
from verify.errors import Undecided
from verify.exact.functions import named, number, total, variable
from verify.exact.terms import Relation, Statement, Term


@dataclass
class Unknowns:
    """What a `generic` value is built from. `obligations` must be proved along with the claim."""

    hypotheses: list[Statement] = field(default_factory=list)
    obligations: list[Statement] = field(default_factory=list)
    indices: set[str] = field(default_factory=set)
    _arrays: int = 0
    _weighted: set[str] = field(default_factory=set)
    _indices: dict[str, frozenset[str]] = field(default_factory=dict)
    _means: dict[tuple[str, Any], Term] = field(default_factory=dict)
    _averaged: dict[int, tuple[Term, str, Term]] = field(default_factory=dict)

    def real(self, name: str, domain: Interval = REALS, varies: tuple[str, ...] = ()) -> Term:
        """A new real variable, numbered if the name is taken."""
        fresh = name if name not in self._indices else f"{name}_{len(self._indices)}"
        while fresh in self._indices:
            fresh += "'"
        self._indices[fresh] = frozenset(varies)
        symbol = variable(fresh)
        self.hypotheses += domain.constraints(symbol)
        return symbol

    def array(self, name: str, domain: Interval = REALS, *, over: Sequence[str]) -> Any:
        """Nested lists of any size, one level for each index. In a proof they hold one symbol, for any one cell."""
        self.indices.update(over)
        self._arrays += 1

        def filled(place: dict[str, int]) -> Any:
            if len(place) == len(over):
                return self._cell(name, domain, place)
            index = over[len(place)]
            return [filled(place | {index: position}) for position in range(self.size(index))]

        return filled({})

    def size(self, index: str) -> int:
        return 1

    def mean_over(self, index: str) -> Callable[[Sequence[Any]], Term]:
        """The mean of one value for each position along the index."""
        if index in self._weighted:
            raise Undecided(f"two values of any size each have weights of their own over {index}")
        self._weighted.add(index)
        return partial(self._checked_mean, index)

    def assume(self, hypothesis: Statement) -> None:
        self.hypotheses.append(hypothesis)

    def assume_mean(self, index: str, symbol: Term, value: int) -> None:
        self._means[index, _key(symbol)] = number(value)

    def _cell(self, name: str, domain: Interval, place: dict[str, int]) -> Term:
        return self.real(name, domain, tuple(place))

    def _checked_mean(self, index: str, values: Sequence[Any]) -> Term:
        if len(terms := [*map(number, values)]) != self.size(index):
            raise Undecided(f"a mean over {index} takes one value for each position, whatever the size")
        return self._mean(index, terms)

    def _mean(self, index: str, values: Sequence[Term]) -> Term:
        (term,) = values
        # The difference is defined just where the term is defined and finite, which linearity needs.
        self.obligations.append(term - term == 0)
        value = total(factor * self._mean_of(index, product) for factor, product in self._expanded(index, term))
        result = named(f"E_{index}", value, term)
        self._averaged[id(result)] = (result, index, term)
        return result

    def termwise(self, relation: Relation) -> Relation | None:
        """A relation between what two means average, which implies the given one; None if it has no such form."""
        left, right = self._averaged_by(relation.left), self._averaged_by(relation.right)
        if relation.op == "!=" or not (left and right) or left[0] != right[0]:
            return None
        inner = Relation(left[1], relation.op, right[1])
        deeper = self.termwise(inner)
        return inner if deeper is None else deeper

    def _averaged_by(self, term: Term) -> tuple[str, Term] | None:
        while id(term) not in self._averaged and term.op == "named":
            term = term.args[0]
        return self._averaged[id(term)][1:] if id(term) in self._averaged else None

    def _varies_with(self, term: Term) -> frozenset[str]:
        return frozenset().union(*(self._indices[name] for name in term.variables()))

    def _mean_of(self, index: str, product: Term | None) -> Term:
        if product is None:
            return number(1)
        key = (index, _key(product))
        if key not in self._means:
            self._means[key] = self.real(f"E_{index}[{key[1]}]", varies=tuple(self._varies_with(product) - {index}))
        return self._means[key]

    def _expanded(self, index: str, term: Term) -> Iterator[tuple[Term, Term | None]]:
        """The term as a sum of products: a factor that is the same at every index, times what varies, if anything."""
        if index not in self._varies_with(term):
            yield term, None
        elif term.op in ("add", "named"):
            for arg in term.args:
                yield from self._expanded(index, arg)
        elif term.op == "neg":
            yield from ((-factor, rest) for factor, rest in self._expanded(index, term.args[0]))
        elif term.op == "div" and index not in self._varies_with(term.args[1]):
            yield from ((factor / term.args[1], rest) for factor, rest in self._expanded(index, term.args[0]))
        elif term.op == "mul":
            others = list(self._expanded(index, term.args[1]))
            for factor, rest in self._expanded(index, term.args[0]):
                for other_factor, other in others:
                    yield factor * other_factor, other if rest is None else rest if other is None else rest * other
        else:
            yield number(1), term


def _key(term: Term) -> Any:
    from verify.exact.symbolic import to_sympy  # sympy loads only for a proof

    return to_sympy(term)
