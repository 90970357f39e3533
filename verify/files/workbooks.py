"""Reading one sheet of an .xlsx or .ods workbook, as the values that the spreadsheet last computed."""

import io
import re
import zipfile
import zlib
from pathlib import Path
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.files.cells import looks_numeric
from verify.files.layout import MAX_CELLS, Row, filled, heading_key, listed
from verify.files.text import MAX_FILE_BYTES, read_bytes

_DAMAGED = (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, RuntimeError, ValueError)


def read_sheet(path: Path, name: str | None) -> tuple[str, list[Row], list[str]]:
    """The name and the filled rows of the sheet asked for, or of the first with numbers; and the other sheets."""
    content = read_bytes(path)
    try:
        _check_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [it for it in book.sheets_metadata if it.typ == SheetTypeEnum.WorkSheet]
        if name is None:
            visible = [it.name for it in sheets if it.visible == SheetVisibleEnum.Visible]
            names = [it for it in visible if book.get_sheet_by_name(it).height]
        else:
            names = [_named([it.name for it in sheets], name)]
        if not names:
            raise InputError("every sheet is empty")
        chosen = next((it for it in names[:-1] if _has_numbers(_rows(book, it))), names[-1])
        return chosen, _rows(book, chosen), [it for it in names if it != chosen]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except _DAMAGED:
        raise InputError(f"{path} is not a workbook, or is damaged or has a password; save it again") from None


def _rows(book: CalamineWorkbook, name: str) -> list[Row]:
    values = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    return list(filled(map(_text, row) for row in values))


def _has_numbers(rows: list[Row]) -> bool:
    return any(looks_numeric(cell) for row in rows for cell in row.cells)


def _named(names: list[str], name: str) -> str:
    for candidate in (name, *names):
        if candidate in names and heading_key(candidate) == heading_key(name):
            return candidate
    raise InputError(f"there is no sheet {quoted(name)}; the sheets are {listed(names)}")


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _check_size(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_FILE_BYTES:
            raise InputError(f"it unpacks to more than the limit of {MAX_FILE_BYTES // 10**6} MB")
        for part in archive.infolist():
            if part.filename.endswith(".xml"):
                parser = expat.ParserCreate(namespace_separator=" ")
                parser.StartElementHandler = _Extent().start
                with archive.open(part) as stream:
                    parser.ParseFile(stream)


class _Extent:
    """How far a sheet's values reach. The library fills that whole rectangle, which a tiny file can make enormous."""

    def __init__(self) -> None:
        self.row = self.column = self.height = self.width = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(" ")[2]:
            case "row":
                self.row, self.column = int(attributes.get("r", self.row + 1)), 0
            case "c":
                self._move_to(attributes.get("r", ""))
            case "v" | "is":
                self._reach()
            case "table":
                self.row = self.height = self.width = 0
            case "table-row":
                self.row, self.column = self.row + _repeats(attributes), 0
            case "table-cell" | "covered-table-cell":
                self.column += _repeats(attributes)
                if any(key.endswith(("value", "value-type", "formula")) for key in attributes):
                    self._reach()

    def _move_to(self, reference: str) -> None:
        if match := re.fullmatch(r"([A-Z]{1,9})(\d+)", reference.upper()):
            self.row = int(match[2])
            self.column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(match[1])))
        else:
            self.column += 1

    def _reach(self) -> None:
        self.height, self.width = max(self.height, self.row), max(self.width, self.column)
        if self.height * self.width > MAX_CELLS:
            raise InputError(
                f"a sheet spans {self.height:,} rows and {self.width:,} columns, past the limit of {MAX_CELLS:,} cells"
            )


def _repeats(attributes: dict[str, str]) -> int:
    return next((int(count) for key, count in attributes.items() if key.endswith("-repeated")), 1)
