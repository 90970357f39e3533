"""Reading a decision problem from JSON or from a table."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from verify.channels.problem import MAX_MAGNITUDE, Problem
from verify.errors import InputError
from verify.exact.numbers import Extended, extended, quoted
from verify.files.cells import looks_numeric
from verify.files.exact_json import parse_json
from verify.files.headings import PRIOR, QUANTITY, STIMULUS, first_of
from verify.files.layout import heading_key
from verify.files.roles import Roles
from verify.files.spreadsheet import Spreadsheet, is_workbook, parse_spreadsheet, read_spreadsheet
from verify.files.text import read_text
from verify.files.totals import check_rows

_FIGURES = re.compile(r"[-0-9.,]*")
_SAFE_DIGITS = 15
_HEADINGS = PRIOR + STIMULUS + QUANTITY
_UTILITY = ("utility", "utilities", "payoff", "payoffs", "reward", "rewards")
_KEYS = (
    dict.fromkeys(PRIOR, "prior")
    | dict.fromkeys(STIMULUS, "stimuli")
    | dict.fromkeys(_UTILITY, "loss")
    | {"loss": "loss", "losses": "loss", "actions": "actions", "action": "actions"}
)


def read_problem(
    path: Path | str,
    *,
    sheet: str | None = None,
    stimuli: str | None = None,
    prior: str | None = None,
    actions: Sequence[str] = (),
    drop: Sequence[str] = (),
    drop_rows: Sequence[int] = (),
    keep_rows: bool = False,
    maximize: bool = False,
) -> Problem:
    """Read a problem from JSON, CSV, .xlsx or .ods. Its `read_as` says how, and its `notes` what was assumed.

    `stimuli` and `prior` name a table's columns. Those in `actions` are actions whatever they look like, and those in
    `drop` are left out, as are the rows numbered in `drop_rows`. With `keep_rows`, no row is taken for totals.
    With `maximize`, the table holds utilities.
    """
    path = Path(path)
    actions, drop = ([names] if isinstance(names, str) else names for names in (actions, drop))
    named = [name for name in (stimuli, prior, *actions, *drop) if name is not None]
    expected = (*_HEADINGS, *named)
    if is_workbook(path, sheet):
        table = read_spreadsheet(path, expected, sheet)
    elif not _is_json(text := read_text(path), str(path)):
        table = parse_spreadsheet(text, str(path), expected)
    elif named or drop_rows:
        raise InputError(f"{path} is JSON, whose keys say what is what; only a table has columns and rows to choose")
    else:
        return parse_problem(text, str(path), maximize)
    return _from_table(Roles(table.without_rows(drop_rows), stimuli, prior, actions, drop), keep_rows, maximize)


def parse_problem(text: str, source: str, maximize: bool = False) -> Problem:
    if _is_json(text, source):
        return _from_json(parse_json(text, source), source, maximize)
    return _from_table(
        Roles(parse_spreadsheet(text, source, _HEADINGS), None, None, (), ()), keep_rows=False, maximize=maximize
    )


def _is_json(text: str, source: str) -> bool:
    return source.lower().endswith(".json") or text.lstrip().startswith("{")


def _from_json(content: Any, source: str, maximize: bool) -> Problem:
    if not isinstance(content, dict):
        raise InputError(f'{source}: a problem is an object, such as {{"prior": [1, 1], "loss": [[0, 1], [1, 0]]}}')
    spellings: dict[str, str] = {}
    for key in content:
        meaning = _KEYS.get(heading_key(key), heading_key(key))
        if spellings.setdefault(meaning, key) != key:
            raise InputError(f"{source}: the keys {quoted(spellings[meaning])} and {quoted(key)} mean the same")
    fields = {meaning: content[key] for meaning, key in spellings.items()}
    unknown = [key for key in fields if key not in _KEYS]
    # A misspelt "prior" must not pass for a uniform one.
    if "loss" not in fields or (unknown and "prior" not in fields):
        found = f"; it has {', '.join(map(quoted, unknown[:5]))}" if unknown else ""
        raise InputError(f'{source}: a problem has "loss" and "prior", and may have "stimuli" and "actions"{found}')
    if heading_key(spellings["loss"]) in _UTILITY and not maximize:
        raise InputError(f"{source}: its key {quoted(spellings['loss'])} says that more is better; add --maximize")
    notes = [f"the key {quoted(key)} was ignored" for key in unknown[:5]]
    prior = fields.get("prior")
    if prior is None:
        notes.append("no prior is given, so it is uniform")
    elif isinstance(prior, list):
        _check_one_scale([str(weight) for weight in prior], f"{source}: prior")
        prior = [_percentage(weight, f"{source}: prior, row {row}") for row, weight in enumerate(prior, 1)]
    names = (fields.get(key) for key in ("stimuli", "actions"))
    labels = (list(map(_label, given)) if isinstance(given, list) else given for given in names)
    return _problem(source, notes, maximize, prior, _json_losses(fields["loss"]), *labels)


def _label(name: object) -> str:
    """A name on one line, without the control characters that a terminal would obey."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(name)).split())


