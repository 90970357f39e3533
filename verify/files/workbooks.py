"""Reading one sheet of an .xlsx or .ods workbook, as the values that the spreadsheet last computed."""

import io
import zipfile
import zlib
from pathlib import Path
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.files.cells import is_error_value, looks_numeric
from verify.files.layout import Row, filled, heading_key, listed
from verify.files.text import read_bytes
from verify.files.workbook_scan import Failures, failed_cells

_DAMAGED = (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, RuntimeError, ValueError)


def read_sheet(path: Path, name: str | None) -> tuple[str, list[Row], list[str]]:
    """The name and the filled rows of the sheet asked for, or of the first with numbers; and the other sheets."""
    content = read_bytes(path)
    try:
        failed = failed_cells(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [it for it in book.sheets_metadata if it.typ == SheetTypeEnum.WorkSheet]
        if name is None:
            visible = [it.name for it in sheets if it.visible == SheetVisibleEnum.Visible]
            names = [it for it in visible if book.get_sheet_by_name(it).height]
        else:
            names = [_named([it.name for it in sheets], name)]
        if not names:
            raise InputError("every sheet is empty")
        for chosen in names:
            if _has_numbers(rows := _rows(book, chosen, failed.get(chosen, {}))):
                break
        return chosen, rows, [it for it in names if it != chosen]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except _DAMAGED:
        raise InputError(f"{path} is not a workbook, or is damaged or has a password; save it again") from None


def _rows(book: CalamineWorkbook, name: str, failed: Failures) -> list[Row]:
    values = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    for (row, column), error in failed.items():
        values += ([] for _ in range(row + 1 - len(values)))
        values[row] += [""] * (column + 1 - len(values[row]))
        values[row][column] = error
    return list(filled(map(_text, row) for row in values))


def _has_numbers(rows: list[Row]) -> bool:
    return any(looks_numeric(cell) or is_error_value(cell) for row in rows for cell in row.cells)


def _named(names: list[str], name: str) -> str:
    for candidate in (name, *names):
        if candidate in names and heading_key(candidate) == heading_key(name):
            return candidate
    raise InputError(f"there is no sheet {quoted(name)}; the sheets are {listed(names)}")


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
