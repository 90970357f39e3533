"""LaTeX as TeX sees it: commands and single characters, each with its place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from verify.errors import InputError
from verify.notation.literals import quoted

SPACE, PARAGRAPH = " ", r"\par"

_TOKEN = re.compile(r"%[^\n]*|\\(?:[A-Za-z]+|[^\n])?|\s+|.")
_FILE_TOKEN = re.compile(
    r"(?P<inert>\\begin\s*\{(?P<name>(?:[vV]erbatim|lstlisting|minted|comment|filecontents)\*?)\}"
    r"(?s:.*?)(?:\\end\s*\{(?P=name)\}|\Z)|\\verb\*?(?P<mark>[^A-Za-z\s*]).*?(?:(?P=mark)|$)|\\url\{[^}\n]*)|"
    + _TOKEN.pattern,
    re.MULTILINE,
)


class Source(NamedTuple):
    """A file's name, or else a typed text itself."""

    name: str
    is_file: bool


class Token(NamedTuple):
    text: str
    source: Source
    line: int
    column: int

    @property
    def is_command(self) -> bool:
        return self.text.startswith("\\")

    @property
    def is_comment(self) -> bool:
        return self.text.startswith("%")


class Unreadable(InputError):
    """LaTeX that has no reading, or more than one."""

    def __init__(self, place: Token, cause: str) -> None:
        name, line, column = place.source.name, place.line, place.column
        at = f"line {line}, character {column}" if line > 1 else f"character {column}"
        where = f"{name}:{line}:{column}" if place.source.is_file else f"cannot read {_shown(name)} at {at}"
        super().__init__(f"{where}: {cause}")
        self.place, self.cause = place, cause

    def __reduce__(self) -> tuple[type, tuple[Token, str]]:
        return Unreadable, (self.place, self.cause)


def _shown(text: str) -> str:
    return quoted(text, 60).replace("\\\\", "\\")


def two_readings(place: Token, first: str, second: str, advice: str = "add brackets") -> Unreadable:
    return Unreadable(place, f"this has two readings, {first} and {second}; {advice}")


def tokenize(text: str, source: Source, line: int = 1, column: int = 1) -> Iterator[Token]:
    """A comment is one token, and so is a run of white space. A file's verbatim text gives none."""
    line_start = 1 - column
    for match in (_FILE_TOKEN if source.is_file else _TOKEN).finditer(text):
        word = match[0]
        breaks = word.count("\n")
        if word.isspace():
            yield Token(PARAGRAPH if breaks > 1 else SPACE, source, line, match.start() - line_start + 1)
        elif match.lastgroup != "inert":
            yield Token(word, source, line, match.start() - line_start + 1)
        elif word.startswith(r"\url"):
            yield Token("{", source, line, match.start() - line_start + 1)
        if breaks:
            line, line_start = line + breaks, match.start() + word.rindex("\n") + 1


def typed(text: str) -> list[Token]:
    found = list(tokenize(text, Source(text, is_file=False)))
    if comment := next((token for token in found if token.is_comment), None):
        raise Unreadable(comment, "% starts a comment in LaTeX; write 5% as 0.05")
    return found or [Token(SPACE, Source(text, is_file=False), 1, 1)]


def spelling(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


class Stream:
    """Tokens that are read once, from the front, where more can be put."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._rest = iter(tokens)
        self._front: list[Token] = []

    def __iter__(self) -> "Stream":
        return self

    def __next__(self) -> Token:
        return self._front.pop() if self._front else next(self._rest)

    def push(self, tokens: Sequence[Token]) -> None:
        self._front += reversed(tokens)

    def peek(self) -> str:
        """The text of the next token, or nothing at the end."""
        if not self._front and (token := next(self._rest, None)):
            self._front.append(token)
        return self._front[-1].text if self._front else ""

    def take(self, text: str) -> bool:
        """Pass the next token if it is this one."""
        return self.peek() == text and bool(next(self))

    def skip_spaces(self) -> None:
        while self.peek() == SPACE or self.peek().startswith("%"):
            next(self)

    def argument(self, owner: Token) -> list[Token]:
        """What is in the next braces, or else the next token."""
        self.skip_spaces()
        if self.peek() in ("", "}"):
            raise Unreadable(owner, f"{owner.text} lacks an argument")
        first = next(self)
        return self.until("}", first) if first.text == "{" else [first]

    def option(self) -> list[Token] | None:
        """What is in the square brackets that come next, if any do."""
        self.skip_spaces()
        return self.until("]", next(self)) if self.peek() == "[" else None

    def until(self, closing: str, opening: Token) -> list[Token]:
        found: list[Token] = []
        depth = 0
        for token in self:
            if token.text == closing and not depth:
                return found
            depth += (token.text == "{") - (token.text == "}")
            found.append(token)
        raise Unreadable(opening, f"this {opening.text} is never closed")
