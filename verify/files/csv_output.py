"""The one CSV writer."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from verify.files.cells import looks_numeric
from verify.files.writing import write_whole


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
