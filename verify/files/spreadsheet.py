"""The one reader of tables, which takes them as spreadsheets and people save them."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError
from verify.exact.numbers import Extended, quoted
from verify.files.cells import cell_number, decimal_marks, is_error_value, looks_numeric
from verify.files.headings import STIMULUS, is_one_of
from verify.files.layout import (
    MAX_CELLS,
    MAX_ROWS,
    TOP_ROWS,
    Row,
    filled_rows,
    find_delimiter,
    find_header,
    heading_key,
    listed,
    without_unit,
)
from verify.files.text import read_text

WORKBOOKS = (".xlsx", ".xlsm", ".ods")


@dataclass(frozen=True)
class Spreadsheet:
    """A header and the rows below it, as text without padding. Rows and columns are indexed from 0.

    A column with no heading, such as the index that pandas writes, has the heading "".
    """

    source: str
    headings: list[str]
    rows: list[list[str]]
    row_numbers: list[int]
    column_numbers: list[int]
    delimiter: str
    sheet_name: str | None = None  # in a workbook
    notes: tuple[str, ...] = ()
    _estimates: dict[int, NDArray[np.float64]] = field(default_factory=dict, init=False, repr=False, compare=False)
    _plain: dict[int, NDArray[np.float64] | None] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __str__(self) -> str:
        rows = f"{len(self.rows):,} row{'s' * (len(self.rows) != 1)}"
        return f"{rows} of the sheet {quoted(self.sheet_name)}" if self.sheet_name else rows

    def keeping(self, rows: Sequence[int]) -> "Spreadsheet":
        return replace(self, rows=[self.rows[row] for row in rows], row_numbers=[self.row_numbers[row] for row in rows])

    def without_rows(self, numbers: Collection[int]) -> "Spreadsheet":
        """The table less the rows that a spreadsheet shows with these numbers."""
        if absent := set(numbers).difference(self.row_numbers):
            raise InputError(f"{self.source} has no row {min(absent)} below its header")
        if len(set(numbers)) == len(self.rows):
            raise InputError(f"{self.source}: every row is left out")
        return self.keeping([row for row, number in enumerate(self.row_numbers) if number not in numbers])

    def find(self, *names: str, among: Iterable[int] | None = None) -> int | None:
        """The column with one of these names, in any case and spacing, and with or without a unit in brackets."""
        keys = {heading_key(name) for name in names}
        columns = range(len(self.headings)) if among is None else list(among)
        exact = [column for column in columns if heading_key(self.headings[column]) in keys]
        found = exact or [column for column in columns if without_unit(self.headings[column]) in keys]
        if len(found) > 1:
            first, second = (quoted(self.headings[column]) for column in found[:2])
            raise InputError(f"{self.source}: the columns {first} and {second} could both be {quoted(names[0])}")
        return found[0] if found else None

    def column(self, *names: str) -> int:
        """As `find`, for a column that must be there."""
        if (found := self.find(*names)) is None:
            raise InputError(f"{self.source} has no column {quoted(names[0])}; its columns are {listed(self.headings)}")
        return found

    def title(self, column: int) -> str:
        return quoted(self.headings[column]) if self.headings[column] else f"column {self.column_numbers[column]}"

    def place(self, row: int, column: int) -> str:
        """A cell as a message names it, with the row number that a spreadsheet shows."""
        number, title = self.row_numbers[row], self.title(column).removeprefix("column ")
        cell = f"cell {_letters(self.column_numbers[column])}{number}" if self.sheet_name else f"row {number}"
        return f"{self.source}, {cell}, column {title}"

    def texts(self, column: int) -> list[str]:
        return [cells[column] for cells in self.rows]

    def labels(self, column: int) -> list[str]:
        """As `texts`, but a formula that failed is refused."""
        texts = self.texts(column)
        if failed := next(filter(is_error_value, dict.fromkeys(texts)), None):
            self.number(texts.index(failed), column)
        return texts

    def numeric_share(self, column: int) -> float:
        """The share of the column's filled cells that look like numbers: 0 for labels, and 1 for clean data."""
        if self._finite_floats(column) is not None:
            return 1.0
        filled = list(filter(None, self.texts(column)))
        return sum(map(looks_numeric, filled)) / max(1, len(filled))

    def number(self, row: int, column: int) -> Extended:
        """The exact value of a cell, which may be infinite."""
        try:
            return cell_number(self.rows[row][column], self.delimiter, lambda: self._decimal_marks)
        except InputError as error:
            raise InputError(f"{self.place(row, column)}: {error}") from None

    def numbers(self, column: int) -> list[Extended]:
        known: dict[str, Extended] = {}
        texts = self.texts(column)
        for row, text in enumerate(texts):
            if text not in known:
                known[text] = self.number(row, column)
        return [known[text] for text in texts]

    def floats(self, column: int) -> NDArray[np.float64]:
        """The column as finite floats: the values of `numbers`, rounded, and read many times faster."""
        if (values := self._finite_floats(column)) is not None:
            return values.copy()
        exact = self.numbers(column)
        for row, value in enumerate(exact):
            if not -1e308 <= value <= 1e308:
                raise InputError(
                    f"{self.place(row, column)}: {quoted(self.rows[row][column])} must be finite, and below 1e308"
                )
        return np.array(exact, dtype=float)

    def estimate(self, column: int) -> NDArray[np.float64]:
        """The column as floats, with nan for each cell that is not a number."""
        if column not in self._estimates:
            if (values := self._plain_floats(column)) is None:
                texts = self.texts(column)
                rows = {text: row for row, text in enumerate(texts)}
                known = {text: self._float_or_nan(row, column) for text, row in rows.items()}
                values = np.array([known[text] for text in texts])
            self._estimates[column] = values
        return self._estimates[column]

    def estimates(self, columns: Sequence[int]) -> NDArray[np.float64]:
        return np.column_stack([self.estimate(column) for column in columns])

    def _float_or_nan(self, row: int, column: int) -> float:
        with suppress(InputError, OverflowError):
            if looks_numeric(self.rows[row][column]):
                return float(self.number(row, column))
        return np.nan

    def _finite_floats(self, column: int) -> NDArray[np.float64] | None:
        values = self._plain_floats(column)
        return values if values is not None and np.isfinite(values).all() else None

    def _plain_floats(self, column: int) -> NDArray[np.float64] | None:
        """The column by Python's quick `float`, if that reads every cell as `number` would."""
        if column not in self._plain:
            self._plain[column] = self._by_python(column)
        return self._plain[column]

    def _by_python(self, column: int) -> NDArray[np.float64] | None:
        texts = self.texts(column)
        joined = " ".join(texts)
        mark = "." if self.delimiter == "," else "," if "," in joined else "."
        if not _only_python_reads(joined) and (self.delimiter == "," or self._only_mark(mark, joined)):
            with suppress(ValueError):
                pointed = texts if mark == "." else (text.replace(mark, ".") for text in texts)
                return np.fromiter(map(float, pointed), float, len(texts))
        return None

    def _only_mark(self, mark: str, text: str) -> bool:
        return not ("." in text or "," in text) or self._decimal_marks == {mark}

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return decimal_marks(self.rows)


