"""Domains that a claim sees as symbols alone: integers, finite sets of any size, and functions on them.

Such a claim is one tree. That tree is what is proved, what is tried at exact examples, and what is typeset.
"""

from __future__ import annotations

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verify.claims.intervals import REALS, Interval
from verify.errors import InputError
from verify.exact.binders import Function, Indices, function_tree, indices, is_integer, stated
from verify.exact.functions import variable
from verify.exact.terms import Statement, Term, as_term
from verify.exact.trees import tree
from verify.kernel.syntax import Node, applied, function, le, make, var
from verify.notation import definitions
from verify.notation.points import shown_value

_DRAWN_SIZES = (1, 2, 2, 3, 3, 4)


class Symbolic(ABC):
    """`earlier` holds the claim's variables that come before this one: as symbols, or as drawn values."""

    @abstractmethod
    def describe(self, name: str) -> str: ...

    @abstractmethod
    def symbolic(self, name: str, earlier: Mapping[str, Any]) -> tuple[Any, list[Statement]]:
        """What the claim is given, and the hypotheses that come with it."""

    @abstractmethod
    def values(self, name: str, given: Any) -> dict[str, Node]:
        """A value for each of its symbols, from what an example or a citation gives."""

    @abstractmethod
    def drawn(self, draw: random.Random, earlier: Mapping[str, Any]) -> Any:
        """A random exact value, in a form that `values` takes."""

    def shown(self, name: str, point: Mapping[str, Node]) -> Any:
        """Its value in a witness."""
        return shown_value(point[name]) if name in point else None


@dataclass(frozen=True)
class Integers(Symbolic):
    within: Interval

    def describe(self, name: str) -> str:
        return f"integer {self.within.describe(name).removeprefix('real ')}"

    def symbolic(self, name: str, earlier: Mapping[str, Any]) -> tuple[Term, list[Statement]]:
        return variable(name), [is_integer(variable(name)), *self.within.constraints(variable(name))]

    def values(self, name: str, given: Any) -> dict[str, Node]:
        return {name: tree(as_term(given))}

    def drawn(self, draw: random.Random, earlier: Mapping[str, Any]) -> int:
        low, high, distance = self.within.low, self.within.high, int(draw.expovariate(0.3))
        if low == -math.inf:
            return distance * draw.choice((-1, 1)) if high == math.inf else math.floor(high) - distance
        return math.ceil(low) + (distance if high == math.inf else distance % (math.floor(high) - math.ceil(low) + 1))


@dataclass(frozen=True)
class Sets(Symbolic):
    """The set is the integers from 1 to its size, which has the set's name."""

    def describe(self, name: str) -> str:
        return f"{name}: any finite set that is not empty"

    def symbolic(self, name: str, earlier: Mapping[str, Any]) -> tuple[Indices, list[Statement]]:
        return indices(1, variable(name)), [stated(definitions.alphabet(var(name)))]

    def values(self, name: str, given: Any) -> dict[str, Node]:
        if isinstance(given, Indices) and given.low.exact != 1:
            raise InputError(f"the set for {name} must start at 1")
        return {name: tree(given.high if isinstance(given, Indices) else as_term(given))}

    def drawn(self, draw: random.Random, earlier: Mapping[str, Any]) -> int:
        return draw.choice(_DRAWN_SIZES)


# The set of a vector that names none. All such vectors of a claim share it.
ALPHABET = definitions.SIZE.data


