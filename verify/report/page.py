"""The report: one HTML page that needs no network, with MathML for its formulas."""

import base64
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import jinja2
from markupsafe import Markup
from matplotlib.figure import Figure

from verify.claims.outcomes import MEANINGS, Outcome
from verify.exact.display import mathml
from verify.notation.prose import Citation, Formula, Line
from verify.report.ledger import RECONSTRUCTED
from verify.report.plots.style import render
from verify.report.table import Cell, Math, Table


def report_page(
    title: str, outcomes: Sequence[Outcome], tables: Sequence[Table], figures: Sequence[tuple[str, Figure]]
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("verify.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "mathml": _mathml,
        "cell": _cell,
        "nested": _nested,
        "step": partial(_step, ids={it.id for it in outcomes}),
    }
    return environment.get_template("report.html").render(
        title=title,
        outcomes=outcomes,
        counts=Counter(outcome.verdict for outcome in outcomes),
        meanings=MEANINGS,
        caveat=RECONSTRUCTED if any(outcome.origin == "reconstructed" for outcome in outcomes) else "",
        tables=tables,
        plots=[(caption, base64.b64encode(render(figure, "svg")).decode()) for caption, figure in figures],
    )


def _mathml(formula: Math | Outcome | Formula) -> Markup:
    return Markup(mathml(Math("", formula.latex).unbroken))


def _cell(cell: Cell) -> Markup:
    lines = cell if isinstance(cell, tuple) else (cell,)
    return Markup("").join(
        Markup("<div>{}</div>").format(_mathml(line) if isinstance(line, Math) else line) for line in lines
    )


def _nested(lines: Sequence[Line]) -> list[tuple[Line, Any]]:
    """Each line with the deeper ones that follow it."""
    levels: list[tuple[int, list[tuple[Line, Any]]]] = [(-1, [])]
    for line in lines:
        while levels[-1][0] >= line.depth:
            levels.pop()
        reasons: list[tuple[Line, Any]] = []
        levels[-1][1].append((line, reasons))
        levels.append((line.depth, reasons))
    return levels[0][1]


def _step(line: Line, ids: set[str]) -> Markup:
    def shown(part: str | Formula | Citation) -> str:
        if isinstance(part, Citation) and (cited := part.text.partition(" ")[0]) in ids:
            return Markup('<a href="#claim-{}">{}</a>').format(cited, part.text)
        return _mathml(part) if isinstance(part, Formula) else getattr(part, "text", str(part))

    return Markup("").join(map(shown, line.parts))
