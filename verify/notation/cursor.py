"""A place in the tokens of one text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from verify.errors import InputError
from verify.limits import MAX_NESTING
from verify.notation.tokens import TOO_DEEP, Token, complaint, tokens

T = TypeVar("T")


class Cursor:
    def __init__(self, text: str) -> None:
        self.text, self.tokens, self.place = text, tokens(text), 0
        self.bar_closes = False  # whether a | after an operand ends what is being read
        self.depth = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[max(0, min(self.place + ahead, len(self.tokens) - 1))]

    def advance(self) -> Token:
        self.place += 1
        return self.peek(-1)

    def accept(self, *kinds: str) -> Token | None:
        return self.advance() if self.peek().kind in kinds else None

    def accept_word(self, word: str) -> Token | None:
        return self.advance() if self.peek()[:2] == ("name", word) else None

    def expect(self, kind: str, cause: str) -> Token:
        if self.peek().kind != kind:
            raise self.error(cause)
        return self.advance()

    def close(self, kind: str) -> None:
        """Take the closing bracket, bar or end, or say what stands in its way."""
        found = self.peek().kind
        if found == kind:
            self.advance()
        elif found == ",":
            raise self.error("a comma is out of place; decimals take a point")
        elif "|" in (kind, found):
            raise self.error("its bars | | do not match; write abs(x) if they are nested")
        elif found in (")", "]", "end"):
            raise self.error("its brackets do not match")
        elif found == "[":
            raise self.error("'[' is not allowed here; use round brackets")
        else:
            raise self.error("an operator is out of place")

    def separated(self, read: Callable[[], T], sign: str = ",") -> list[T]:
        items = [read()]
        while self.accept(sign):
            items.append(read())
        return items

    def level(self, ahead: int = 0) -> Iterator[Token]:
        """The tokens from here to the end of the present brackets, those in inner brackets included."""
        depth = 0
        for place in range(self.place + ahead, len(self.tokens)):
            token = self.tokens[place]
            depth += (token.kind == "(") - (token.kind == ")")
            if depth < 0:
                return
            yield token

    @contextmanager
    def nested(self, *, bar_closes: bool | None = None) -> Iterator[None]:
        if self.depth >= MAX_NESTING:
            raise self.error(TOO_DEEP)
        before = self.bar_closes
        self.depth, self.bar_closes = self.depth + 1, before if bar_closes is None else bar_closes
        try:
            yield
        finally:
            self.depth, self.bar_closes = self.depth - 1, before

    def error(self, cause: str, at: Token | None = None) -> InputError:
        return complaint(self.text, (at or self.peek()).start, cause)