@dataclass(frozen=True)
class Arrays(Symbolic):
    """A number for each tuple of indices. If `normalized`, those that differ in the last index alone sum to 1."""

    over: tuple[str, ...]
    entries: Interval
    normalized: bool = False

    def describe(self, name: str) -> str:
        *given, last = ("any finite alphabet" if it == ALPHABET else it for it in self.over)
        if self.normalized:
            kind = "positive distribution" if self.entries.low_open else "distribution"
            return f"{name}: a {kind} on {last}{' for each element of ' * bool(given)}{' × '.join(given)}"
        bounds = "" if self.entries == REALS else f", with {self.entries.describe(name)}"
        return f"{name}: a function on {' × '.join([*given, last])}{bounds}"

    def symbolic(self, name: str, earlier: Mapping[str, Any]) -> tuple[Function, list[Statement]]:
        if missing := [it for it in self.over if not isinstance(earlier.get(it), Indices)]:
            raise InputError(f"{name} is over {missing[0]}, which must be an earlier variable with the domain SETS")
        array = Function(name, len(self.over), [earlier[it] for it in self.over])

        def hypotheses(*place: Term) -> list[Statement]:
            if len(place) == array.arity:
                return self.entries.constraints(array(*place))
            along = array.over[len(place)]
            found = [along.all(lambda index: hypotheses(*place, index))] if self.entries != REALS else []
            if self.normalized and len(place) == array.arity - 1:
                found.append(along.sum(lambda index: array(*place, index)) == 1)
            return found

        return array, hypotheses()

    def values(self, name: str, given: Any) -> dict[str, Node]:
        if callable(given):
            return {name: function_tree(given, len(self.over))}
        size = {ALPHABET: tree(as_term(len(given)))} if self.over == (ALPHABET,) else {}
        return {name: _table(given, len(self.over)), **size}

    def shown(self, name: str, point: Mapping[str, Node]) -> Any:
        def listed(value: Node, over: Sequence[str]) -> Any:
            if not over:
                return shown_value(value)
            return [listed(applied(value, index + 1), over[1:]) for index in range(int(point[over[0]].data))]

        return listed(point[name], self.over) if name in point else None

    def drawn(self, draw: random.Random, earlier: Mapping[str, Any]) -> Any:
        def filled(sizes: Sequence[int]) -> Any:
            if len(sizes) > 1:
                return [filled(sizes[1:]) for _ in range(sizes[0])]
            if not self.normalized:
                return [self.entries.drawn(draw) for _ in range(sizes[0])]
            weights = [
                draw.choice([*range(1, 10), 1000, *[0] * 3 * (not self.entries.low_open)]) for _ in range(sizes[0])
            ]
            return [Fraction(weight, sum(weights)) for weight in weights] if any(weights) else filled(sizes)

        return filled([earlier[it] for it in self.over])


def _table(rows: Sequence[Any], arity: int) -> Node:
    """Nested lists as a function of indices from 1."""
    parameters = [var(f"#index{place}") for place in range(arity)]

    def chosen(rows: Any, level: int, first: int = 1) -> Node:
        if level == arity:
            return tree(as_term(rows))
        if len(rows) == 1:
            return chosen(rows[0], level + 1)
        middle = len(rows) // 2
        halves = chosen(rows[:middle], level, first), chosen(rows[middle:], level, first + middle)
        return halves[0] if halves[0] is halves[1] else make("if", le(parameters[level], first + middle - 1), *halves)

    result = chosen(rows, 0)
    for parameter in reversed(parameters):
        result = function(parameter, result)
    return result


@dataclass(frozen=True)
class Functions(Symbolic):
    """Any function of so many reals. The claim's hypotheses say what is known of it, and its `example` gives one."""

    arity: int

    def describe(self, name: str) -> str:
        return f"{name}: a function of {'one real' if self.arity == 1 else f'{self.arity} reals'}"

    def symbolic(self, name: str, earlier: Mapping[str, Any]) -> tuple[Function, list[Statement]]:
        return Function(name, self.arity), []

    def values(self, name: str, given: Any) -> dict[str, Node]:
        return {name: function_tree(given, self.arity)}

    def drawn(self, draw: random.Random, earlier: Mapping[str, Any]) -> Callable[..., Term]:
        weights = [REALS.drawn(draw) for _ in range(self.arity + 1)]
        return lambda *arguments: sum((w * x for w, x in zip(weights[1:], arguments, strict=True)), as_term(weights[0]))


def integers(low: int | float = -math.inf, high: int | float = math.inf) -> Integers:
    """The integers from `low` to `high`, both included."""
    if any(end not in (-math.inf, math.inf) and end != int(end) for end in (low, high)) or low > high:
        raise InputError(f"there must be integers from {low} to {high}, and the ends must be whole")
    first, last = (end if math.isinf(end) else Fraction(end) for end in (low, high))
    return Integers(Interval(first, last, low == -math.inf, high == math.inf))


def vectors(entries: Interval = REALS, *, over: str | Sequence[str] = ALPHABET) -> Arrays:
    """Functions on a set of any size, or on several. `over` names earlier variables whose domain is SETS."""
    return Arrays((over,) if isinstance(over, str) else tuple(over), entries)


def functions(arity: int = 1) -> Functions:
    return Functions(arity)


INTEGERS = integers()
SETS = Sets()