def read_spreadsheet(path: Path, expected: Collection[str] = (), sheet: str | None = None) -> Spreadsheet:
    """Read a table with a header, from text or from a sheet of a workbook.

    `expected` holds names that the header may have, which help to find it.
    """
    if not is_workbook(path, sheet):
        return parse_spreadsheet(read_text(path), str(path), expected)
    from verify.files.workbooks import read_sheet

    name, rows, others = read_sheet(path, sheet)
    # Numbers typed as text may have either decimal mark, as they may between tabs.
    table = _table(rows, f"{path}, sheet {quoted(name)}", expected, "\t", name)
    note = f"the sheet {quoted(name)} was read, and not {listed(others)}; --sheet chooses another"
    return replace(table, notes=(note, *table.notes)) if others else table


def is_workbook(path: Path, sheet: str | None) -> bool:
    if path.suffix.lower() in WORKBOOKS:
        return True
    if path.suffix.lower() in (".xls", ".xlsb", ".numbers"):
        raise InputError(f'{path}: save it as .xlsx, .ods or "CSV UTF-8"')
    if sheet is not None:
        raise InputError(f"{path} has no sheets; --sheet is for .xlsx and .ods")
    return False


def parse_spreadsheet(text: str, source: str, expected: Collection[str] = ()) -> Spreadsheet:
    rows, delimiter = text_rows(text, source)
    return _table(rows, source, expected, delimiter)


