"""Reading a noisy channel from JSON or from a table. Unlike a problem, it needs neither a header nor names."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from verify.channels.noisy import NoisyChannel, check_sums
from verify.errors import InputError
from verify.exact.masses import without_rounding
from verify.exact.numbers import looks_rounded, quoted, rational
from verify.files.cells import looks_numeric
from verify.files.exact_json import parse_json
from verify.files.headings import REMARKS, TOTAL, is_one_of
from verify.files.layout import Row, heading_key, listed
from verify.files.spreadsheet import Spreadsheet, is_workbook, text_rows
from verify.files.text import read_text

_KEYS = {"channel": "rows", "rows": "rows", "matrix": "rows", "inputs": "inputs", "outputs": "outputs"}
_CORNERS = ("", "x", "in", "input", "inputs", "sent", "symbol", "state", "stimulus")


def read_channel(path: Path, sheet: str | None = None) -> NoisyChannel:
    """A row of probabilities for each input. The result's `read_as` says how a table was read."""
    if is_workbook(path, sheet):
        from verify.files.workbooks import read_sheet

        name, rows, others = read_sheet(path, sheet)
        notes = [f"the sheet {quoted(name)} was read, and not {listed(others)}; --sheet chooses another"] * bool(others)
        return _from_table(*_table(rows, f"{path}, sheet {quoted(name)}", ",", name), notes)
    text = read_text(path)
    if path.suffix.lower() == ".json" or text.lstrip().startswith(("{", "[")):
        return _from_json(parse_json(text, str(path)), str(path))
    rows, delimiter = text_rows(text, str(path))
    if all(len(row.cells) == 1 for row in rows):  # as numpy writes it
        rows, delimiter = [Row(row.number, row.cells[0].split()) for row in rows], " "
    return _from_table(*_table(rows, str(path), delimiter), [])


def _from_json(content: Any, source: str) -> NoisyChannel:
    given = content if isinstance(content, dict) else {"channel": content}
    fields = {_KEYS.get(heading_key(key)): value for key, value in given.items()}
    if "rows" not in fields or None in fields or len(fields) < len(given):
        raise InputError(f'{source}: a channel is a list of rows, or has "channel" and may have "inputs" and "outputs"')
    if isinstance(rows := fields["rows"], list):
        rows = [_unrounded(row) if isinstance(row, list) else row for row in rows]
    return _channel(source, rows, fields.get("inputs"), fields.get("outputs"))


def _table(rows: list[Row], source: str, delimiter: str, sheet_name: str | None = None) -> tuple[Spreadsheet, int]:
    """The rows below any title, and the number of the header's row, which is 0 if there is none."""
    if not rows:
        raise InputError(f"{source} is empty")
    width, margin = len(rows[-1].cells), min(next(i for i, cell in enumerate(row.cells) if cell) for row in rows[-2:])
    while len(rows) > 1 and _is_title(rows[0], rows[1], width, margin):
        rows = rows[1:]
    first, *rest = rows = [Row(row.number, row.cells[margin:]) for row in rows]
    header = first if rest and _is_header(first, rest, source) else Row(0, [])
    body, width = rest if header.number else rows, max(len(row.cells) for row in rows)
    cells = [row.cells + [""] * (width - len(row.cells)) for row in body]
    headings = [""] * (width - len(header.cells)) + header.cells
    numbers = [row.number for row in body], list(range(margin + 1, margin + width + 1))
    return Spreadsheet(source, headings, cells, *numbers, delimiter, sheet_name), header.number


def _is_title(row: Row, below: Row, width: int, margin: int) -> bool:
    """Words that leave most of the table's width empty, or that stand above other words."""
    if any(map(looks_numeric, row.cells)):
        return False
    return sum(map(bool, row.cells)) < max(2, width - margin - 1) or not any(
        map(looks_numeric, below.cells[margin + 1 :])
    )


