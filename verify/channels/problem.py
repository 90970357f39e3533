"""A decision problem: a prior p(s) over stimuli, and a loss ℓ(s, a) for each stimulus and action."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import gmpy2
import numpy as np

from verify.caching import cached_property
from verify.channels.labels import (
    Names,
    aligned,
    aligned_table,
    check_distinct,
    column_labels,
    frame_rows,
    is_labelled,
    labels_of,
    row_labels,
)
from verify.errors import InputError
from verify.exact.numbers import Extended, exact_text, extended, quoted, rational, short_text
from verify.limits import MAX_DENOMINATOR_BITS, MAX_EXACT_BITS, MAX_MAGNITUDE, MAX_PROBLEM_CELLS

_SHOWN = 12


class Problem:
    """A prior over stimuli and a loss, with a row for each stimulus and a column for each action.

    Cells are numbers or strings such as "3/10"; a float is the decimal that it prints as. The prior holds weights,
    which are normalised, or is None for a uniform one. A loss of `inf` forbids its pair. The labels of a pandas
    frame name the stimuli and actions, and a labelled prior is aligned by label.

    With `maximize`, the table holds utilities, and `-inf` forbids a pair. The loss is then the table's negative.

    `prior` and `loss` are exact, and are made on first use. `prior_array` and `loss_array` are their float64 images.
    """

    read_as: str | None = None  # how its table was read, if it came from one

    def __init__(
        self,
        prior: Iterable[Any] | None,
        loss: Iterable[Iterable[Any]],
        stimuli: Iterable[object] | None = None,
        actions: Iterable[object] | None = None,
        *,
        maximize: bool = False,
    ) -> None:
        self.maximize = bool(maximize)
        prior, loss, stimuli, actions = _by_label(prior, loss, _names(stimuli, "stimuli"), _names(actions, "actions"))
        cells = _table(loss)
        self.shape: tuple[int, int] = (len(cells), len(cells[0]))
        if math.prod(self.shape) > MAX_PROBLEM_CELLS:
            raise InputError(f"the loss has {math.prod(self.shape):,} cells; the limit is {MAX_PROBLEM_CELLS:,}")
        self._stimuli = _counted(stimuli, self.shape[0], "stimuli", "rows")
        self._actions = _counted(actions, self.shape[1], "actions", "columns")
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

    @property
    def sign(self) -> int:
        """What turns a loss into a number of the table's kind."""
        return -1 if self.maximize else 1

    def minimizing(self) -> Problem:
        """The same problem, with its results stated as losses."""
        if not self.maximize:
            return self
        twin = copy.copy(self)
        twin.maximize = False
        return twin

    def to_json(self) -> dict[str, Any]:
        return {
            "stimuli": list(self.stimuli),
            "actions": list(self.actions),
            "prior": [exact_text(weight) for weight in self.prior],
            self._table_name: [[exact_text(self.sign * cell) for cell in row] for row in self.loss],
        }

    def __repr__(self) -> str:
        return f"Problem({self.shape[0]} stimuli × {self.shape[1]} actions)"

    def _repr_html_(self) -> str:
        from verify.exact.display import html_table

        rows = [
            [name, f"{weight:.6g}", *(f"{self.sign * cell + 0:.6g}" for cell in row[:_SHOWN])]
            for name, weight, row in zip(self.stimuli[:_SHOWN], self.prior_array, self.loss_array, strict=False)
        ]
        cut = f", the first {_SHOWN} of each shown" if max(self.shape) > _SHOWN else ""
        caption = f"{self._table_name.title()} of {self.shape[0]} stimuli × {self.shape[1]} actions{cut}"
        return html_table(["stimulus", "prior", *self.actions[:_SHOWN]], rows, caption)

    @property
    def _table_name(self) -> str:
        return "utility" if self.maximize else "loss"

    def _read_loss(self, cells: Any) -> tuple[Any, np.ndarray]:
        if not _is_numeric(cells):
            exact = [[self._loss_cell(cell, s, a) for a, cell in enumerate(row)] for s, row in enumerate(cells)]
            return exact, np.array(exact, dtype=float)
        kept, floats = _copies(cells)
        if self.maximize:
            np.subtract(0, floats, out=floats)
            kept = kept if kept is floats else -kept.astype(object)
        if not -MAX_MAGNITUDE <= floats.min() <= floats.max() <= MAX_MAGNITUDE:
            within = (floats >= -MAX_MAGNITUDE) & (floats <= MAX_MAGNITUDE) | (floats == np.inf)
            if not within.all():
                row, column = divmod(int(within.argmin()), self.shape[1])
                self._loss_cell(cells[row, column], row, column)
        return kept, floats

    def _loss_cell(self, cell: object, row: int, column: int) -> Extended:
        name, forbidden = self._table_name, self.sign * math.inf
        try:
            value = extended(int(cell) if isinstance(cell, np.bool_) else cell)
            if value == -forbidden:
                raise InputError(f"a {name} cannot be {value}")
            if isinstance(value, Fraction) and abs(value) > MAX_MAGNITUDE:
                limit = f"±{MAX_MAGNITUDE:g}"
                raise InputError(f"a finite {name} must lie within {limit}; write {forbidden} for a forbidden pair")
        except InputError as error:
            place = f"{_place('row', row, self._stimuli)}, {_place('column', column, self._actions)}"
            raise InputError(f"{name}, {place}: {error}") from None
        return -value if self.maximize else value

    def _read_prior(self, prior: Any) -> tuple[Any, np.ndarray]:
        """The weights as they are kept, and floats proportional to them."""
        weights = sequence(prior, "the prior must be a list of weights")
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


