"""Finding the table in a file: its delimiter, and its header below any title."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from verify.errors import InputError
from verify.files.cells import looks_numeric

# The layout is judged from the top of the file.
TOP_ROWS = 100
_TOP_CHARACTERS = 200_000
_DELIMITERS = "\t;,|"


class Row(NamedTuple):
    number: int  # as a spreadsheet counts, from 1, with blank rows
    cells: list[str]  # without padding, up to the last that is not empty


def heading_key(heading: str) -> str:
    """A heading without its case and spacing."""
    return " ".join(heading.replace("_", " ").casefold().split())


def without_unit(heading: str) -> str:
    """`loss` for `Loss (EUR)`, `loss [m]` or `loss %`."""
    return heading_key(re.split(r"[(\[%]", heading, maxsplit=1)[0])


def filled_rows(text: str, delimiter: str) -> Iterator[Row]:
    number = 0
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for number, padded in enumerate(reader, 1):
            cells = list(map(str.strip, padded))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(number, cells)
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

    return max(_DELIMITERS, key=merit)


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
        only_numbers = all(map(looks_numeric, cells[margin + 1 :]))
        if only_numbers or any(sum(map(bool, row.cells)) > 1 for row in top[:index]):
            hint = f", such as {next(iter(expected))!r}" if expected else ""
            raise InputError(f"row {number} looks like data; put a header above it with a name for each column{hint}")
    return index