def _is_header(first: Row, rest: list[Row], source: str) -> bool:
    """A row of data with a slip in it must not pass for a header, which would drop it unseen."""
    corner, *others = first.cells
    named = not looks_numeric(corner) and not all(looks_numeric(row.cells[0]) for row in rest)
    if others == ["0", "1"] and not looks_numeric(corner):
        if not named or heading_key(corner) in _CORNERS or any(mark in corner for mark in "\\/|"):
            return True
    elif first.cells != ["0", "1"]:
        return not _may_be_masses(others if named or not corner else first.cells, len(first.cells) < len(rest[0].cells))
    elif len(rest[0].cells) > 2:
        return True
    if len(rest) > 1:
        raise InputError(
            f"{source}, row {first.number}: 0 and 1 may name the outputs, or be their probabilities; "
            "put a header such as y0,y1 on the table"
        )
    return False


def _may_be_masses(cells: Sequence[str], short: bool) -> bool:
    numbers = [cell for cell in cells if looks_numeric(cell)]
    whole = [cell for cell in numbers if cell.lstrip("-−").isdigit()]
    if len(whole) == len(numbers):
        return len(set(whole)) < len(whole) or (len(numbers) == len(cells) and set(whole) <= {"0", "1"} and not short)
    is_grid = len(numbers) == len(cells) == len(set(cells)) and cells[0].startswith(("-", "−"))
    return not is_grid


def _from_table(table: Spreadsheet, header_row: int, notes: list[str]) -> NoisyChannel:
    remarks = [
        it for it, name in enumerate(table.headings) if it and is_one_of(name, REMARKS) and _is_worded(table, it)
    ]
    notes += [f"the column {table.title(column)} was ignored" for column in remarks]
    columns = [column for column in range(len(table.headings)) if column not in remarks]
    names = _names_column(table, columns, bool(header_row))
    columns = [column for column in columns if column != names]
    inputs = None if names is None else table.labels(names)
    if inputs and is_one_of(inputs[-1], TOTAL) and table.estimates(columns)[-1].sum() > 1.5:
        raise InputError(f"{table.source}, row {table.row_numbers[-1]} is named like a row of totals; remove it")
    exact = zip(*map(table.numbers, columns), strict=True)
    rows = [_unrounded(row) for row in exact]
    for index, row in enumerate(rows):
        for column, mass in zip(columns, row, strict=True):
            if not 0 <= mass <= 1:
                raise InputError(f"{table.place(index, column)}: a probability must lie between 0 and 1")
    check_sums(rows, [f"{table.source}, row {number}" for number in table.row_numbers])
    outputs = [table.headings[column] for column in columns] if header_row else None
    channel = _channel(table.source, rows, inputs, outputs)
    header = f"below the header in row {header_row}" if header_row else "with no header"
    named = "" if names is None else f", named by {table.title(names) if names else 'the first column'},"
    channel.read_as = f"{len(rows):,} inputs{named} and {len(columns):,} outputs, {header}"
    channel.notes = tuple(notes)
    return channel


def _names_column(table: Spreadsheet, columns: list[int], headed: bool) -> int | None:
    """The first, if it has words or no heading, or if the rows sum to 1 without it; or else a last one of words."""
    if len(columns) == 1:
        return None
    if 2 * table.numeric_share(0) <= 1 or (headed and heading_key(table.headings[0]) in _CORNERS):
        return 0
    if all(table.texts(columns[-1])) and _is_worded(table, columns[-1]):
        return columns[-1]
    others = table.estimates(columns[1:]).sum(axis=1)
    is_distinct = len(set(table.texts(0))) == len(table.rows) > 1
    belongs = (abs(others + table.estimate(0) - 1) < 0.5).all()
    return 0 if (abs(others - 1) < 0.02).all() and is_distinct and not belongs else None


def _is_worded(table: Spreadsheet, column: int) -> bool:
    return table.numeric_share(column) == 0


def _unrounded(row: Sequence[Any]) -> list[Any]:
    """A program writes 1/3 as 0.3333333333333333, and a spreadsheet with a digit less. Either may miss the sum of 1."""
    try:
        floats = [float(cell) for cell in row]
    except (ValueError, TypeError, OverflowError):
        return list(row)
    if not any(map(looks_rounded, floats)) or abs((total := sum(floats)) - 1) > 1e-14 * len(floats):
        return list(row)
    exact = [rational(cell) for cell in row]
    return exact if sum(exact) == 1 else without_rounding(mass / total for mass in floats)


def _channel(source: str, *arguments: Any) -> NoisyChannel:
    try:
        return NoisyChannel(*arguments)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
