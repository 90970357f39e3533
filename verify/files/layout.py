"""Finding the table in a file: its delimiter, and its header below any title."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.files.cells import looks_numeric

MAX_CELLS = 5_000_000
MAX_ROWS = 2_000_000

# The layout is judged from the top of the file.
TOP_ROWS = 100
_TOP_CHARACTERS = 200_000
_DELIMITERS = "\t;,|"
_LISTED = 12


class Row(NamedTuple):
    number: int  # as a spreadsheet counts, from 1, with blank rows
    cells: list[str]  # without padding, up to the last that is not empty


def heading_key(heading: str) -> str:
    """A heading without its case and spacing, or the `#` that numpy writes before a header."""
    return " ".join((heading.removeprefix("#") or heading).replace("_", " ").casefold().split())


def without_unit(heading: str) -> str:
    """`loss` for `Loss (EUR)`, `loss [m]` or `loss %`."""
    return heading_key(re.split(r"[(\[%]", heading, maxsplit=1)[0])


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:_LISTED])) + f", … ({len(names):,} in all)" * (len(names) > _LISTED)


def filled(rows: Iterable[Iterable[str]]) -> Iterator[Row]:
    for number, padded in enumerate(rows, 1):
        cells = list(map(str.strip, padded))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)


def filled_rows(text: str, delimiter: str) -> Iterator[Row]:
    number = 0
    try:
        for row in filled(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)):
            number = row.number
            yield row
    except csv.Error as error:
        raise InputError(f"row {number + 1}: {error}; is a quotation mark left open?") from None


def find_delimiter(text: str) -> str:
    """The delimiter that Excel's `sep=` line names, or else the one that sets the most numbers apart."""
    if declared := re.match(rf"sep=([{_DELIMITERS}])[\r\n]", text, re.I):
        return declared[1]

    def merit(delimiter: str) -> tuple[int, int, bool]:
        split: list[list[str]] = []
        with suppress(InputError):
            rows = islice(filled_rows(text[:_TOP_CHARACTERS], delimiter), TOP_ROWS)
            split += (row.cells for row in rows if len(row.cells) > 1)
        return sum(looks_numeric(cell) for cells in split for cell in cells), len(split), delimiter == ","

    best = max(_DELIMITERS, key=merit)
    # R parts cells by spaces unless told otherwise, and then puts every heading in quotes.
    return " " if not merit(best)[1] and re.match(r'"[^"\n]*" "', text) else best


def find_header(top: list[Row], expected: Collection[str]) -> int:
    """The index of the header: the row that names an expected column, or else the first to span the table."""
    keys = {heading_key(name) for name in expected}
    widths = Counter(len(row.cells) for row in top if any(map(looks_numeric, row.cells)))
    width = max(widths, key=lambda it: (widths[it], it), default=len(top[-1].cells))
    margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in top[-2:])
    spanning = []
    for index, (number, cells) in enumerate(top):
        named = any(heading_key(cell) in keys or without_unit(cell) in keys for cell in cells)
        first_of_data = index - 1 in spanning and number == top[index - 1].number + 1 and any(map(looks_numeric, cells))
        if named and not first_of_data and 2 * sum(map(bool, cells)) > width - margin:
            return index
        if len(cells) >= width and all(cells[margin + 1 : width]):
            spanning.append(index)
            if any(map(looks_numeric, cells)):
                break
    if not spanning:
        raise InputError("no row names every column; the table needs a header")
    # A title with commas in it may span the table too, but a blank row sets it apart from the real header.
    worded = [index for index in spanning if not any(map(looks_numeric, top[index].cells))]
    index = max((it for it in worded[1:] if top[it].number > top[it - 1].number + 1), default=spanning[0])
    number, cells = top[index]
    if cells[margin] and index not in worded:
        if index and _lacks_corner(top[index - 1], top[index]):
            return index - 1
        only_numbers = all(map(looks_numeric, cells[margin + 1 :]))
        titled = any(sum(map(bool, row.cells)) > 1 for row in top[:index])
        if (only_numbers or titled) and not _heads_a_grid([row.cells[margin:] for row in top[index:]]):
            hint = f", such as {next(iter(expected))!r}" if expected else ""
            raise InputError(f"row {number} looks like data; put a header above it with a name for each column{hint}")
    return index


def _lacks_corner(header: Row, below: Row) -> bool:
    """Whether a row may be R's header, which has no cell above the names of the rows."""
    of_one_kind = len(set(map(looks_numeric, header.cells))) == 1 and all(header.cells)
    return of_one_kind and header.number + 1 == below.number and 1 < len(header.cells) == len(below.cells) - 1


def _heads_a_grid(rows: list[list[str]]) -> bool:
    """Whether a first row such as `x,-1,0,1` is a header: its numbers differ, and its corner is unlike those below."""
    corner, *numbers = rows[0]
    below = [cells[0] for cells in rows[1:] if cells]
    if not below or looks_numeric(corner) or len(set(numbers)) < len(numbers) or not all(map(looks_numeric, numbers)):
        return False
    is_variable = len(corner) == 1 and all(len(label) > 1 for label in below)
    return is_variable or "\\" in corner or 2 * sum(map(looks_numeric, below)) > len(below)
