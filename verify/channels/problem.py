"""A decision problem: a prior p(s) over stimuli, and a loss ℓ(s, a) for each stimulus and action."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import gmpy2
import numpy as np

from verify.errors import InputError
from verify.exact.numbers import Extended, exact_text, extended, quoted, rational, short_text
from verify.limits import MAX_DENOMINATOR_BITS, MAX_EXACT_BITS, MAX_MAGNITUDE, MAX_PROBLEM_CELLS

_SHOWN = 12


class Problem:
    """A prior over stimuli and a loss, with a row for each stimulus and a column for each action.

    Cells are numbers or strings such as "3/10"; a float is the decimal that it prints as. The prior holds weights,
    which are normalised, or is None for a uniform one. A loss of `inf` forbids its pair.

    `prior` and `loss` are exact, and are made on first use. `prior_array` and `loss_array` are their float64 images.
    """

    read_as: str | None = None  # how its table was read, if it came from one

    def __init__(
        self,
        prior: Iterable[Any] | None,
        loss: Iterable[Iterable[Any]],
        stimuli: Iterable[object] | None = None,
        actions: Iterable[object] | None = None,
    ) -> None:
        cells = _table(loss)
        self.shape: tuple[int, int] = (len(cells), len(cells[0]))
        if math.prod(self.shape) > MAX_PROBLEM_CELLS:
            raise InputError(f"the loss has {math.prod(self.shape):,} cells; the limit is {MAX_PROBLEM_CELLS:,}")
        self._stimuli = _names(stimuli, self.shape[0], "stimuli", "rows")
        self._actions = _names(actions, self.shape[1], "actions", "columns")
        self._cells, self.loss_array = self._read_loss(cells)
        self._uniform = prior is None
        self._weights, weights = self._read_prior(np.ones(self.shape[0]) if prior is None else prior)
        self.prior_array: np.ndarray = weights / weights.sum()
        self.loss_array.flags.writeable = self.prior_array.flags.writeable = False

    @cached_property
    def stimuli(self) -> tuple[str, ...]:
        return self._stimuli or tuple(f"s{row + 1}" for row in range(self.shape[0]))

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return self._actions or tuple(f"a{column + 1}" for column in range(self.shape[1]))

    @cached_property
    def prior(self) -> tuple[Fraction, ...]:
        weights = [rational(weight) for weight in self._weights]
        total = sum(weights)
        return tuple(weight / total for weight in weights)

    @cached_property
    def loss(self) -> tuple[tuple[Extended, ...], ...]:
        if isinstance(self._cells, np.ndarray) and self._cells.dtype == float:
            return tuple(tuple(map(_printed_value, row)) for row in self._cells.tolist())
        return tuple(tuple(map(extended, row)) for row in self._cells)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was done to the input."""
        if self._uniform:
            return ()
        # A long array of floats that was divided by its sum misses 1 by rounding alone, which is not worth a note.
        total = self._weights.sum() if isinstance(self._weights, np.ndarray) else sum(self._weights)
        if total == 1 or (isinstance(self._weights, np.ndarray) and abs(total - 1) < 1e-12):
            return ()
        exact = short_text(rational(total))
        return (f"the prior's weights sum to {exact if len(exact) < 20 else float(total)}, and were normalised",)

    def to_json(self) -> dict[str, Any]:
        return {
            "stimuli": list(self.stimuli),
            "actions": list(self.actions),
            "prior": [exact_text(weight) for weight in self.prior],
            "loss": [[exact_text(cell) for cell in row] for row in self.loss],
        }

    def __repr__(self) -> str:
        return f"Problem({self.shape[0]} stimuli × {self.shape[1]} actions)"

    def _repr_html_(self) -> str:
        from verify.exact.display import html_table

        rows = [
            [name, f"{weight:.6g}", *(f"{cell:.6g}" for cell in row[:_SHOWN])]
            for name, weight, row in zip(self.stimuli[:_SHOWN], self.prior_array, self.loss_array, strict=False)
        ]
        cut = f", the first {_SHOWN} of each shown" if max(self.shape) > _SHOWN else ""
        caption = f"Loss of {self.shape[0]} stimuli × {self.shape[1]} actions{cut}"
        return html_table(["stimulus", "prior", *self.actions[:_SHOWN]], rows, caption)

    def _read_loss(self, cells: Any) -> tuple[Any, np.ndarray]:
        if _is_numeric(cells):
            kept, floats = _copies(cells)
            wrong = ~(np.abs(floats) <= MAX_MAGNITUDE) & (floats != np.inf)
            if wrong.any():
                row, column = np.argwhere(wrong)[0]
                self._loss_cell(cells[row, column], row, column)
            return kept, floats
        exact = [[self._loss_cell(cell, s, a) for a, cell in enumerate(row)] for s, row in enumerate(cells)]
        return exact, np.array(exact, dtype=float)

    def _loss_cell(self, cell: object, row: int, column: int) -> Extended:
        try:
            value = extended(int(cell) if isinstance(cell, np.bool_) else cell)
            if value == -math.inf:
                raise InputError("a loss cannot be -inf")
            if isinstance(value, Fraction) and abs(value) > MAX_MAGNITUDE:
                raise InputError(f"a finite loss must lie within ±{MAX_MAGNITUDE:g}; write inf for a forbidden pair")
        except InputError as error:
            place = f"{_place('row', row, self._stimuli)}, {_place('column', column, self._actions)}"
            raise InputError(f"loss, {place}: {error}") from None
        return value

    def _read_prior(self, prior: Any) -> tuple[Any, np.ndarray]:
        """The weights as they are kept, and floats proportional to them."""
        weights = _sequence(prior, "the prior must be a list of weights")
        if len(weights) != self.shape[0]:
            raise InputError(f"the prior has {len(weights)} weights, but the loss has {self.shape[0]} rows")
        if _is_numeric(weights) and weights.ndim == 1:
            weights, floats = _copies(weights)
            for row in np.flatnonzero(~((floats >= 0) & (floats < np.inf))):
                self._weight(weights[row], int(row))
            if floats.any():
                return weights, floats / floats.max()
        else:
            weights = [self._weight(weight, row) for row, weight in enumerate(weights)]
            check_denominators([weights], min(MAX_DENOMINATOR_BITS, MAX_EXACT_BITS // len(weights)), "the prior")
            if largest := max(weights):
                return weights, np.array([weight / largest for weight in weights], dtype=float)
        raise InputError("the prior's weights are all zero")

    def _weight(self, cell: object, row: int) -> Fraction:
        place = f"prior, {_place('row', row, self._stimuli)}"
        weight = rational(cell, place)
        if weight < 0:
            raise InputError(f"{place}: a weight cannot be negative")
        return weight


def check_denominators(rows: Iterable[Iterable[Extended]], bits: int, what: str) -> None:
    common = gmpy2.mpz(1)
    for denominator in {cell.denominator for row in rows for cell in row if isinstance(cell, Fraction)}:
        common = gmpy2.lcm(common, denominator)
        if common.bit_length() > bits:
            raise InputError(f"the common denominator of {what} is past the limit of {bits:,} bits; use decimals")


def _sequence(items: Any, complaint: str) -> Any:
    if hasattr(items, "__array__"):
        if (array := np.asarray(items)).ndim:
            return array
    elif isinstance(items, Iterable) and not isinstance(items, (str, bytes, Mapping, set)):
        return list(items)
    raise InputError(complaint)


def _table(loss: Any) -> Any:
    """A numeric array, or rows of equal length."""
    if np.ma.is_masked(loss):
        raise InputError("the loss has masked cells; fill them, with inf for a forbidden pair")
    rows = _sequence(loss, "the loss must be a list of rows, one for each stimulus")
    if not (_is_numeric(rows) and rows.ndim == 2):
        rows = [_sequence(row, f"loss, row {s + 1}: expected a list of losses") for s, row in enumerate(rows)]
        for s, row in enumerate(rows):
            if len(row) != len(rows[0]):
                raise InputError(f"loss, row {s + 1}: it has {len(row)} cells, but row 1 has {len(rows[0])}")
    if not len(rows) or not len(rows[0]):
        raise InputError("the loss needs at least one stimulus and one action")
    return rows


def _is_numeric(cells: Any) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf"


def _copies(array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A private copy that keeps the exact values, and the nearest float64s."""
    if array.dtype.kind == "f" and array.dtype.itemsize < 8:
        # The float32 0.1 means 1/10, which widening it would not give.
        floats = np.array([row.astype(str).astype(float) for row in np.atleast_2d(array)]).reshape(array.shape)
    else:
        floats = np.array(array, dtype=float, order="C")
    return (floats if array.dtype.kind in "bf" and array.dtype.itemsize <= 8 else array.copy()), floats


def _printed_value(cell: float) -> Extended:
    """As `extended`, but several times quicker."""
    return cell if cell == math.inf else Fraction(Decimal(repr(cell)))


def _names(given: Iterable[object] | None, count: int, what: str, lines: str) -> tuple[str, ...] | None:
    if given is None:
        return None
    names = tuple(map(str, _sequence(given, f"{what} must be a list of names")))
    if len(names) != count:
        raise InputError(f"there are {len(names)} names of {what}, but the loss has {count} {lines}")
    name, uses = Counter(names).most_common(1)[0]
    if uses > 1:
        raise InputError(f"two {what} are named {quoted(name)}")
    return names


def _place(line: str, index: int, names: Sequence[str] | None) -> str:
    return f"{line} {index + 1}" + (f" ({quoted(names[index])})" if names else "")
