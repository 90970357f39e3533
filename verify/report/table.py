"""A table of text and mathematics, apart from the formats that it is written in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Math:
    """A formula, as plain text and as LaTeX without the dollars. Only the product writes the LaTeX."""

    text: str
    latex: str

    @property
    def unbroken(self) -> str:
        """The LaTeX without its places to break a line, which only TeX can use."""
        return self.latex.replace(r"}\allowbreak \text{", "").replace(r"\allowbreak", "")


def breakable(latex: str) -> str:
    """A statement's LaTeX with brackets that do not stretch, which let it break across lines."""
    return latex.replace(r"\left(", "(").replace(r"\right)", ")")


# A string is always escaped. A tuple is a cell of several lines.
Cell: TypeAlias = str | Math | tuple[str | Math, ...]


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
