"""Tables of a solution from either solver, for a notebook and for the command line."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

from verify.exact.display import html_table
from verify.exact.numbers import short_text

TABLE_DIGITS = 12
_MOST_ROWS, _MOST_COLUMNS = 12, 8


def solution_html(solution: Any, *more: tuple[str, str]) -> str:
    """The figures, with `more` rows, and the channel."""
    problem = solution.problem
    fields = [("generator", solution.generator.name), ("β", short_text(solution.beta))]
    fields.append(("free energy F", solution.free_energy))
    if solution.support:
        fields += [("loss L", solution.loss), ("information I (nats)", solution.information), *more]
        fields.append(("support", f"{len(solution.support)} of {problem.shape[1]} actions"))
    notes = [*problem.notes, *solution.notes, *["the accuracy asked for was not reached"] * (not solution.reached)]
    figures = html_table(["quantity", "value"], [*fields, *(("note", note) for note in notes)])
    if not solution.support:
        return figures
    rows, columns, whole = shown_cells(solution, _MOST_ROWS, _MOST_COLUMNS)
    lines = [*((problem.stimuli[s], solution.channel[s]) for s in rows), ("marginal m", solution.marginal)]
    return figures + html_table(
        ["channel W", *(problem.actions[a] for a in columns)],
        [[label, *(cell_text(values[a]) for a in columns)] for label, values in lines],
        "" if whole else f"The first {len(rows)} stimuli, and {len(columns)} of the actions in use",
    )


def shown_cells(solution: Any, most_rows: int, most_columns: int) -> tuple[range, list[int], bool]:
    """The rows and columns of a table of the channel, and whether they are all that it uses."""
    problem = solution.problem
    rows = range(min(problem.shape[0], most_rows))
    # A stimulus of probability zero may be given an action outside the support.
    unseen = (solution.channel[s] for s in rows if not problem.prior_array[s])
    used = sorted({*solution.support, *(a for row in unseen for a, entry in enumerate(row) if float(entry) == 1)})
    return rows, used[:most_columns], len(rows) == problem.shape[0] and len(used) <= most_columns


def cell_text(value: Any) -> str:
    """A float, a `Quantity` or None, short enough for a table."""
    if isinstance(value, float):
        return "undefined" if math.isnan(value) else f"{value:.{TABLE_DIGITS - 4}g}"
    if value is None:
        return "undefined"
    return str(replace(value, digits=min(value.digits, TABLE_DIGITS))).partition(" = ")[0]