def sequence(items: Any, complaint: str) -> Any:
    if np.ma.is_masked(items):
        raise InputError(f"{complaint}, with none masked")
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
    if is_labelled(loss) and loss.ndim == 2 and len(set(loss.dtypes)) > 1:
        loss = _widened(loss)
    rows = sequence(loss, "the loss must be a list of rows, one for each stimulus")
    if not (_is_numeric(rows) and rows.ndim == 2):
        rows = [sequence(row, f"loss, row {s + 1}: expected a list of losses") for s, row in enumerate(rows)]
        for s, row in enumerate(rows):
            if len(row) != len(rows[0]):
                raise InputError(f"loss, row {s + 1}: it has {len(row)} cells, but row 1 has {len(rows[0])}")
    if not len(rows) or not len(rows[0]):
        raise InputError("the loss needs at least one stimulus and one action")
    return rows


def _widened(frame: Any) -> Any:
    """A frame of several types, as one float64 array where that changes no number."""
    columns = [column.to_numpy() for _, column in frame.items()]
    if all(it.dtype == float or (it.dtype.kind in "iu" and (abs(it.astype(float)) < 2**53).all()) for it in columns):
        return np.column_stack(columns)
    return frame_rows(frame)


def _is_numeric(cells: Any) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf"


def _copies(array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A private copy that keeps the exact values, and the nearest float64s."""
    if array.dtype.kind == "f" and array.dtype.itemsize < 8:
        # The float32 0.1 means 1/10, which widening it would not give.
        with np.printoptions(legacy=False):
            floats = np.array([row.astype(str).astype(float) for row in np.atleast_2d(array)]).reshape(array.shape)
    else:
        floats = np.array(array, dtype=float, order="C")
    return (floats if array.dtype.kind in "bf" and array.dtype.itemsize <= 8 else array.copy()), floats


def _printed_value(cell: float) -> Extended:
    """As `extended`, but several times quicker."""
    return cell if cell == math.inf else Fraction(Decimal(repr(cell)))


def _by_label(prior: Any, loss: Any, stimuli: Names, actions: Names) -> tuple[Any, Any, Names, Names]:
    """The prior and the table in one order, with the names of its rows and columns."""
    rows = _order(stimuli, labels_of(loss)) if stimuli else row_labels(loss, prior)
    columns = _order(actions, column_labels(loss))
    prior, loss = aligned(prior, rows, "the prior", "stimuli"), aligned_table(loss, rows, columns, "the loss")
    return prior, loss, rows if stimuli is None else stimuli, columns if actions is None else actions


def _order(names: Names, labels: Names) -> Names:
    """Names that share nothing with a table's labels rename them. Otherwise the table is put in their order."""
    return labels if names is None or (labels and set(labels).isdisjoint(names)) else names


def _names(given: Iterable[object] | None, what: str) -> Names:
    return None if given is None else tuple(map(str, sequence(given, f"{what} must be a list of names")))


def _counted(names: Names, count: int, what: str, lines: str) -> Names:
    if names is not None:
        if len(names) != count:
            raise InputError(f"there are {len(names)} names of {what}, but the loss has {count} {lines}")
        check_distinct(names, what)
    return names


def _place(line: str, index: int, names: Sequence[str] | None) -> str:
    return f"{line} {index + 1}" + (f" ({quoted(names[index])})" if names else "")
