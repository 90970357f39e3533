"""Terms with sums, evaluated in floats at many points at once. They steer the search, and prove nothing.

The last axis of every array runs over the points. Each open index adds an axis in front.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from verify.kernel.syntax import ONE, Node, range_of
from verify.prover.core.search import Search

Array: TypeAlias = Any

MAX_LISTED_RANGE = 64
_ROUNDOFF = 4e-16
_TINY = 1e-300
_UNDERFLOW = -250
_ENTRIES_IN_A_STEP = 6000

# Each function, and its derivative from the argument and the value.
_FUNCTIONS: dict[str, tuple[Callable[..., Array], Callable[..., Array]]] = {
    "neg": (np.negative, lambda x, y: 1),
    "abs": (np.abs, lambda x, y: 1),
    "exp": (lambda x: np.where(x < _UNDERFLOW, np.nan, np.exp(x)), lambda x, y: y),
    "log": (np.log, lambda x, y: 1 / x),
    "sin": (np.sin, lambda x, y: 1),
    "cos": (np.cos, lambda x, y: 1),
    "atan": (np.arctan, lambda x, y: 1),
    "floor": (np.floor, lambda x, y: 0),
}


class Unsupported(Exception):
    """The formula holds something that cannot be evaluated in this way."""


class Estimate(NamedTuple):
    """A value, and about how much of it may be rounding. Where a term is undefined, the value is not finite."""

    value: Array
    error: Array


@dataclass
class _Scope:
    indices: tuple[Array, ...] = ()
    known: dict[Node, Estimate] = field(default_factory=dict)


@dataclass
class Batch:
    """Each of the `sizes` has as many kinds of outcome as `repeats` has rows, and each kind occurs so many times."""

    search: Search
    values: Mapping[str, Array]  # with an axis for each argument
    sizes: tuple[str, ...]
    repeats: Array
    _closed: _Scope = field(default_factory=_Scope, init=False)

    def moved(self, name: str, value: Array) -> Batch:
        return replace(self, values={**self.values, name: value})

    def chosen(self, points: Array) -> Batch:
        values = {name: value[..., points] for name, value in self.values.items()}
        return replace(self, values=values, repeats=self.repeats[:, points])

    def __len__(self) -> int:
        return int(self.repeats.shape[1])

    def estimate(self, node: Node) -> Estimate:
        with np.errstate(all="ignore"):
            return Estimate(*(np.broadcast_to(it, len(self)) for it in self._estimate(node, self._closed)))

    def truth(self, formula: Node) -> Array:
        """Sides that differ by rounding alone are taken to be equal, and "for all reals" is taken to hold."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._truth(formula, self._closed), len(self))

    def margin(self, formula: Node) -> Array:
        """From −1 to 1: by what share of its terms the formula holds. It is negative only beyond rounding."""
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._margin(formula, self._closed), len(self))

    def _truth(self, formula: Node, scope: _Scope) -> Array:
        match formula.op, formula.args:
            case "and" | "or", parts:
                join = np.logical_and if formula.op == "and" else np.logical_or
                return functools.reduce(join, (self._truth(it, scope) for it in parts), np.bool_(formula.op == "and"))
            case "implies", (premise, conclusion):
                return ~self._truth(premise, scope) | self._truth(conclusion, scope)
            case "forall", _:
                return self._throughout(formula, scope, self._truth)
            case "integer", (tested,):
                return self._estimate(tested, scope).value % 1 == 0
            case "le" | "lt" | "eq", _:
                gap, error = self._gap(formula, scope)
                return gap > error if formula.op == "lt" else (gap if formula.op == "le" else -abs(gap)) >= -error
        raise Unsupported

    def _margin(self, formula: Node, scope: _Scope) -> Array:
        match formula.op, formula.args:
            case "and" | "or", parts:
                join, start = (np.minimum, 1.0) if formula.op == "and" else (np.maximum, -1.0)
                return functools.reduce(join, (self._margin(it, scope) for it in parts), np.float64(start))
            case "implies", (premise, conclusion):
                return np.where(self._truth(premise, scope), self._margin(conclusion, scope), 1.0)
            case "forall", _:
                return self._throughout(formula, scope, self._margin)
            case "le" | "lt" | "eq", _:
                gap, error = self._gap(formula, scope)
                terms = [abs(self._estimate(it, scope).value) for side in formula.args for it in _terms(side)]
                scale = sum(terms) if len(terms) > 1 else error / _ROUNDOFF
                share = ((-abs(gap) if formula.op == "eq" else gap) + error + _TINY) / (scale + error + _TINY)
                return np.where(np.isfinite(share), share, 1.0)
        return np.where(self._truth(formula, scope), 1.0, -1.0)

    def _gap(self, comparison: Node, scope: _Scope) -> Estimate:
        left, right = (self._estimate(side, scope) for side in comparison.args)
        return Estimate(right.value - left.value, 4 * (left.error + right.error))

    def _throughout(self, formula: Node, scope: _Scope, judge: Callable[[Node, _Scope], Array]) -> Array:
        if (ends := range_of(formula)) is None:
            return np.True_
        inside, repeats = self._entered(*ends, scope)
        judged = judge(formula.args[0].args[1], inside)
        return judged.min(axis=0) if np.ndim(judged) == repeats.ndim else judged

    def _entered(self, low: Node, high: Node, scope: _Scope) -> tuple[_Scope, Array]:
        """The scope inside a range, and how often each of its indices counts."""
        if low is ONE and high.op == "var" and high.data in self.sizes:
            repeats = self.repeats
        elif low is ONE and high.op == "number" and 1 <= high.data <= MAX_LISTED_RANGE:
            repeats = np.ones((int(high.data.floor()), 1))
        else:
            raise Unsupported
        shape = (len(repeats), *[1] * len(scope.indices), -1)
        return _Scope((*scope.indices, np.arange(1, len(repeats) + 1).reshape(shape))), repeats.reshape(shape)

    def _estimate(self, node: Node, scope: _Scope) -> Estimate:
        scope = scope if node.loose else self._closed
        if node not in scope.known:
            value, error = self._worked_out(node, scope)
            self.search.spend(0.15 + np.size(value) / _ENTRIES_IN_A_STEP)
            scope.known[node] = Estimate(value, error + _ROUNDOFF * abs(value))
        return scope.known[node]

    def _worked_out(self, node: Node, scope: _Scope) -> tuple[Array, Array]:
        match node.op, node.args:
            case "number" | "pi", _:
                return np.float64(np.pi if node.op == "pi" else float(node.data)), 0
            case "bound", ():
                return scope.indices[-1 - node.data].astype(float), 0
            case "var", ():
                return self.repeats.sum(axis=0) if node.data in self.sizes else self._table(node), 0
            case "var", indices:
                table = self._table(node)
                places = (np.clip(np.nan_to_num(self._estimate(it, scope).value), 1, len(table)) for it in indices)
                return table[(*(place.astype(int) - 1 for place in places), np.arange(len(self)))], 0
            case "sum", (low, high, summand):
                inside, repeats = self._entered(low, high, scope)
                value, error = self._estimate(summand.args[0], inside)
                return (value * repeats).sum(axis=0), (error * repeats).sum(axis=0)
            case "if", (test, then, otherwise):
                passed, x, y = self._truth(test, scope), self._estimate(then, scope), self._estimate(otherwise, scope)
                return np.where(passed, x.value, y.value), np.where(passed, x.error, y.error)
        if any(arg.sort != "t" for arg in node.args):
            raise Unsupported
        return _operation(node.op, [self._estimate(arg, scope) for arg in node.args])

    def _table(self, node: Node) -> Array:
        if node.data not in self.values or self.values[node.data].ndim != len(node.args) + 1:
            raise Unsupported
        return self.values[node.data]


