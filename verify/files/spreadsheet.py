"""The one reader of tables, which takes them as spreadsheets and people save them, and the one CSV writer."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError
from verify.exact.numbers import Extended, quoted
from verify.files.cells import cell_number, decimal_marks, looks_numeric
from verify.files.layout import TOP_ROWS, Row, filled_rows, find_delimiter, find_header, heading_key, without_unit
from verify.files.text import read_text
from verify.files.writing import write_whole

MAX_CELLS = 5_000_000
MAX_ROWS = 2_000_000
_LISTED_HEADINGS = 12


@dataclass(frozen=True)
class Spreadsheet:
    """A header and the rows below it, as text without padding. Rows and columns are indexed from 0.

    A column with no heading, such as the index that pandas writes, has the heading "".
    """

    source: str
    headings: list[str]
    rows: list[list[str]]
    row_numbers: list[int]
    delimiter: str

    def find(self, *names: str) -> int | None:
        """The column with one of these names, in any case and spacing, and with or without a unit in brackets."""
        keys = {heading_key(name) for name in names}
        exact = [column for column, heading in enumerate(self.headings) if heading_key(heading) in keys]
        found = exact or [column for column, heading in enumerate(self.headings) if without_unit(heading) in keys]
        if len(found) > 1:
            first, second = (quoted(self.headings[column]) for column in found[:2])
            raise InputError(f"{self.source}: the columns {first} and {second} could both be {quoted(names[0])}")
        return found[0] if found else None

    def column(self, *names: str) -> int:
        """As `find`, for a column that must be there."""
        if (found := self.find(*names)) is None:
            listed = ", ".join(map(quoted, self.headings[:_LISTED_HEADINGS]))
            more = ", …" * (len(self.headings) > _LISTED_HEADINGS)
            raise InputError(f"{self.source} has no column {quoted(names[0])}; its columns are {listed}{more}")
        return found

    def place(self, row: int, column: int) -> str:
        """A cell as a message names it, with the row number that a spreadsheet shows."""
        heading = quoted(self.headings[column]) if self.headings[column] else column + 1
        return f"{self.source}, row {self.row_numbers[row]}, column {heading}"

    def texts(self, column: int) -> list[str]:
        return [cells[column] for cells in self.rows]

    def numeric_share(self, column: int) -> float:
        """The share of the column's filled cells that look like numbers: 0 for labels, and 1 for clean data."""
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
        texts = self.texts(column)
        joined = " ".join(texts)
        mark = "." if self.delimiter == "," else "," if "," in joined else "."
        if not _only_python_reads(joined) and (self.delimiter == "," or self._only_mark(mark, joined)):
            with suppress(ValueError):
                values = np.array([float(text.replace(mark, ".")) for text in texts])
                if np.isfinite(values).all():
                    return values
        exact = self.numbers(column)
        for row, value in enumerate(exact):
            if not -1e308 <= value <= 1e308:
                raise InputError(f"{self.place(row, column)}: {quoted(texts[row])} must be finite, and below 1e308")
        return np.array(exact, dtype=float)

    def _only_mark(self, mark: str, text: str) -> bool:
        return not ("." in text or "," in text) or self._decimal_marks == {mark}

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return decimal_marks(cell for cells in self.rows for cell in cells if "." in cell or "," in cell)


def read_spreadsheet(path: Path, expected: Collection[str] = ()) -> Spreadsheet:
    """Read a table with a header. `expected` holds names that the header may have, which help to find it."""
    return parse_spreadsheet(read_text(path), str(path), expected)


def parse_spreadsheet(text: str, source: str, expected: Collection[str] = ()) -> Spreadsheet:
    if "\0" in text:
        raise InputError(f'{source} is not plain text; in a spreadsheet, save it as "CSV UTF-8"')
    delimiter = find_delimiter(text)
    lines = max(text.count("\n"), text.count("\r"))
    _check_size(text.count(delimiter) + lines, source)
    if lines > MAX_ROWS:
        raise InputError(f"{source} has more than the limit of {MAX_ROWS:,} rows")
    try:
        rows = list(filled_rows(text, delimiter))
        start = find_header(rows[:TOP_ROWS], expected) if rows else 0
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    if len(rows) < start + 2:
        raise InputError(f"{source} has no rows below its header" if rows else f"{source} is empty")
    header, *body = rows[start:]
    _check_size(len(header.cells) * len(body), source)
    headings, *cells = _rectangle(header, body, source, delimiter)
    return Spreadsheet(source, headings, cells, [row.number for row in body], delimiter)


def _only_python_reads(text: str) -> bool:
    """Whether `float` might accept what `number` refuses."""
    return not text.isascii() or "_" in text or re.search(r"e[+-]?\d{4}", text.lower()) is not None


def _check_size(cells: int, source: str) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"{source} has more than the limit of {MAX_CELLS:,} cells")


def _rectangle(header: Row, body: list[Row], source: str, delimiter: str) -> list[list[str]]:
    """The rows at one width, without the columns that are wholly empty."""
    width = len(header.cells)
    for number, cells in body:
        if len(cells) > width:
            hint = "; a decimal comma needs quotes, or semicolons between the cells" * (delimiter == ",")
            raise InputError(f"{source}, row {number}: {len(cells)} cells, but the header has {width}{hint}")
        cells += [""] * (width - len(cells))
    table = [row.cells for row in (header, *body)]
    used = [column for column in range(width) if any(cells[column] for cells in table)]
    return table if len(used) == width else [[cells[column] for column in used] for cells in table]


def csv_text(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which no label is a formula to a spreadsheet. `None` is an empty cell."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_inert(cell) for cell in row] for row in (headings, *rows))
    return buffer.getvalue()


def write_csv(path: Path, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    write_whole(path, csv_text(headings, rows))


def _inert(cell: object) -> str:
    text = "" if cell is None else str(cell)
    formula = text.lstrip().startswith(("=", "+", "-", "@")) and not looks_numeric(text)
    return "'" + text if formula else text
