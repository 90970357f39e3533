"""How a solution from either solver is shown: in a notebook, on the command line and as pandas objects."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import mpmath
import numpy as np

from verify.errors import InputError
from verify.exact.display import html_table
from verify.exact.numbers import short_text
from verify.exact.quantity import Quantity
from verify.generators.model import Generator
from verify.generators.reading import for_result

TABLE_DIGITS = 12
_MOST_ROWS, _MOST_COLUMNS = 12, 8


class Presented:
    """What the solutions of both solvers share."""

    problem: Any
    generator: Generator
    loss: Any

    @property
    def unit(self) -> str | None:
        """That of I: `"nats"`, `"bits"`, or None for a generator that has none."""
        return self.generator.unit

    @property
    def utility(self) -> Any:
        """The mean utility, which is −L."""
        return negated(self.loss)

    def to_pandas(self, result: str = "channel") -> Any:
        """`channel` or `hedge` as a labelled frame of floats, or `marginal` or `multipliers` as a series."""
        for_result(self.generator)
        pandas = imported_pandas()
        stimuli = pandas.Index(self.problem.stimuli, name="stimulus")
        actions = pandas.Index(self.problem.actions, name="action")
        if result not in ("channel", "hedge", "marginal", "multipliers"):
            raise InputError(f"to_pandas takes channel, hedge, marginal or multipliers, not {result!r}")
        values = np.array(getattr(self, result), dtype=float)[()]
        if result in ("channel", "hedge"):
            return pandas.DataFrame(values, stimuli, actions)
        return pandas.Series(values, actions if result == "marginal" else stimuli, name=result)


def imported_pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise ImportError("to_pandas needs pandas: pip install pandas") from None
    return pandas


def negated(value: Any) -> Any:
    """Of a float, a `Quantity` or None, with no rounding."""
    if not isinstance(value, Quantity):
        return None if value is None else 0.0 - value
    lower, upper = (mpmath.fneg(end, exact=True) for end in (value.upper, value.lower))
    return replace(value, lower=lower, upper=upper, exact=None if value.exact is None else -value.exact)


def signed(value: Any, problem: Any) -> Any:
    """A loss, as a number of the kind that the problem's table holds."""
    return negated(value) if problem.maximize else value


def with_unit(value: object, generator: Generator) -> str:
    return f"{bare(value)} {generator.unit}" if generator.unit else str(bare(value))


def bare(value: Any) -> Any:
    """Without the assumption that a quantity prints with, for a place that names it once."""
    return replace(value, caveats=frozenset()) if isinstance(value, Quantity) else value


def heading(label: str, generator: Generator) -> str:
    return f"{label} ({generator.unit})" if generator.unit else label


def mean_row(solution: Any) -> tuple[str, Any]:
    return ("utility U", solution.utility) if solution.problem.maximize else ("loss L", solution.loss)


def figures_text(solution: Any) -> str:
    """F, L and I for a `repr`, with the assumption that they rest on."""
    label, mean = mean_row(solution)
    information = with_unit(solution.information, solution.generator)
    assumption = ", assuming that f is convex" * solution.generator.assumed_convex
    return f"F={bare(solution.free_energy)}, {label[-1]}={bare(mean)}, I={information}{assumption}"


def solution_html(solution: Any, *more: tuple[str, str]) -> str:
    """The figures, with `more` rows, and the channel."""
    problem = solution.problem
    fields = [("generator", solution.generator.name), ("β", short_text(solution.beta))]
    fields.append(("free energy F", solution.free_energy))
    if solution.support:
        fields += [mean_row(solution), (heading("information I", solution.generator), solution.information), *more]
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
    return str(replace(bare(value), digits=min(value.digits, TABLE_DIGITS))).partition(" = ")[0]
