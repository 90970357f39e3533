"""Reading a table for `audit`: numbers as they are, text as categories, and gaps as missing values."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import numpy as np

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.files.cells import dressing, looks_numeric
from verify.files.headings import suggests_index
from verify.files.layout import listed
from verify.files.spreadsheet import Spreadsheet, read_spreadsheet
from verify.files.totals import check_observations
from verify.learning.dataset import MAX_FEATURES, Dataset

MAX_CATEGORIES = 50
MAX_ENCODED_CELLS = 20_000_000

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?", "-", "–", "—"}


def read_dataset(
    path: Path,
    target: str,
    drop: Sequence[str] = (),
    *,
    sheet_name: str | None = None,
    categories: Sequence[str] = (),
    drop_rows: Sequence[int] = (),
    keep_rows: bool = False,
) -> Dataset:
    """The columns in `categories` are text whatever they look like. With `keep_rows`, no row is taken for totals."""
    sheet = read_spreadsheet(path, [target], sheet_name).without_rows(drop_rows)
    sheet = replace(sheet, rows=[["" if cell.lower() in _MISSING else cell for cell in row] for row in sheet.rows])
    target_column, dropped = sheet.column(target), {sheet.column(name) for name in drop}
    if target_column in dropped:
        raise InputError(f"{quoted(target)} is the target, and cannot be dropped")
    as_text, notes = {sheet.column(name) for name in categories}, [f"Of the file: {note}." for note in sheet.notes]
    known = _with_cell(sheet, target_column)
    if skipped := len(sheet.rows) - len(known.rows):
        notes.append(f"Rows with no target are left out ({skipped:,} of them).")
    used = sorted(set(range(len(sheet.headings))) - dropped)
    numeric = [column for column in used if column not in as_text and _is_numeric(known, column)]
    if not keep_rows:
        check_observations(known, [column for column in numeric if sheet.headings[column]])
    targets = known.floats(target_column) if target_column in numeric else _classes(known, target_column, notes)
    names: list[str] = []
    columns: list[np.ndarray] = []
    kinds: dict[str, list[str]] = {
        "numbers": [],
        "categories": [],
        "ignored": [sheet.headings[it] for it in sorted(dropped)],
    }
    for column in used:
        if column == target_column:
            continue
        encoded = _encoded(known, column, column in numeric, notes)
        kinds["ignored" if not encoded else "numbers" if column in numeric else "categories"].append(
            sheet.headings[column]
        )
        names += [sheet.headings[column]] * len(encoded)
        columns += encoded
        if len(columns) > MAX_FEATURES or len(columns) * len(targets) > MAX_ENCODED_CELLS:
            raise InputError(
                f"{path} is past the limit of {MAX_FEATURES} features or {MAX_ENCODED_CELLS:,} values, "
                "with a feature for each category of text; --drop some columns"
            )
    features = np.reshape(columns, (len(columns), len(targets))).T
    parts = [f"{kind} {listed(headings)}" for kind, headings in kinds.items() if any(headings)]
    read_as = "; ".join([str(known), f"target {sheet.title(target_column)}", *parts])
    return Dataset(features, targets, names, np.array(known.row_numbers), notes, read_as)


def _with_cell(sheet: Spreadsheet, column: int) -> Spreadsheet:
    """The rows in which this column is filled."""
    kept = [row for row, cells in enumerate(sheet.rows) if cells[column]]
    return sheet if len(kept) == len(sheet.rows) else sheet.keeping(kept)


def _is_numeric(sheet: Spreadsheet, column: int) -> bool:
    """A few words among numbers are slips, which `floats` then names. Amounts such as $500 are not categories."""
    if sheet.numeric_share(column) > 0.5:
        return True
    texts = sheet.texts(column)
    cells = Counter(filter(None, texts))
    amounts = {text: unit for text in cells if not looks_numeric(text) and (unit := dressing(text))}
    units = Counter(amounts.values())
    # Seats such as 12A and 12B differ in their letter, and amounts in their number.
    is_measured = bool(amounts) and (len(units) == 1 or any(len(unit) > 1 or not unit.isalpha() for unit in units))
    if is_measured and 2 * sum(cells[text] for text in cells if text in amounts or looks_numeric(text)) > cells.total():
        first = next(iter(amounts))
        raise InputError(
            f"{sheet.place(texts.index(first), column)}: {quoted(first)} is not a plain number; take "
            f"{quoted(amounts[first])} out of the cells, or give --categories {sheet.title(column)} if they are classes"
        )
    return False


def _categories(sheet: Spreadsheet, column: int) -> tuple[list[str], np.ndarray]:
    """The distinct texts, whatever their case, and each row's place among them."""
    texts = [normalize("NFKC", text).casefold() for text in sheet.labels(column)]
    places = {text: place for place, text in enumerate(sorted(set(texts)))}
    return list(places), np.array([places[text] for text in texts])


def _classes(sheet: Spreadsheet, column: int, notes: list[str]) -> np.ndarray:
    name, (classes, codes) = quoted(sheet.headings[column]), _categories(sheet, column)
    if len(classes) != 2:
        raise InputError(f"the target {name} must hold numbers or two classes, and it has {len(classes)} texts")
    notes.append(f"The target {name} is 0 for {quoted(classes[0])} and 1 for {quoted(classes[1])}.")
    return codes.astype(float)


def _encoded(sheet: Spreadsheet, column: int, numeric: bool, notes: list[str]) -> list[np.ndarray]:
    name, filled = quoted(sheet.headings[column]), np.array([bool(text) for text in sheet.texts(column)])
    if not sheet.headings[column]:
        notes.append(f"Column {column + 1} has no heading. It is taken for an index, and left out.")
        return []
    if not filled.any():
        notes.append(f"The column {name} is empty, and is left out.")
        return []
    if numeric:
        values = np.full(len(filled), np.nan)
        values[filled] = _with_cell(sheet, column).floats(column)
        if not filled.all():
            notes.append(f"Gaps in {name} ({(~filled).sum():,} of them) get the mean of each training set.")
        if suggests_index(sheet.headings[column]) and len(np.unique(values)) == len(values):
            notes.append(f"The column {name} looks like an index, and is a feature; --drop {name} leaves it out.")
        return [values]
    categories, codes = _categories(sheet, column)
    if len(categories) > min(MAX_CATEGORIES, len(codes) // 2):
        raise InputError(
            f"{sheet.source}: the column {name} has {len(categories):,} different texts in {len(codes):,} rows, "
            f"too many for categories; leave it out with --drop {name}, or turn it into numbers"
        )
    notes.append(
        f"The column {name} is text, and each of its {len(categories)} categories is a feature: {listed(categories)}."
    )
    return [(codes == code).astype(float) for code in range(len(categories))]
