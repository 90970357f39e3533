"""A noisy channel by itself, with no prior: a distribution over the outputs for each input."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from verify.channels.labels import aligned_table, check_distinct, column_labels, frame_rows, is_labelled, labels_of
from verify.channels.problem import check_denominators, sequence
from verify.errors import InputError
from verify.exact.masses import without_rounding
from verify.exact.numbers import exact_text, quoted, rational, short_text
from verify.limits import MAX_CERTIFIED_CELLS, MAX_DENOMINATOR_BITS, MAX_EXACT_BITS


class NoisyChannel:
    """`rows` are exact, and each sums to 1. Floats may miss that by their rounding; nothing else is rescaled."""

    read_as: str | None = None  # how its table was read, if it came from one
    notes: tuple[str, ...] = ()

    def __init__(self, rows: Any, inputs: Iterable[object] | None = None, outputs: Iterable[object] | None = None):
        inputs, columns = inputs or labels_of(rows), column_labels(rows)
        rows = aligned_table(rows, None, columns, "the channel")
        rows = frame_rows(rows) if is_labelled(rows) and rows.ndim == 2 else rows
        listed = sequence(rows, "a channel is a list of rows, one for each input")
        cells = [sequence(row, f"row {x}: expected a list of probabilities") for x, row in enumerate(listed, 1)]
        if not cells or not len(cells[0]):
            raise InputError("a channel needs at least one input and one output")
        self.shape = len(cells), len(cells[0])
        if math.prod(self.shape) > MAX_CERTIFIED_CELLS:
            raise InputError(f"the channel has {math.prod(self.shape):,} cells; the limit is {MAX_CERTIFIED_CELLS:,}")
        self.inputs = _names(inputs, self.shape[0], "inputs", "x")
        self.outputs = _names(outputs or columns, self.shape[1], "outputs", "y")
        places = [f"row {x}" + f" ({quoted(name)})" * bool(inputs) for x, name in enumerate(self.inputs, 1)]
        self.rows = [self._masses(row, place) for row, place in zip(cells, places, strict=True)]
        for row in self.rows:
            check_denominators([row], min(MAX_DENOMINATOR_BITS, MAX_EXACT_BITS // math.prod(self.shape)), "a row")
        check_sums(self.rows, places)

    def to_json(self) -> dict[str, Any]:
        rows = [list(map(exact_text, row)) for row in self.rows]
        return {"inputs": list(self.inputs), "outputs": list(self.outputs), "rows": rows}

    def _masses(self, row: Any, place: str) -> tuple[Fraction, ...]:
        if len(row) != self.shape[1]:
            raise InputError(f"{place} has {len(row)} cells, but row 1 has {self.shape[1]}")
        cells = without_rounding(int(cell) if isinstance(cell, np.bool_) else cell for cell in row)
        masses = tuple(rational(cell, f"{place}, column {y}") for y, cell in enumerate(cells, 1))
        if (least := min(masses)) < 0:
            raise InputError(f"{place}, column {masses.index(least) + 1}: a probability cannot be negative")
        return masses


def check_sums(rows: list[Any], places: list[str]) -> None:
    for row, place in zip(rows, places, strict=True):
        if (total := sum(row)) != 1:
            hint = "; write fractions such as 1/3 in place of rounded decimals" * (abs(total - 1) < 0.02)
            if all(abs(math.fsum(column) - 1) < 1e-9 for column in zip(*rows, strict=True)):
                hint = "; the columns do, so transpose the table: each input needs a row"
            text = short_text(total)
            raise InputError(f"{place} sums to {text if len(text) < 12 else float(total)}, not 1{hint}")


def _names(given: Iterable[object] | None, count: int, what: str, letter: str) -> tuple[str, ...]:
    if given is None:
        return tuple(f"{letter}{index}" for index in range(1, count + 1))
    names = tuple(map(str, sequence(given, f"{what} must be a list of names")))
    if len(names) != count:
        raise InputError(f"there are {len(names)} names of {what}, but the channel has {count}")
    check_distinct(names, what)
    return names
