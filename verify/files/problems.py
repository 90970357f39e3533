"""Reading a decision problem from JSON or from a spreadsheet's CSV."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from verify.channels.problem import MAX_MAGNITUDE, Problem
from verify.errors import InputError
from verify.exact.numbers import Extended, extended, quoted
from verify.files.cells import looks_numeric
from verify.files.exact_json import parse_json
from verify.files.layout import heading_key
from verify.files.spreadsheet import Spreadsheet, parse_spreadsheet
from verify.files.text import read_text

_PRIOR = ("prior", "priors", "probability", "prior probability")
_STIMULUS = ("stimulus", "stimuli", "state", "states", "scenario")
_TOTAL = ("total", "totals", "sum", "grand total")
_REMARKS = ("note", "notes", "remark", "remarks", "comment", "comments", "description")
_SHORT_DECIMAL = re.compile(r"-?[0-9.,]{1,15}")
_KEYS = ("prior", "loss", "stimuli", "actions")


def read_problem(path: Path | str) -> Problem:
    """Read a problem from a JSON or CSV file. Its `notes` say what was assumed."""
    return parse_problem(read_text(Path(path)), str(path))


def parse_problem(text: str, source: str) -> Problem:
    if source.lower().endswith(".json") or text.lstrip().startswith("{"):
        return _from_json(parse_json(text, source), source)
    return _from_spreadsheet(parse_spreadsheet(text, source, _PRIOR + _STIMULUS))


def _from_json(content: Any, source: str) -> Problem:
    if not isinstance(content, dict):
        raise InputError(f'{source}: a problem is an object, such as {{"prior": [1, 1], "loss": [[0, 1], [1, 0]]}}')
    fields = {heading_key(key): value for key, value in content.items()}
    if len(fields) < len(content):
        raise InputError(f"{source}: two keys differ only in case or spacing")
    unknown = [key for key in fields if key not in _KEYS]
    # A misspelt "prior" must not pass for a uniform one.
    if "loss" not in fields or (unknown and "prior" not in fields):
        found = f"; it has {', '.join(map(quoted, unknown[:5]))}" if unknown else ""
        raise InputError(f'{source}: a problem has "loss" and "prior", and may have "stimuli" and "actions"{found}')
    notes = [f"the key {quoted(key)} was ignored" for key in unknown[:5]]
    prior = fields.get("prior")
    if prior is None:
        notes.append("no prior is given, so it is uniform")
    elif isinstance(prior, list):
        _check_one_scale([str(weight) for weight in prior], f"{source}: prior")
        prior = [_percentage(weight, f"{source}: prior, row {row}") for row, weight in enumerate(prior, 1)]
    names = (fields.get(key) for key in ("stimuli", "actions"))
    labels = (list(map(_label, given)) if isinstance(given, list) else given for given in names)
    return _problem(source, notes, prior, _json_losses(fields["loss"]), *labels)


def _label(name: object) -> str:
    """A name on one line, without the control characters that a terminal would obey."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(name)).split())


def _percentage(cell: object, place: str) -> object:
    return extended(cell[:-1], place) / 100 if isinstance(cell, str) and cell.endswith("%") else cell


def _from_spreadsheet(sheet: Spreadsheet) -> Problem:
    prior = sheet.find(*_PRIOR)
    remarks = [
        column
        for column, heading in enumerate(sheet.headings)
        if column and heading_key(heading) in _REMARKS and sheet.numeric_share(column) == 0
    ]
    others = [column for column in range(len(sheet.headings)) if column != prior and column not in remarks]
    labels = _label_column(sheet, others, prior)
    actions = [column for column in others[_is_row_index(sheet) :] if column != labels]
    if not actions:
        raise InputError(f"{sheet.source} has no column of losses; each action needs one")
    for column in actions:
        if not sheet.headings[column]:
            raise InputError(f"{sheet.source}: column {column + 1} has no heading; name its action")
    notes = ["there is no prior column, so the prior is uniform"] * (prior is None)
    notes += [f"no column names the stimuli, so {quoted(sheet.headings[actions[0]])} is an action"] * (labels is None)
    notes += [f"the column {quoted(sheet.headings[column])} was ignored" for column in remarks]
    stimuli = None if labels is None else _labels(sheet, labels)
    return _problem(
        sheet.source,
        notes,
        None if prior is None else _weights(sheet, prior),
        _loss_table(sheet, actions),
        stimuli,
        [_label(sheet.headings[column]) for column in actions],
    )


