"""Reading a learner's runs: the columns `setting`, `scale`, `loss` and, optionally, `replicate`."""

from pathlib import Path
from unicodedata import normalize

from verify.errors import InputError
from verify.exact.numbers import extended
from verify.files.spreadsheet import Spreadsheet, read_spreadsheet


def read_runs(path: Path) -> list[tuple[str, float, float, str | None]]:
    sheet = read_spreadsheet(path, ["setting", "scale", "loss", "replicate"])
    setting, scale, loss = (sheet.column(name) for name in ("setting", "scale", "loss"))
    replicate = sheet.find("replicate")
    replicates = (
        [None] * len(sheet.rows) if replicate is None or not any(sheet.texts(replicate)) else _labels(sheet, replicate)
    )
    scales, losses = sheet.floats(scale).tolist(), sheet.floats(loss).tolist()
    return list(zip(_labels(sheet, setting), scales, losses, replicates, strict=True))


def _labels(sheet: Spreadsheet, column: int) -> list[str]:
    """The column's labels, each as it was first spelt."""
    labels = sheet.texts(column)
    if "" in labels:
        raise InputError(f"{sheet.place(labels.index(''), column)}: the cell is empty; fill it in on every row")
    spellings: dict[object, str] = {}
    first_spelling = {label: spellings.setdefault(_meaning(label), label) for label in dict.fromkeys(labels)}
    return [first_spelling[label] for label in labels]


def _meaning(label: str) -> object:
    """The same for 0.1 and 0.10, and for Small and small."""
    text = normalize("NFKC", label).casefold()
    try:
        return extended(text)
    except InputError:
        return text
