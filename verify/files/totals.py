"""Noticing a row or a column that only sums up the others, and would pass for data."""

import re
from collections.abc import Sequence

import numpy as np

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.files.headings import TOTAL, first_of, suggests_summary
from verify.files.spreadsheet import Spreadsheet

# A table may end with totals, then means, then expected values.
_LAST_ROWS = 3
_FEW_ROWS = 5
_FLOAT_ERROR = 1e-9


def rounding(cells: Sequence[str]) -> np.ndarray:
    """How far each cell may have been rounded: half of its last decimal place. Whole numbers count as exact."""

    def half_place(cell: str) -> float:
        decimals = re.search(r"[.,](\d+)", cell)
        places = (len(decimals[1]) if decimals else 0) + 2 * cell.endswith("%")
        return 0.5 * 10.0**-places if places else 0.0

    return np.array([half_place(cell) for cell in cells])


def agree(written: np.ndarray, computed: np.ndarray, slack: np.ndarray | float = 0.0) -> np.ndarray:
    # A coarse cell such as 0.1 would agree with too much.
    allowed = np.minimum(slack, 0.05 * np.abs(written))
    return np.isclose(written, computed, rtol=_FLOAT_ERROR, atol=allowed)


def sums_by_design(terms: np.ndarray) -> bool:
    """Whether so many of these columns' terms add up that it is hardly chance."""
    return int((np.count_nonzero(terms, axis=0) - 1).clip(0).sum()) >= 3


@np.errstate(all="ignore")
def check_rows(sheet: Spreadsheet, names: int | None, prior: int | None, columns: Sequence[int]) -> list[str]:
    """Refuse a row that sums up these columns. Where that may well be chance, return a note."""
    labels = [] if names is None else sheet.texts(names)
    if (row := first_of(labels, TOTAL)) is not None:
        raise _refusal(sheet, row, labels[row], "is named like a row of totals")
    values = sheet.estimates(columns)
    weights = None if prior is None else sheet.estimate(prior)
    notes = []
    for row in range(max(2, len(values) - _LAST_ROWS), len(values)):
        label = labels[row] if labels else ""
        above, cells = values[:row], [sheet.rows[row][column] for column in columns]
        summary = _summary(values[row], above, None if weights is None else weights[:row], cells)
        announced = bool(labels) and (suggests_summary(label) or (not label and all(labels[:row])))
        if weights is not None and _ends_a_distribution(weights[: row + 1]):
            raise _refusal(sheet, row, label, "looks like a row of totals: its prior is the sum of those above it")
        if summary is None:
            continue
        if weights is not None:
            by_design = _is_total_weight(weights, row)
        elif summary == "sums":
            by_design = sums_by_design(above)
        else:
            by_design = row >= 3 and summary == "means" and int(np.count_nonzero(np.ptp(above, axis=0))) >= 2
        if announced or (by_design and row == len(values) - 1):
            raise _refusal(sheet, row, label, f"looks like a row of totals: it holds the {summary} of those above it")
        if row == len(values) - 1 and summary in ("sums", "means", "expected values") and values[row].any():
            number = sheet.row_numbers[row]
            notes.append(
                f"row {number} holds the {summary} of the rows above it, and was read as data; "
                f"--drop-row {number} leaves it out"
            )
    return notes


@np.errstate(all="ignore")
def check_observations(sheet: Spreadsheet, columns: Sequence[int]) -> None:
    """Refuse a row at the end of a table of data that holds the sums or the means of its numeric columns."""
    if not columns:
        return
    values = sheet.estimates(columns)
    for row in range(max(_FEW_ROWS, len(values) - _LAST_ROWS), len(values)):
        cells, above = sheet.rows[row], np.ma.masked_invalid(values[:row])
        label = next((cell for cell in cells if suggests_summary(cell) and len(cell) > 1), "")
        slack = rounding([cells[column] for column in columns])
        varying = ~np.isnan(values[row]) & (np.ma.ptp(above, axis=0).filled(0) > 0)
        is_sum, is_mean = (
            varying & agree(values[row], computed.filled(np.nan), slack)
            for computed in (above.sum(axis=0), above.mean(axis=0))
        )
        # One large sum of many terms is no chance. A mean is a typical value, so it takes every column, and several.
        telling = (np.count_nonzero(above.filled(0), axis=0) >= _FEW_ROWS) & (abs(values[row]) > abs(above).max(axis=0))
        if (is_sum & (bool(label) | telling)).any():
            raise _refusal(sheet, row, label, "looks like a row of totals: it holds the sums of those above it")
        if is_mean.any() and (label or is_mean.sum() == varying.sum() >= 3):
            raise _refusal(sheet, row, label, "looks like a row of totals: it holds the means of those above it")


def _summary(line: np.ndarray, above: np.ndarray, weights: np.ndarray | None, cells: Sequence[str]) -> str | None:
    summaries = {"sums": above.sum(axis=0), "means": above.mean(axis=0)}
    if weights is not None:
        summaries |= {"expected values": weights @ above / weights.sum(), "weighted sums": weights @ above}
    summaries |= {"least values": above.min(axis=0), "greatest values": above.max(axis=0)}
    filled = ~np.isnan(line)
    for name, values in summaries.items():
        roughly = filled.any() and agree(line, values, np.inf)[filled].all()
        if roughly and agree(line, values, rounding(cells))[filled].all():
            return name
    return None


def _ends_a_distribution(weights: np.ndarray) -> bool:
    """Whether fractions that sum to 1, or percentages that sum to 100, are followed by that sum."""
    *above, last = weights
    return last in (1, 100) and max(above) < last and abs(sum(above) / last - 1) <= 0.011


def _is_total_weight(weights: np.ndarray, row: int) -> bool:
    """A prior that needs this row in order to sum to 1, as ¼, ¼, ½ does, has no total in it."""
    if np.isnan(weights[row]):
        return True
    return bool(agree(weights[row], weights[:row].sum())) and not np.isclose(weights.sum(), [1, 100]).any()


def _refusal(sheet: Spreadsheet, row: int, label: str, cause: str) -> InputError:
    number = sheet.row_numbers[row]
    return InputError(
        f"{sheet.source}, row {number}: {quoted(label) if label else 'it'} {cause}; "
        f"leave it out with --drop-row {number}, or give --keep-rows if it is data"
    )


@np.errstate(all="ignore")
def column_summary(sheet: Spreadsheet, column: int, others: Sequence[int]) -> str | None:
    """What this column holds of the others, row by row, if it sums them up."""
    if len(others) < 2:
        return None
    line, terms = sheet.estimate(column), sheet.estimates(others).T
    return _summary(line, terms, None, sheet.texts(column))
