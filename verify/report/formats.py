"""A table as Markdown, LaTeX and JSON. Text stays text in each."""

import json
import re
from collections.abc import Callable, Sequence

from verify.exact.glyphs import code_points, glyph
from verify.report.table import Cell, Math, Table

LATEX_PACKAGES = "amsmath,amssymb,array,booktabs,longtable"

_LATEX_TEXT = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': "''",
    "`": "'",
    "[": "{[}",
    "]": "{]}",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "§": r"\S{}",
    "…": r"\dots{}",
    "ñ": r"\~n",
    "é": r"\'e",
    "ö": r"\"o",
    "á": r"\'a",
    "ü": r"\"u",
    "q̄": r"$\bar q$",
}
_LATEX_ACCENTS = {"\u0304": r"\bar", "\u0302": r"\hat", "\u0303": r"\tilde"}


def markdown(table: Table) -> str:
    def line(cells: Sequence[Cell]) -> str:
        return "| " + " | ".join(_cell(cell, _markdown_text, _markdown_math, "<br>") for cell in cells) + " |"

    head = [f"# {_markdown_text(table.title)}", "", _markdown_text(table.caption), ""]
    return "\n".join([*head, line(table.columns), "|" + "---|" * len(table.columns), *map(line, table.rows)]) + "\n"


def latex(table: Table) -> str:
    """A `longtable` to paste or `\\input`, as wide as the text."""

    def line(cells: Sequence[Cell]) -> str:
        return " & ".join(_cell(cell, latex_text, _latex_math, r" \newline ") for cell in cells) + r" \\"

    columns = "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr {share:.3f}\linewidth-2\tabcolsep}}" for share in _shares(table)
    )
    header = [r"\toprule", line(table.columns), r"\midrule"]
    lines = [
        rf"% Needs \usepackage{{{LATEX_PACKAGES}}}",
        r"{\footnotesize\setlength{\LTcapwidth}{\linewidth}",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption[{{{latex_text(table.title)}}}]{{{latex_text(table.title)}. {latex_text(table.caption)}}} \\",
        *header,
        r"\endfirsthead",
        *header,
        r"\endhead",
        *(line(row) + r" \addlinespace" for row in table.rows),
        r"\bottomrule",
        r"\end{longtable}}",
    ]
    return "\n".join(lines) + "\n"


def latex_document(tables: Sequence[Table]) -> str:
    """A document that inputs each table's file."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[a3paper,landscape,margin=15mm]{geometry}",
        rf"\usepackage{{{LATEX_PACKAGES}}}",
        r"\begin{document}",
        *(rf"\input{{{table.name}.tex}}" for table in tables),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def as_json(table: Table) -> str:
    rows = [dict(zip(table.columns, map(plain, row), strict=True)) for row in table.rows]
    return (
        json.dumps({"title": table.title, "caption": table.caption, "rows": rows}, indent=1, ensure_ascii=False) + "\n"
    )


def plain(cell: Cell) -> str:
    return _cell(cell, str, lambda formula: formula.text, "\n")


def latex_text(text: str) -> str:
    """Text that pdflatex prints as it reads, with no package. A character it has no glyph for shows as its code."""
    units = re.findall(".[\u0302-\u0304]?", " ".join(text.split()))
    escaped = "".join(map(_latex_unit, units)).replace("}}$${}^{\\mathrm{", "").replace("}}$${}_{\\mathrm{", "")
    # A long number has no place to break but these.
    return re.sub(r"(\d{10})(?=\d{5})", r"\1\\allowbreak{}", escaped)


def _latex_unit(unit: str) -> str:
    if unit in _LATEX_TEXT:
        return _LATEX_TEXT[unit]
    base, accent = unit[0], unit[1:]
    symbol = base if accent and base.isascii() and base.isalnum() else glyph(base)
    if symbol is None:
        return unit if unit.isascii() and unit.isprintable() else code_points(unit)
    return f"${_LATEX_ACCENTS[accent]}{{{symbol}}}$" if accent else f"${symbol}$"


def _shares(table: Table) -> list[float]:
    """Each column's share of the width: more for long text, and enough for its longest word."""

    def need(cells: list[str]) -> float:
        lines = [line for cell in cells for line in cell.split("\n")]
        longest_word = max((len(word) for line in lines for word in line.split()), default=0)
        return 3 + max(min(longest_word, 30), 2 * max(map(len, lines)) ** 0.6)

    needs = [need(list(map(plain, column))) for column in zip(table.columns, *table.rows, strict=True)]
    return [0.995 * each / sum(needs) for each in needs]


def _cell(cell: Cell, text: Callable[[str], str], math: Callable[[Math], str], line_break: str) -> str:
    lines = cell if isinstance(cell, tuple) else (cell,)
    return line_break.join(math(line) if isinstance(line, Math) else text(line) for line in lines if line != "")


def _latex_math(formula: Math) -> str:
    return f"${formula.latex}$"


def _markdown_math(formula: Math) -> str:
    # In a Markdown table a bar ends the cell, even inside mathematics.
    return "$`" + formula.unbroken.replace(r"\|", r"\Vert ").replace("|", r"\vert ") + "`$"


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]|$~&]|<(?=[A-Za-z/!?])|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))
