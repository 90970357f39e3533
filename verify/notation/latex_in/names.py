r"""The names of letters with their subscripts, accents and primes: \hat p_{1}' is p̂_1'."""

import re
import unicodedata
from collections.abc import Sequence

from verify.notation.latex_in import vocabulary as words
from verify.notation.latex_in.atoms import Atom
from verify.notation.latex_in.tokens import SPACE, Token, Unreadable, spelling

_LOOKS = {"{", "}", SPACE, r"\rm", r"\it", r"\sf", r"\!", *words.UPRIGHT, *words.TEXT, *words.THIN_SPACES}
_SPELT = {r"\max": "max", r"\min": "min", r"\infty": "inf", "*": "star", r"\ast": "star", r"\star": "star"}


def subscript_words(subscript: Sequence[Token]) -> list[str]:
    """The letters, digits and signs of a subscript, without their fonts."""
    shown = (token.text for token in subscript if token.text not in _LOOKS)
    return [words.LETTERS.get(text) or _SPELT.get(text, text) for text in shown]


def subscript_text(atom: Atom) -> str:
    return "".join(subscript_words(atom.sub or ()))


def subscript_letters(atom: Atom) -> set[str]:
    """The letters in a subscript that could be variables. Upright ones spell a word."""
    is_word = any(token.text in words.UPRIGHT | words.TEXT or token.text == r"\rm" for token in atom.sub or ())
    return set() if is_word else set(subscript_words(atom.sub or ()))


def stem_of(atom: Atom) -> str:
    """The name without its subscript."""
    return _joined(atom, "")


def name_of(atom: Atom) -> str:
    subscript = subscript_text(atom).replace(",", "_")
    if atom.sub is not None and not re.fullmatch(r"\w+", subscript, re.ASCII):
        written = f"{atom.text}_{{{spelling(atom.sub)}}}"
        raise Unreadable(atom.place, f"{written} is not a name: a subscript may hold letters, digits and commas")
    return _joined(atom, subscript)


def name_or_stem(atom: Atom) -> str:
    """The name, for a survey that refuses nothing."""
    return _joined(atom, subscript_text(atom).replace(",", "_"))


def _joined(atom: Atom, subscript: str) -> str:
    parts = [atom.text, *[subscript] * bool(subscript), *["star"] * atom.marks.count("*")]
    return unicodedata.normalize("NFC", "_".join(parts) + "'" * atom.marks.count("'"))


def lone_name(atoms: Sequence[Atom]) -> str | None:
    """The name, if the atoms are one name and nothing more."""
    is_lone = len(atoms) == 1 and atoms[0].kind == "name" and atoms[0].sup is None
    return name_or_stem(atoms[0]) if is_lone else None
