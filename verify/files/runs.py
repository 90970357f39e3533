"""Reading a learner's runs: the columns `setting`, `scale`, `loss` and, optionally, `replicate`."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from verify.errors import InputError
from verify.exact.numbers import extended, quoted
from verify.files.headings import TOTAL, first_of
from verify.files.spreadsheet import Spreadsheet, read_spreadsheet


class RunTable(NamedTuple):
    runs: list[tuple[str, float, float, str | None]]
    read_as: str
    notes: tuple[str, ...]


def read_runs(
    path: Path,
    sheet_name: str | None = None,
    setting: str = "setting",
    scale: str = "scale",
    loss: str = "loss",
    replicate: str | None = None,
) -> RunTable:
    """The runs in the columns with these headings."""
    sheet = read_spreadsheet(path, [setting, scale, loss, replicate or "replicate"], sheet_name)
    columns = {"settings": sheet.column(setting), "scales": sheet.column(scale), "losses": sheet.column(loss)}
    repeats = sheet.find("replicate") if replicate is None else sheet.column(replicate)
    replicates: list[str] | list[None] = [None] * len(sheet.rows)
    if repeats is not None and any(sheet.texts(repeats)):
        columns["replicates"], replicates = repeats, _labels(sheet, repeats)
    if len(set(columns.values())) < len(columns):
        raise InputError(f"{sheet.source}: one column is given two parts")
    scales, losses = (sheet.floats(columns[part]).tolist() for part in ("scales", "losses"))
    runs = list(zip(_labels(sheet, columns["settings"]), scales, losses, replicates, strict=True))
    parts = [f"{part} in {sheet.title(column)}" for part, column in columns.items()]
    if ignored := [column for column in range(len(sheet.headings)) if column not in columns.values()]:
        parts.append(f"ignored {', '.join(map(sheet.title, ignored))}")
    return RunTable(runs, "; ".join([str(sheet), *parts]), sheet.notes)


def _labels(sheet: Spreadsheet, column: int) -> list[str]:
    """The column's labels, each in one spelling, which the order of the rows has no part in."""
    labels = sheet.labels(column)
    if "" in labels:
        raise InputError(f"{sheet.place(labels.index(''), column)}: the cell is empty; fill it in on every row")
    if (row := first_of(labels, TOTAL)) is not None and labels.count(labels[row]) == 1:
        raise InputError(f"{sheet.place(row, column)}: {quoted(labels[row])} is named like a row of totals; remove it")
    if any("," in label for label in labels) and sheet.numeric_share(column) == 1:
        labels = [repr(value).removesuffix(".0") for value in sheet.floats(column).tolist()]
    spellings: dict[object, str] = {}
    by_use = sorted(Counter(labels).items(), key=lambda it: (-it[1], it[0]))
    usual = {label: spellings.setdefault(_meaning(label), label) for label, _ in by_use}
    return [usual[label] for label in labels]


def _meaning(label: str) -> object:
    """The same for 0.1 and 0.10, and for Small and small."""
    text = normalize("NFKC", label).casefold()
    try:
        return extended(text)
    except InputError:
        return text
