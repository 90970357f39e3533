"""Reading a table for `audit`: numbers as they are, text as categories, and gaps as missing values."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import numpy as np

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.files.spreadsheet import Spreadsheet, read_spreadsheet
from verify.learning.dataset import MAX_FEATURES, Dataset

MAX_CATEGORIES = 50
MAX_ENCODED_CELLS = 20_000_000

_LISTED = 6
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—"}


def read_dataset(path: Path, target: str, drop: Sequence[str] = ()) -> Dataset:
    sheet = read_spreadsheet(path, [target])
    sheet = replace(sheet, rows=[["" if cell.lower() in _MISSING else cell for cell in row] for row in sheet.rows])
    target_column, dropped = sheet.column(target), {sheet.column(name) for name in drop}
    if target_column in dropped:
        raise InputError(f"{quoted(target)} is the target, and cannot be dropped")
    notes: list[str] = []
    known = _with_cell(sheet, target_column)
    if skipped := len(sheet.rows) - len(known.rows):
        notes.append(f"Rows with no target are left out ({skipped:,} of them).")
    targets = _targets(known, target_column, notes)
    names: list[str] = []
    columns: list[np.ndarray] = []
    for column in sorted(set(range(len(sheet.headings))) - dropped - {target_column}):
        encoded = _encoded(known, column, notes)
        names += [sheet.headings[column]] * len(encoded)
        columns += encoded
        if len(columns) > MAX_FEATURES or len(columns) * len(targets) > MAX_ENCODED_CELLS:
            raise InputError(
                f"{path} is past the limit of {MAX_FEATURES} features or {MAX_ENCODED_CELLS:,} values, "
                "with a feature for each category of text; --drop some columns"
            )
    features = np.reshape(columns, (len(columns), len(targets))).T
    return Dataset(features, targets, names, np.array(known.row_numbers), notes)


def _with_cell(sheet: Spreadsheet, column: int) -> Spreadsheet:
    """The rows in which this column is filled."""
    kept = [row for row, cells in enumerate(sheet.rows) if cells[column]]
    if len(kept) == len(sheet.rows):
        return sheet
    return replace(sheet, rows=[sheet.rows[row] for row in kept], row_numbers=[sheet.row_numbers[row] for row in kept])


def _is_numeric(sheet: Spreadsheet, column: int) -> bool:
    """A few words among numbers are slips, which `floats` then names, and not categories."""
    return sheet.numeric_share(column) > 0.5


def _categories(sheet: Spreadsheet, column: int) -> tuple[list[str], np.ndarray]:
    """The distinct texts, whatever their case, and each row's place among them."""
    texts = [normalize("NFKC", text).casefold() for text in sheet.texts(column)]
    places = {text: place for place, text in enumerate(sorted(set(texts)))}
    return list(places), np.array([places[text] for text in texts])


def _targets(sheet: Spreadsheet, column: int, notes: list[str]) -> np.ndarray:
    if _is_numeric(sheet, column):
        return sheet.floats(column)
    name, (classes, codes) = quoted(sheet.headings[column]), _categories(sheet, column)
    if len(classes) != 2:
        raise InputError(f"the target {name} must hold numbers or two classes, and it has {len(classes)} texts")
    notes.append(f"The target {name} is 0 for {quoted(classes[0])} and 1 for {quoted(classes[1])}.")
    return codes.astype(float)


def _encoded(sheet: Spreadsheet, column: int, notes: list[str]) -> list[np.ndarray]:
    name, filled = quoted(sheet.headings[column]), np.array([bool(text) for text in sheet.texts(column)])
    if not sheet.headings[column]:
        notes.append(f"Column {column + 1} has no heading. It is taken for an index, and left out.")
        return []
    if not filled.any():
        notes.append(f"The column {name} is empty, and is left out.")
        return []
    if _is_numeric(sheet, column):
        values = np.full(len(filled), np.nan)
        values[filled] = _with_cell(sheet, column).floats(column)
        if not filled.all():
            notes.append(f"Gaps in {name} ({(~filled).sum():,} of them) get the mean of each training set.")
        return [values]
    categories, codes = _categories(sheet, column)
    if len(categories) > min(MAX_CATEGORIES, len(codes) // 2):
        raise InputError(
            f"{sheet.source}: the column {name} has {len(categories):,} different texts in {len(codes):,} rows, "
            f"too many for categories; leave it out with --drop {name}, or turn it into numbers"
        )
    listed = ", ".join(map(quoted, categories[:_LISTED])) + ", …" * (len(categories) > _LISTED)
    notes.append(f"The column {name} is text, and each of its {len(categories)} categories is a feature: {listed}.")
    return [(codes == code).astype(float) for code in range(len(categories))]
