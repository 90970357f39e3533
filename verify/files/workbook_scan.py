"""What the library that reads workbooks does not tell: how much one unpacks to, and which of its formulas failed."""

import io
import re
import zipfile
from itertools import product
from pathlib import PurePosixPath
from xml.parsers import expat

from verify.errors import InputError
from verify.files.cells import UNCOMPUTED, is_error_value
from verify.files.layout import MAX_CELLS
from verify.files.text import MAX_FILE_BYTES

# The text of an error value, by its row and column, which count from 0.
Failures = dict[tuple[int, int], str]


def failed_cells(content: bytes) -> dict[str, Failures]:
    """By the name of the sheet. The library reads such a cell as empty, or as 0. A workbook too large is refused."""
    scan = _Scan()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_FILE_BYTES:
            raise InputError(f"it unpacks to more than the limit of {MAX_FILE_BYTES // 10**6} MB")
        for part in archive.infolist():
            if part.filename.endswith((".xml", "workbook.xml.rels")):
                with archive.open(part) as stream:
                    scan.parser_for(part.filename).ParseFile(stream)
    in_parts = {name: scan.parts.get(scan.targets.get(link, ""), {}) for name, link in scan.links.items()}
    return in_parts | scan.tables


class _Scan:
    """One pass over the XML. An .ods names its `tables`; an .xlsx `links` each name to a target among its `parts`."""

    def __init__(self) -> None:
        self.tables: dict[str, Failures] = {}
        self.parts: dict[str, Failures] = {}
        self.links: dict[str, str] = {}
        self.targets: dict[str, str] = {}

    def parser_for(self, part: str) -> expat.XMLParserType:
        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._parser.StartElementHandler = self._start
        self._begin_sheet(self.parts.setdefault(_short_path(part), {}))
        return self._parser

    def _begin_sheet(self, failures: Failures) -> None:
        self._failures, self._kind = failures, ""
        self._row = self._column = self._height = self._width = 0
        self._rows = self._columns = 1
        self._text: list[str] | None = None

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(" ")[2]:
            case "c":
                self._move_to(attributes.get("r", ""))
                if (kind := attributes.get("t", "n")) == "e":
                    self._watch()
                self._kind = kind
            case "v" | "is":
                self._reach()
                self._text = []
            case "f":
                self._watch()
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "sheet":
                self.links[attributes.get("name", "")] = _attribute(attributes, " id")
            case "Relationship":
                self.targets[attributes.get("Id", "")] = _short_path(attributes.get("Target", ""))
            case "table":
                self._begin_sheet(self.tables.setdefault(name, {}) if (name := _attribute(attributes, " name")) else {})
            case "table-row":
                self._rows = int(_attribute(attributes, "-repeated") or 1)
                self._row, self._column = self._row + self._rows, 0
            case "table-cell" | "covered-table-cell":
                self._start_ods_cell(attributes)
            case "p":
                self._text = []  # a comment's paragraphs come before the cell's own

    def _start_ods_cell(self, attributes: dict[str, str]) -> None:
        self._columns = int(_attribute(attributes, "-repeated") or 1)
        self._column += self._columns
        types = [value for key, value in attributes.items() if key.endswith("value-type")]
        computed = "error" in types or bool(_attribute(attributes, "formula"))
        if types or computed or _attribute(attributes, "value"):
            self._reach()
        if computed:
            self._kind = "e" if "error" in types else "str"
            self._watch()

    def _watch(self) -> None:
        """Follow this cell to its end. Doing so for every cell would double the time."""
        self._text = None
        self._parser.CharacterDataHandler, self._parser.EndElementHandler = self._characters, self._end

    def _characters(self, text: str) -> None:
        if self._text is not None:
            self._text.append(text)

    def _end(self, tag: str) -> None:
        if tag.rpartition(" ")[2] not in ("c", "table-cell", "covered-table-cell"):
            return
        self._parser.CharacterDataHandler = self._parser.EndElementHandler = None
        text = "".join(self._text or ()).strip()
        # A formula may give the empty text, but never the empty number.
        if self._kind == "e" or is_error_value(text) or (not text and self._kind == "n"):
            self._reach()
            rows, columns = range(self._row - self._rows, self._row), range(self._column - self._columns, self._column)
            self._failures.update(dict.fromkeys(product(rows, columns), text or UNCOMPUTED))

    def _move_to(self, reference: str) -> None:
        if match := re.fullmatch(r"([A-Z]{1,9})(\d+)", reference.upper()):
            self._row = int(match[2])
            self._column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(match[1])))
        else:
            self._column += 1

    def _reach(self) -> None:
        """The library fills the whole rectangle that the values reach, which a tiny file can make enormous."""
        self._height, self._width = height, width = max(self._height, self._row), max(self._width, self._column)
        if height * width > MAX_CELLS:
            raise InputError(
                f"a sheet spans {height:,} rows and {width:,} columns, past the limit of {MAX_CELLS:,} cells"
            )


def _attribute(attributes: dict[str, str], ending: str) -> str:
    return next((value for key, value in attributes.items() if key.endswith(ending)), "")


def _short_path(path: str) -> str:
    """The same for `xl/worksheets/sheet1.xml` and for a link to `worksheets/sheet1.xml`."""
    return "/".join(PurePosixPath(path.lower()).parts[-2:])
