"""A line of a printed proof, which plain text, LaTeX and HTML each set in their own way."""

from typing import NamedTuple


class Formula(NamedTuple):
    text: str
    latex: str


class Citation(NamedTuple):
    """The name of a lemma. If the lemma is a claim, it starts with the claim's id."""

    text: str


class Line(NamedTuple):
    depth: int
    parts: tuple[str | Formula | Citation, ...]

    @property
    def text(self) -> str:
        return "  " * self.depth + "".join(part if isinstance(part, str) else part.text for part in self.parts)
