"""Printed pieces of a formula, each as plain text and as LaTeX at once."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from verify.notation.glyphs import GREEK, code_points, glyph
from verify.notation.literals import short_text

# How tightly a piece binds. It is bracketed where a tighter one is needed.
QUANTIFIER, OR, AND, RELATION, SUM, SERIES, PRODUCT, POWER, ATOM = range(9)

_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde", "\u0307": "dot", "\u030c": "check", "\u20d7": "vec"}
_LOWERED = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


@dataclass(frozen=True)
class Piece:
    text: str
    latex: str
    binding: int = ATOM
    is_call: bool = False  # the text needs no brackets, though the LaTeX may

    def within(self, binding: int) -> "Piece":
        if self.binding >= binding:
            return self
        return Piece(self.text if self.is_call else f"({self.text})", rf"\left({self.latex}\right)")


def filled(plain: str, typeset: str, *parts: Piece, binding: int = ATOM) -> Piece:
    """The two templates, with the parts in place of each %s."""
    return Piece(plain % tuple(it.text for it in parts), typeset % tuple(it.latex for it in parts), binding)


def listed(parts: Iterable[Piece], plain: str = ", ", typeset: str = ", ", binding: int = ATOM) -> Piece:
    parts = list(parts)
    return Piece(plain.join(part.text for part in parts), typeset.join(part.latex for part in parts), binding)


def called(head: Piece, *arguments: Piece) -> Piece:
    return filled("%s(%s)", r"%s\left(%s\right)", head, listed(arguments))


def number_piece(value: Fraction) -> Piece:
    if value < 0:
        return filled("-%s", "-%s", number_piece(-value), binding=SUM)
    plain = short_text(value)
    if "/" in plain:
        return Piece(plain, r"\frac{{{}}}{{{}}}".format(*plain.split("/")), PRODUCT)
    if "e" in plain:
        return Piece(plain, r"{} \cdot 10^{{{}}}".format(*plain.split("e")), PRODUCT)
    return Piece(plain, plain)


def name_piece(name: str) -> Piece:
    return Piece(name, symbol_latex(name))


def symbol_latex(name: str) -> str:
    """A user's name for something, as inert LaTeX: `beta` is β, and `x_1` and `x1` have a subscript."""
    if (bare := name.rstrip("'′")) and bare != name:
        return symbol_latex(bare) + "'" * (len(name) - len(bare))
    marked = re.fullmatch(f"([^\\W\\d_])([{''.join(_ACCENTS)}])(_?[^\\W_]+)?", unicodedata.normalize("NFD", name))
    if marked:
        subscript = f"_{{{symbol_latex(marked[3].lstrip('_').translate(_LOWERED))}}}" if marked[3] else ""
        return rf"\{_ACCENTS[marked[2]]}{{{symbol_latex(marked[1])}}}{subscript}"
    match = re.fullmatch(r"([^\W\d_]+)(?:_?(\d+)|_([^\W_]+))?", name.translate(_LOWERED))
    stem, subscript = (match[1], match[2] or match[3]) if match else (name, "")
    stem = GREEK.get(stem, stem)
    if stem in GREEK.values():
        head = "\\" + stem
    else:
        inert = re.sub(r"[^A-Za-z0-9*'.,;:()\[\]|+/=-]", lambda match: _inert(match[0]), stem)
        head = inert if len(inert) == 1 else rf"\mathrm{{{inert}}}"
    return f"{head}_{{{symbol_latex(subscript)}}}" if subscript else head


def _inert(character: str) -> str:
    if character in "_ #$%&{}":
        return "\\" + character
    return f"{{{glyph(character) or code_points(character)}}}"