def _terms(node: Node) -> list[Node]:
    if node.op in ("add", "neg"):
        return [term for arg in node.args for term in _terms(arg)]
    return [] if node.op == "number" and node.data == 0 else [node]


def _operation(op: str, args: list[Estimate]) -> tuple[Array, Array]:
    match op, args:
        case "add", _:
            return sum(it.value for it in args), sum(it.error for it in args)
        case "mul", _:
            return functools.reduce(_product, args)
        case "div", [x, y]:
            return (quotient := x.value / y.value), (x.error + abs(quotient) * y.error) / abs(y.value)
        case "min" | "max", [x, y]:
            first = (x.value <= y.value) == (op == "min")
            return np.where(first, x.value, y.value), np.where(first, x.error, y.error)
        case "pow", [x, y]:
            power, size = x.value**y.value, abs(x.value)
            from_base = abs((size + x.error) ** y.value - abs(power))
            return power, from_base + abs(power * np.log(size + _TINY)) * y.error
        case _, [x] if op in _FUNCTIONS:
            value = _FUNCTIONS[op][0](x.value)
            return value, abs(_FUNCTIONS[op][1](x.value, value)) * x.error
    raise Unsupported


def _product(x: Estimate, y: Estimate) -> Estimate:
    return Estimate(x.value * y.value, abs(x.value) * y.error + (abs(y.value) + y.error) * x.error)
