"""Witnesses and examples: building the functions in a point, and showing a point as JSON."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from flint import fmpq

from verify.kernel.evaluation import Evaluator, Unknown
from verify.kernel.syntax import Node, Operand, applied, function, le, make, number, term, var
from verify.kernel.verdict import Point
from verify.notation.definitions import LAW, OUTCOMES, SIZE, symbol_name
from verify.notation.literals import exact_text
from verify.notation.printing import text
from verify.notation.shapes import fraction

MAX_SHOWN_ENTRIES = 100_000

_LAW = symbol_name(LAW) or ""
_INDEX = var("#index")


def vector_of(values: Sequence[Operand]) -> Node:
    """The function with these values at 1, 2, …: a balanced tree of `if`s, with one leaf for each run of equals."""
    runs, end = [], 0
    for value, run in itertools.groupby(map(term, values)):
        end += sum(1 for _ in run)
        runs.append((end, value))
    return vector_of_runs(runs)


def vector_of_runs(runs: Sequence[tuple[int, Node]]) -> Node:
    """The same, from the last index of each run and its value."""

    def chosen(low: int, high: int) -> Node:
        middle = (low + high) // 2
        if low == high:
            return runs[low][1]
        return make("if", le(_INDEX, runs[middle][0]), chosen(low, middle), chosen(middle + 1, high))

    return function(_INDEX, chosen(0, len(runs) - 1))


def point_of_law(outcomes: Sequence[tuple[Mapping[str, Operand], Operand]]) -> Point:
    """The point for random variables, from each outcome's values and its probability. Impossible ones are dropped."""
    possible = [(values, term(mass)) for values, mass in outcomes if term(mass) is not number(0)]
    variables = ((name, vector_of([values[name] for values, _ in possible])) for name in possible[0][0])
    return (OUTCOMES.data, number(len(possible))), (_LAW, vector_of([mass for _, mass in possible])), *variables


def shown_point(point: Point, vectors: Sequence[str], random_variables: Sequence[str]) -> dict[str, Any]:
    """Exact numbers as text, vectors as lists, other functions as formulas, and random variables under `law`."""
    values = dict(point)
    shown: dict[str, Any] = {}
    for name, value in values.items():
        if name in vectors and SIZE.data in values:
            shown[name] = _entries(value, values[SIZE.data])
        elif "#" not in name and name not in random_variables:
            shown[name] = shown_value(value)
    if _LAW in values and OUTCOMES.data in values:
        columns = {name: values[name] for name in random_variables if name in values} | {"probability": values[_LAW]}
        rows = zip(*(_entries(column, values[OUTCOMES.data]) for column in columns.values()), strict=True)
        shown["law"] = [dict(zip(columns, row, strict=True)) for row in rows]
    return shown


def _entries(vector: Node, size: Node) -> list[str]:
    count = int(fraction(size))
    entries = _entries_between(vector.args[0], 1, min(count, MAX_SHOWN_ENTRIES))
    return entries + [f"… {count - len(entries)} more"] * (count > len(entries))


def _entries_between(body: Node, first: int, last: int) -> list[str]:
    """A run of equal entries is written out once."""
    if first > last:
        return []
    if not body.loose:
        return [shown_value(body)] * (last + 1 - first)
    if body.op == "if" and (test := body.args[0]).op == "le" and [it.op for it in test.args] == ["bound", "number"]:
        cut = int(test.args[1].data.floor())
        early = _entries_between(body.args[1], first, min(cut, last))
        return early + _entries_between(body.args[2], max(cut + 1, first), last)
    return [_entry(Node("lambda", (body,)), index) for index in range(first, last + 1)]


def _entry(vector: Node, index: int) -> str:
    evaluator, body = Evaluator({}), vector.args[0]
    while body.op == "if" and (passed := evaluator.truth(body.args[0], (fmpq(index),))) is not None:
        body = body.args[1 if passed else 2]
    return shown_value(applied(Node("lambda", (body,)), index))


def shown_value(value: Node) -> str:
    try:
        exact = Evaluator({}).value(value) if value.sort == "t" else None
    except Unknown:
        exact = None
    return exact_text(fraction(number(exact))) if isinstance(exact, fmpq) else text(value, typed=True)
