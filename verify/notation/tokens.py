"""Cutting a typed statement into tokens, and pointing at a place in it."""

import itertools
import re
import unicodedata
from typing import NamedTuple

from verify.errors import InputError
from verify.limits import MAX_EXPRESSION_LENGTH, MAX_NESTING
from verify.notation.literals import quoted

EVERY_ENTRY = "for every entry"
TOO_DEEP = f"an expression may be nested at most {MAX_NESTING} deep"

_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_SIGN = re.compile(r"\*\*|<=|>=|==|!=|->|for\s+every\s+entry\b|[-+*/^()\[\],;|<>=!−·⋅×≤⩽≥⩾≠→‖∥∑∞]")
_SPELLINGS = {"**": "^", "=": "==", "−": "-", "≠": "!=", "→": "->", "∥": "‖", "∞": "inf"}
_SPELLINGS |= {"·": "*", "⋅": "*", "×": "*", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">="}
_SUGGESTIONS = {
    "{": "use round brackets",
    "}": "use round brackets",
    "&": "join relations with and",
    "√": "write sqrt(x)",
    "½": "write 1/2",
    "%": "write 5% as 0.05",
}
_CONTEXT = 30


class Token(NamedTuple):
    kind: str  # "number", "name", "end", or the sign itself
    text: str
    start: int
    end: int


def is_name(text: str) -> bool:
    return bool(text) and _name_end(text, 0) == len(text)


def name_parts(name: str) -> list[str]:
    """The stem and the subscripts: x_i and xᵢ are both x and i."""
    marked = re.sub(r"([₀-ₜᵢ-ᵪⱼ]+)", r"_\1", name.rstrip("'′″"))
    return unicodedata.normalize("NFKC", marked).split("_")


def complaint(text: str, place: int, cause: str) -> InputError:
    """An error that shows the text around the place, with a mark under it."""
    before, after = text[max(0, place - _CONTEXT) : place], text[place : place + _CONTEXT]
    shown = "".join(c if c.isprintable() else " " for c in before + after)
    lead, trail = "…" * (place > _CONTEXT), "…" * (len(text) > place + _CONTEXT)
    column = len(lead) + sum(not unicodedata.combining(c) for c in before)
    return InputError(f"cannot read {quoted(text)}: {cause}\n  {lead}{shown}{trail}\n  {' ' * column}^")


def tokens(text: str) -> list[Token]:
    """A raised run such as the one in eˣ becomes a power in brackets. A generator's name in D[…] is one token."""
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise InputError(
            f"cannot read {quoted(text)}: an expression may have at most {MAX_EXPRESSION_LENGTH:,} characters"
        )
    for place, depth in enumerate(itertools.accumulate((c == "(") - (c == ")") for c in text)):
        if depth > MAX_NESTING:
            raise complaint(text, place, TOO_DEEP)
    found: list[Token] = []
    place = 0
    while place < len(text):
        if text[place].isspace():
            place += 1
            continue
        if _is_raised(text[place]):
            found += _raised(text, place)
        elif text[place] == "[" and found and found[-1].text == "D" and (end := text.find("]", place)) > 0:
            found.append(Token("generator", text[place + 1 : end].strip(), place, end + 1))
        elif token := _token(text, place):
            found.append(token)
        else:
            advice = _SUGGESTIONS.get(text[place], "use numbers, names, + - * / ^ and functions such as log and sqrt")
            raise complaint(text, place, f"{text[place]!r} is not allowed; {advice}")
        place = found[-1].end
    return [*found, Token("end", "", len(text), len(text))]


def _token(text: str, place: int) -> Token | None:
    if match := _NUMBER.match(text, place):
        return Token("number", match[0], place, match.end())
    if match := _SIGN.match(text, place):
        sign = _SPELLINGS.get(match[0]) or " ".join(match[0].split())
        return Token("name" if sign == "inf" else sign, sign, place, match.end())
    end = _name_end(text, place)
    return Token("name", unicodedata.normalize("NFC", text[place:end]), place, end) if end > place else None


def _name_end(text: str, place: int) -> int:
    if _is_raised(text[place]) or not text[place].isidentifier():
        return place
    end = place + 1
    while end < len(text) and _continues_name(text[end]):
        end += 1
    return end


def _continues_name(character: str) -> bool:
    is_part = character in "'′″₀₁₂₃₄₅₆₇₈₉" or f"x{character}".isidentifier()
    return is_part and character != "·" and not _is_raised(character)


def _is_raised(character: str) -> bool:
    return unicodedata.decomposition(character).startswith("<super>")


def _raised(text: str, start: int) -> list[Token]:
    run = "".join(itertools.takewhile(_is_raised, text[start:]))
    end = start + len(run)
    following = text[end:].lstrip()
    if re.search("[²³]{2}", run) or following.startswith(("^", "**")) or (following and _is_raised(following[0])):
        raise complaint(text, start, "write this power with ^ and brackets, as in x^23 or (x^2)^3")
    try:
        inner = tokens(f"^({unicodedata.normalize('NFKC', run)})")[:-1]
    except InputError:
        raise complaint(text, start, f"{quoted(run)} is not allowed; write a power with ^") from None
    return [token._replace(start=start, end=end) for token in inner]
