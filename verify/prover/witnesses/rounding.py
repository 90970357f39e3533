"""From a point in floats to an exact one nearby, which meets the totals and the equations exactly."""

import functools
import itertools
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from flint import fmpq

from verify.kernel import evaluation
from verify.kernel.syntax import Node, function, le, make, number, substituted, var
from verify.prover.core.batches import Array, Batch
from verify.prover.core.spaces import Repair, Space, Unknown, sides

Rounding: TypeAlias = Callable[[float], Fraction]

_REPEAT_DIGITS = 12


def _to_fraction(denominator: int, value: float) -> Fraction:
    return Fraction(value).limit_denominator(denominator)


def _to_digits(digits: int, value: float) -> Fraction:
    return Fraction(f"{value:.{digits - 1}e}")


# Each from the plainest on.
FRACTIONS: list[Rounding] = [functools.partial(_to_fraction, it) for it in (2, 4, 6, 10)]
DIGITS: list[Rounding] = [functools.partial(_to_digits, it) for it in (1, 2, 3, 5, 8, 12, 16)]


def exact_point(space: Space, batch: Batch, point: int, rounding: Rounding) -> dict[str, Node] | None:
    if not all(np.isfinite(value[..., point]).all() for value in batch.values.values()):
        return None
    repeats = [int(_to_digits(_REPEAT_DIGITS, it)) for it in batch.repeats[:, point]]
    tables = {
        name: _rounded(unknown, batch.values[name][..., point], repeats, rounding)
        for name, unknown in space.unknowns.items()
    }

    def values(tables: dict[str, Array]) -> dict[str, Node]:
        found = {name: _function(it, _counts(space.unknowns[name], repeats)) for name, it in tables.items()}
        return found | dict.fromkeys(space.sizes, number(sum(repeats)))

    def at(node: Node, tables: dict[str, Array]) -> Node:
        given = values(tables)
        return _folded(substituted(node, {symbol: given[symbol[0]] for symbol in node.free}))

    for repair in space.repairs:
        (left, right), table = sides(repair), tables[repair.name]
        if repair.move == "scale":
            amount = at(right / left, tables) ** fmpq(1, repair.degree)
        else:
            here = at(right - left, tables)
            amount = here / (here - at(right - left, tables | {repair.name: _moved(table, repair, number(1))}))
        tables[repair.name] = _moved(table, repair, _folded(amount))
    return values(tables)


def _counts(unknown: Unknown, repeats: list[int]) -> list[int]:
    return [1] * unknown.length if unknown.length else repeats


def _rounded(unknown: Unknown, floats: Array, repeats: list[int], rounding: Rounding) -> Array:
    table = np.empty(floats.shape, dtype=object)
    for place in np.ndindex(floats.shape):
        table[place] = Fraction(floats[place]) if unknown.whole else rounding(floats[place])
    if unknown.total is not None:
        counts = _counts(unknown, repeats)
        for row in table.reshape(-1, len(counts)):  # its heaviest kind of outcome takes up what rounding left over
            masses = [entry * count for entry, count in zip(row, counts, strict=True)]
            heaviest = masses.index(max(masses))
            row[heaviest] += (Fraction(str(unknown.total.data)) - sum(masses)) / counts[heaviest]
    for place in np.ndindex(floats.shape):
        table[place] = number(table[place])
    return table


def _moved(table: Array, repair: Repair, amount: Node) -> Array:
    table = table.copy()
    for place in np.ndindex(table.shape):
        if repair.move != "first" or not any(place[:1]):
            table[place] = _folded(table[place] * amount if repair.move == "scale" else table[place] + amount)
    return table


def _folded(closed: Node) -> Node:
    try:
        value = evaluation.Evaluator({}).value(closed)
    except evaluation.Unknown:
        return closed
    return number(value) if isinstance(value, fmpq) else closed


def _function(table: Array, counts: Sequence[int]) -> Node:
    """Along each axis, a balanced tree of `if`s with a leaf for each kind of outcome."""
    indices, ends = [var(f"#index{axis}") for axis in range(table.ndim)], list(itertools.accumulate(counts))

    def chosen(place: tuple[int, ...], low: int, high: int) -> Node:
        if len(place) == table.ndim:
            return table[place]
        if low == high:
            return chosen((*place, low), 0, len(ends) - 1)
        middle = (low + high) // 2
        halves = chosen(place, low, middle), chosen(place, middle + 1, high)
        return halves[0] if halves[0] is halves[1] else make("if", le(indices[len(place)], ends[middle]), *halves)

    result = chosen((), 0, len(ends) - 1)
    for index in reversed(indices):
        result = function(index, result)
    return result