def _is_row_index(sheet: Spreadsheet) -> bool:
    """Whether the first column is the unnamed count of rows that pandas and R write."""
    counts = ([str(row + start) for row in range(len(sheet.rows))] for start in (0, 1))
    return not sheet.headings[0] and sheet.texts(0) in counts


def _label_column(sheet: Spreadsheet, others: list[int], prior: int | None) -> int | None:
    if (named := sheet.find(*_STIMULUS)) is not None:
        return named
    worded = next((column for column in others if sheet.numeric_share(column) == 0 and sheet.rows[0][column]), None)
    if worded is not None and worded in (*others[: 1 + _is_row_index(sheet)], others[-1]) and _has_words(sheet, worded):
        return worded
    return 0 if prior == 1 or (prior != 0 and not sheet.headings[0]) else None


def _has_words(sheet: Spreadsheet, column: int) -> bool:
    """Whether a column without numbers holds labels, and not losses in a form that we do not read, such as $5."""
    return all(any(map(str.isalpha, text)) for text in sheet.texts(column) if text)


def _labels(sheet: Spreadsheet, column: int) -> list[str]:
    labels = sheet.texts(column)
    for row, label in enumerate(labels):
        if heading_key(label) in _PRIOR:
            raise InputError(f"{sheet.place(row, column)}: the prior must be a column, with a row for each stimulus")
    if heading_key(labels[-1]).rstrip(":") in _TOTAL:
        place = sheet.place(len(labels) - 1, column)
        raise InputError(f"{place}: {quoted(labels[-1])} looks like a row of totals; delete it, or rename the stimulus")
    return [_label(label) or f"row {number}" for label, number in zip(labels, sheet.row_numbers, strict=True)]


def _weights(sheet: Spreadsheet, column: int) -> list[Extended]:
    weights = sheet.numbers(column)
    for row, weight in enumerate(weights):
        if not 0 <= weight < math.inf:
            raise InputError(f"{sheet.place(row, column)}: a weight must be finite, and not negative")
    if sum(weights) != 1:
        texts = [text for text, weight in zip(sheet.texts(column), weights, strict=True) if weight]
        _check_one_scale(texts, f"{sheet.source}, column {quoted(sheet.headings[column])}")
    return weights


def _check_one_scale(weights: list[str], place: str) -> None:
    """Beside 40%, a weight of 60 is probably not 6000%."""
    if any(text.endswith("%") for text in weights):
        for text in weights:
            if looks_numeric(text) and not text.endswith("%") and "/" not in text and not text.startswith(("0", ".")):
                raise InputError(f"{place}: {quoted(text)} stands among percentages; write % on all or on none")


def _loss_table(sheet: Spreadsheet, actions: list[int]) -> Any:
    with suppress(InputError):
        floats = np.column_stack([sheet.floats(column) for column in actions])
        if _lose_nothing(floats, ([cells[column] for column in actions] for cells in sheet.rows)):
            return floats
    return list(zip(*(_losses(sheet, column) for column in actions), strict=True))


def _json_losses(rows: Any) -> Any:
    with suppress(ValueError, TypeError):
        floats = np.array(rows, dtype=float)
        if floats.ndim == 2 and _lose_nothing(floats, rows):
            return floats
    return rows


def _lose_nothing(floats: np.ndarray, rows: Iterable[list[str]]) -> bool:
    """Whether each float prints as the decimal that was written. `Problem` then reads it exactly, and much faster."""
    return bool(np.all(np.abs(floats) <= MAX_MAGNITUDE)) and all(
        _SHORT_DECIMAL.fullmatch(text) or text == repr(value)
        for values, texts in zip(floats, rows, strict=True)
        for value, text in zip(values.tolist(), texts, strict=True)
    )


def _losses(sheet: Spreadsheet, column: int) -> list[Extended]:
    losses = sheet.numbers(column)
    for row, loss in enumerate(losses):
        if loss == -math.inf if isinstance(loss, float) else abs(loss.numerator) // loss.denominator > MAX_MAGNITUDE:
            cause = f"a loss must lie within ±{MAX_MAGNITUDE:g}, or be inf for a forbidden pair"
            raise InputError(f"{sheet.place(row, column)}: {cause}")
    return losses


def _problem(source: str, notes: list[str], *arguments: Any) -> Problem:
    try:
        problem = Problem(*arguments)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    problem.notes = (*notes, *problem.notes)
    return problem