def text_rows(text: str, source: str) -> tuple[list[Row], str]:
    """The filled rows, and their delimiter."""
    if "\0" in text:
        raise InputError(f'{source} is not plain text; in a spreadsheet, save it as "CSV UTF-8"')
    delimiter = find_delimiter(text)
    lines = max(text.count("\n"), text.count("\r"))
    _check_size(text.count(delimiter) + lines, source)
    if lines > MAX_ROWS:
        raise InputError(f"{source} has more than the limit of {MAX_ROWS:,} rows")
    try:
        return list(filled_rows(text, delimiter)), delimiter
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _table(
    rows: list[Row], source: str, expected: Collection[str], delimiter: str, sheet_name: str | None = None
) -> Spreadsheet:
    try:
        start = find_header(rows[:TOP_ROWS], expected) if rows else 0
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    if len(rows) < start + 2:
        raise InputError(f"{source} has no rows below its header" if rows else f"{source} is empty")
    header, *body = rows[start:]
    _check_size(len(header.cells) * len(body), source)
    notes = []
    if sheet_name is None and _has_row_names(header.cells, body, delimiter):
        header.cells.insert(0, "")
        notes.append("the header is one cell short, as R writes it, so the first column names the rows")
    _pad(header, body, source, delimiter if sheet_name is None else None)
    table = [row.cells for row in (header, *body)]
    used = [column for column in range(len(header.cells)) if any(cells[column] for cells in table)]
    headings, *cells = table if len(used) == len(header.cells) else [[row[it] for it in used] for row in table]
    numbers = [row.number for row in body], [column + 1 for column in used]
    return Spreadsheet(source, headings, cells, *numbers, delimiter, sheet_name, tuple(notes))


def _has_row_names(headings: list[str], body: list[Row], delimiter: str) -> bool:
    """Whether every row starts with a name of its own that has no heading, and is not too long for another cause."""
    if not headings[0] or any(len(row.cells) != len(headings) + 1 for row in body):
        return False
    names, *columns = zip(*(row.cells for row in body), strict=True)
    if len(set(names)) < len(names):
        return False
    if delimiter == "," and _has_split_decimals([names, *columns]):
        return False
    if any(map(looks_numeric, names)):
        counted = names == tuple(str(row + 1) for row in range(len(names)))
        return counted or (all(map(str.isdigit, names)) and delimiter == " ")
    return not (is_one_of(headings[0], STIMULUS) and all(map(looks_numeric, columns[0])))


def _has_split_decimals(columns: list[tuple[str, ...]]) -> bool:
    """Whether a comma may have cut numbers such as 0,3 in two."""
    if any("." in cell and looks_numeric(cell) for column in columns for cell in column):
        return False
    return any(set(units) == {"0"} and all(map(str.isdigit, decimals)) for units, decimals in pairwise(columns))


def _letters(number: int) -> str:
    """A column as a spreadsheet names it: A for 1, and AA for 27."""
    before, last = divmod(number - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)


def _only_python_reads(text: str) -> bool:
    """Whether `float` might accept what `number` refuses."""
    return not text.isascii() or "_" in text or re.search(r"e[+-]?\d{4}", text.lower()) is not None


def _check_size(cells: int, source: str) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"{source} has more than the limit of {MAX_CELLS:,} cells")


def _pad(header: Row, body: list[Row], source: str, delimiter: str | None) -> None:
    width = len(header.cells)
    for number, cells in body:
        if len(cells) > width:
            if delimiter is None:
                raise InputError(f"{source}, cell {_letters(len(cells))}{number}: its column has no heading")
            hint = "; a decimal comma needs quotes, or semicolons between the cells" * (delimiter == ",")
            raise InputError(f"{source}, row {number}: {len(cells)} cells, but the header has {width}{hint}")
        cells += [""] * (width - len(cells))
