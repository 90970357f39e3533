"""Printed pieces of a formula, each as plain text and as LaTeX at once."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from verify.notation.glyphs import GREEK, VARIANT_LETTERS, code_points, glyph
from verify.notation.literals import short_text

# How tightly a piece binds. It is bracketed where a tighter one is needed.
QUANTIFIER, OR, AND, RELATION, SUM, SERIES, PRODUCT, POWER, ATOM = range(9)

_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde", "\u0307": "dot", "\u030c": "check", "\u20d7": "vec"}
_ACCENTS |= {"\u0301": "acute", "\u0300": "grave", "\u0308": "ddot", "\u0306": "breve", "\u030a": "mathring"}
_MARKS = f"[{''.join(_ACCENTS)}]+"
_CEDILLA = "\u0327"
_COMMANDS = {*GREEK.values(), *VARIANT_LETTERS}
_LETTER = rf"{'|'.join(sorted(_COMMANDS))}|[^\W\d_](?:_(?:bold|cal|bb))?"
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
    if marked := re.fullmatch(rf"({_LETTER})({_MARKS})(?:_?(\d+)|_(.+))?", _decomposed(name.translate(_LOWERED))):
        head, subscript = _accented(symbol_latex(marked[1]), marked[2]), marked[3] or marked[4]
        return f"{head}_{{{symbol_latex(subscript)}}}" if subscript else head
    match = re.fullmatch(r"([^\W\d_]+)(?:_?(\d+)|_([^\W_]+))?", name.translate(_LOWERED))
    stem, subscript = (match[1], match[2] or match[3]) if match else (name, "")
    stem = GREEK.get(stem, stem)
    if stem in _COMMANDS:
        head = "\\" + stem
    else:
        inert = re.sub(
            rf"([^\W_])({_MARKS}|{_CEDILLA})|[^A-Za-z0-9*'.,;:()\[\]|+/=-]", _inert_or_accented, _decomposed(stem)
        )
        head = inert if len(inert) == 1 else rf"\mathrm{{{inert}}}"
    return f"{head}_{{{symbol_latex(subscript)}}}" if subscript else head


def _decomposed(name: str) -> str:
    """With the accents apart from their letters. A sign such as ≠ stays whole."""
    return "".join(unicodedata.normalize("NFD", it) if it.isalpha() else it for it in name)


def _accented(letter: str, marks: str) -> str:
    for mark in marks:
        letter = rf"\{_ACCENTS[mark]}{{{letter}}}"
    return letter


def _inert_or_accented(match: re.Match[str]) -> str:
    letter, marks = match.groups()
    if letter is None:
        return _inert(match[0])
    if marks == _CEDILLA:
        return rf"\mbox{{\c{{{letter}}}}}" if letter.isascii() else _inert(letter) + _inert(marks)
    return _accented(letter if letter.isascii() else _inert(letter), marks)


def _inert(character: str) -> str:
    if character in "_ #$%&{}":
        return "\\" + character
    return f"{{{glyph(character) or code_points(character)}}}"
