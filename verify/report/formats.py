"""A table as Markdown, LaTeX and JSON. Text stays text in each."""

import json
import re
import unicodedata
from collections.abc import Callable, Sequence

from verify.notation.glyphs import code_points, glyph
from verify.report.table import Cell, Math, Table

LATEX_PACKAGES = "amsmath,amssymb,array,booktabs,longtable"

# LaTeX's default font lacks the ogonek and a few letters.
_IN_T1 = r"{{\fontencoding{{T1}}\selectfont{}}}"
_ACCENTS_ABOVE = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", "`'^~=u.\"rHv", strict=True)
)
_ACCENTS_BELOW = {"\u0323": "d", "\u0326": "textcommabelow", "\u0327": "c", "\u0328": "k", "\u0331": "b"}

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
    "¡": r"\textexclamdown{}",
    "¿": r"\textquestiondown{}",
    "£": r"\pounds{}",
    "€": r"\texteuro{}",
    "°": r"\textdegree{}",
    **{
        letter: rf"\{name}{{}}"
        for letter, name in zip("ßæÆœŒøØłŁı", ["ss", "ae", "AE", "oe", "OE", *"oOlLi"], strict=True)
    },
    **{
        letter: _IN_T1.format("\\" + name)
        for letter, name in zip("ðÐþÞđĐŋŊ", ["dh", "DH", "th", "TH", "dj", "DJ", "ng", "NG"], strict=True)
    },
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
    units = re.findall(".[\u0302-\u0304]?", " ".join(unicodedata.normalize("NFC", text).split()))
    escaped = "".join(map(_latex_unit, units)).replace("}}$${}^{\\mathrm{", "").replace("}}$${}_{\\mathrm{", "")
    # A long number has no place to break but these.
    return re.sub(r"(\d{10})(?=\d{5})", r"\1\\allowbreak{}", escaped)


def _latex_unit(unit: str) -> str:
    if unit in _LATEX_TEXT:
        return _LATEX_TEXT[unit]
    if letter := _accented_letter(unit):
        return letter
    base, accent = unit[0], unit[1:]
    symbol = base if accent and base.isascii() and base.isalnum() else glyph(base)
    if symbol is None:
        return unit if unit.isascii() and unit.isprintable() else code_points(unit)
    return f"${_LATEX_ACCENTS[accent]}{{{symbol}}}$" if accent else f"${symbol}$"


def _accented_letter(unit: str) -> str | None:
    """A Latin letter with its accents, such as ő or ễ."""
    letter, *marks = list(unicodedata.normalize("NFD", unit))
    accents = _ACCENTS_ABOVE | _ACCENTS_BELOW
    if len(unit) > 1 or not (marks and letter.isascii() and letter.isalpha() and set(marks) <= accents.keys()):
        return None
    if letter in "ij" and set(marks) & _ACCENTS_ABOVE.keys():
        letter = "\\" + letter
    # An accent above can be set only on a bare letter, so those below come last.
    for mark in sorted(marks, key=_ACCENTS_BELOW.__contains__):
        command = accents[mark]
        letter = rf"\{command}{{{letter}}}" if command.isalpha() or len(letter) > 1 else rf"\{command}{letter}"
    return _IN_T1.format(letter) if "\u0328" in marks else letter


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
