"""Reading a learner's runs: the columns `setting`, `scale`, `loss` and, optionally, `replicate`."""

from pathlib import Path

from verify.errors import InputError
from verify.files.spreadsheet import Spreadsheet, read_spreadsheet


def read_runs(path: Path) -> list[tuple[str, float, float, str | None]]:
    sheet = read_spreadsheet(path, ["setting", "scale", "loss", "replicate"])
    setting, scale, loss = (sheet.column(name) for name in ("setting", "scale", "loss"))
    replicate = sheet.find("replicate")
    replicates = [None] * len(sheet.rows) if replicate is None else _labels(sheet, replicate)
    scales, losses = sheet.floats(scale).tolist(), sheet.floats(loss).tolist()
    return list(zip(_labels(sheet, setting), scales, losses, replicates, strict=True))


def _labels(sheet: Spreadsheet, column: int) -> list[str]:
    labels = sheet.texts(column)
    if "" in labels:
        raise InputError(f"{sheet.place(labels.index(''), column)}: the cell is empty; fill it in on every row")
    return labels