def _percentage(cell: object, place: str) -> object:
    return extended(cell[:-1], place) / 100 if isinstance(cell, str) and cell.endswith("%") else cell


def _from_table(roles: Roles, keep_rows: bool, maximize: bool) -> Problem:
    sheet = roles.sheet
    stimuli = None if roles.names is None else _labels(sheet, roles.names, keep_rows)
    doubts = [] if keep_rows else check_rows(sheet, roles.names, roles.prior, roles.actions)
    problem = _problem(
        sheet.source,
        [*sheet.notes, *roles.notes, *doubts],
        maximize,
        None if roles.prior is None else _weights(sheet, roles.prior),
        _loss_table(sheet, roles.actions, maximize),
        stimuli,
        [_label(sheet.headings[column]) for column in roles.actions],
    )
    problem.read_as = f"{sheet}; {roles}"
    return problem


def _labels(sheet: Spreadsheet, column: int, keep_rows: bool) -> list[str]:
    labels = sheet.labels(column)
    if not keep_rows and (row := first_of(labels, PRIOR)) is not None:
        raise InputError(f"{sheet.place(row, column)}: the prior must be a column, with a row for each stimulus")
    return [_label(label) or f"row {number}" for label, number in zip(labels, sheet.row_numbers, strict=True)]


def _weights(sheet: Spreadsheet, column: int) -> list[Extended]:
    weights = sheet.numbers(column)
    for row, weight in enumerate(weights):
        if isinstance(weight, float) or weight.numerator < 0:
            raise InputError(f"{sheet.place(row, column)}: a weight must be finite, and not negative")
    if any("%" in text for text in sheet.texts(column)) and sum(weights) != 1:
        texts = [text for text, weight in zip(sheet.texts(column), weights, strict=True) if weight]
        _check_one_scale(texts, f"{sheet.source}, column {quoted(sheet.headings[column])}")
    return weights


def _check_one_scale(weights: list[str], place: str) -> None:
    """Beside 40%, a weight of 60 is probably not 6000%."""
    if any(text.endswith("%") for text in weights):
        for text in weights:
            if looks_numeric(text) and not text.endswith("%") and "/" not in text and not text.startswith(("0", ".")):
                raise InputError(f"{place}: {quoted(text)} stands among percentages; write % on all or on none")


def _loss_table(sheet: Spreadsheet, actions: list[int], maximize: bool) -> Any:
    floats = sheet.estimates(actions)
    if _lose_nothing(floats, ([cells[column] for column in actions] for cells in sheet.rows)):
        return floats
    return list(zip(*(_losses(sheet, column, maximize) for column in actions), strict=True))


def _json_losses(rows: Any) -> Any:
    with suppress(ValueError, TypeError):
        floats = np.array(rows, dtype=float)
        if floats.ndim == 2 and _lose_nothing(floats, rows):
            return floats
    return rows


def _lose_nothing(floats: np.ndarray, rows: Iterable[list[str]]) -> bool:
    """Whether each float prints as the decimal that was written. `Problem` then reads it exactly, and much faster."""
    return bool(np.all(np.abs(floats) <= MAX_MAGNITUDE)) and all(
        text == repr(value) or _are_short_decimals([text])
        for values, texts in zip(floats, rows, strict=True)
        if not _are_short_decimals(texts)
        for value, text in zip(values.tolist(), texts, strict=True)
    )


def _are_short_decimals(texts: list[str]) -> bool:
    return max(map(len, texts), default=0) <= _SAFE_DIGITS and _FIGURES.fullmatch("".join(texts)) is not None


def _losses(sheet: Spreadsheet, column: int, maximize: bool) -> list[Extended]:
    losses = sheet.numbers(column)
    name, forbidden = ("utility", -math.inf) if maximize else ("loss", math.inf)
    for row, loss in enumerate(losses):
        if loss == -forbidden if isinstance(loss, float) else abs(loss.numerator) // loss.denominator > MAX_MAGNITUDE:
            cause = f"a {name} must lie within ±{MAX_MAGNITUDE:g}, or be {forbidden} for a forbidden pair"
            raise InputError(f"{sheet.place(row, column)}: {cause}")
    return losses


def _problem(source: str, notes: list[str], maximize: bool, *arguments: Any) -> Problem:
    try:
        problem = Problem(*arguments, maximize=maximize)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    problem.notes = (*notes, *problem.notes)
    return problem
