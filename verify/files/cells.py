"""Numbers as spreadsheets write them: decimal commas, groups of thousands, percentages and bracketed negatives."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from verify.errors import InputError
from verify.exact.numbers import Extended, extended, quoted

_SIGN = r"[+\-−]?"
_NUMERIC = re.compile(rf"\(?{_SIGN}(?:[.,]?\d[\d.,/ '’\u00a0\u202f]*(?:e[+-]?\d+)?%?|inf|infinity|∞)\)?", re.I)
# 1,234 is a little over one in Paris, and over a thousand in London.
_TWO_READINGS = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}([.,])\d{{3}}")
_GROUPED = re.compile(rf"({_SIGN}[1-9]\d{{0,2}}([., '’\u00a0\u202f])\d{{3}}(?:\2\d{{3}})*)(?:(?!\2)[.,](\d+))?")
_DECIMAL_MARK = re.compile(rf"{_SIGN}\d*([.,])\d+(?:e[+-]?\d+)?", re.I)
_DRESSED = re.compile(r"(\D{0,6})\d(?:[\d.,'’ \u00a0\u202f]{0,40}\d)?(\D{0,12})")
_CURRENCY_CODE = re.compile(r"USD|EUR|GBP|JPY|CHF|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|Rs\.?|kr\.?")
_ERROR_VALUE = re.compile(r"#(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|ERROR|UNCOMPUTED)!|#NAME\?|#N/A|Err:\d{3}")

# Stands for a formula that a program wrote, and no spreadsheet has computed yet.
UNCOMPUTED = "#UNCOMPUTED!"


def is_error_value(cell: str) -> bool:
    """Whether it is what a spreadsheet shows for a formula that failed."""
    return _ERROR_VALUE.fullmatch(cell) is not None


def check_computed(cell: str) -> None:
    if cell == UNCOMPUTED:
        raise InputError("its formula was never computed; open the workbook in a spreadsheet, and save it")
    if is_error_value(cell):
        raise InputError(f"it holds the error {cell}; mend its formula")


def looks_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(cell) is not None


def dressing(cell: str) -> str | None:
    """The currency or the unit around a number, as in `$500`, `USD 500` or `12 kg`; None for any other cell."""
    if (match := _DRESSED.fullmatch(cell)) is None:
        return None
    before, after = (part.strip(" \u00a0\u202f()+-−") for part in match.groups())
    is_money = _CURRENCY_CODE.fullmatch(before) or any(unicodedata.category(sign) == "Sc" for sign in before)
    if (before and not is_money) or after.lower() in ("st", "nd", "rd", "th", "'s"):
        return None
    return before or after or None


def decimal_marks(rows: Sequence[Sequence[str]]) -> set[str]:
    """The marks that are certainly decimal marks somewhere in these rows."""
    return {
        mark for mark in ".," if any(_certain_mark(cell) == mark for cells in rows for cell in cells if mark in cell)
    }


def _certain_mark(cell: str) -> str | None:
    figures = _figures(cell)
    if _TWO_READINGS.fullmatch(figures):
        return None
    if match := _DECIMAL_MARK.fullmatch(figures):
        return match[1]
    match = _GROUPED.fullmatch(figures)
    return figures[match.end(1)] if match and match[3] else None


def cell_number(cell: str, delimiter: str, marks_in_file: Callable[[], set[str]]) -> Extended:
    """The exact value of a cell. The rest of the file is consulted only for a form with two readings."""
    if not cell:
        raise InputError("the cell is empty")
    check_computed(cell)
    figures = _figures(cell)
    if match := _TWO_READINGS.fullmatch(figures):
        figures = figures.replace(
            match[1], "." if _is_decimal_mark(figures, match[1], delimiter, marks_in_file) else ""
        )
    elif match := _GROUPED.fullmatch(figures):
        figures = f"{match[1].replace(match[2], '')}.{match[3] or 0}"
    elif _DECIMAL_MARK.fullmatch(figures):
        figures = figures.replace(",", ".")
    value = extended(figures)
    if _bracketed(cell):
        value = -value
    return value / 100 if "%" in cell else value


def _bracketed(cell: str) -> bool:
    return cell.startswith("(") and cell.endswith(")") and cell[1].isdigit()


def _figures(cell: str) -> str:
    return (cell[1:-1] if _bracketed(cell) else cell).removesuffix("%").rstrip()


def _is_decimal_mark(figures: str, mark: str, delimiter: str, marks_in_file: Callable[[], set[str]]) -> bool:
    usual = "," if delimiter == ";" else "."
    if mark == "." and delimiter == ",":
        return True
    marks = marks_in_file() or {usual}
    if marks == {mark}:
        return True
    if mark == "," and marks_in_file() == {"."} and delimiter != ";":
        return False
    whole = figures.replace(mark, "")
    raise InputError(f"{quoted(figures)} may be a decimal or thousands; write {figures}0 or {whole}")
