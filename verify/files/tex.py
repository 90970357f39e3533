"""Walking through a LaTeX document, and the files that it inputs, for its displays and comments."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from verify.errors import InputError
from verify.files.text import read_text
from verify.notation.latex_in.macros import DEFINERS, MAX_EXPANDED_TOKENS, Macros, endless
from verify.notation.latex_in.tokens import PARAGRAPH, SPACE, Source, Stream, Token, Unreadable, spelling, tokenize
from verify.notation.latex_in.vocabulary import DISPLAYS

MAX_PAPER_BYTES = 3_000_000
MAX_INPUTS = 1_000
MAX_INPUT_DEPTH = 20

_INPUTS = {r"\input", r"\include", r"\subfile"}
_STRUCTURE = {r"\begin", r"\end", r"\[", r"\]", *_INPUTS}
_CONDITIONAL = re.compile(r"\\if(?!f$|thenelse$)[A-Za-z]*")


class Display(NamedTuple):
    start: Token
    environment: str  # without its star; empty for \[ and $$
    body: list[Token]


class Document:
    """`macros` are those in force at the item that was last given."""

    def __init__(self, path: Path) -> None:
        self.path, self.macros = path, Macros()
        self._reading: list[Path] = []
        self._bytes = self._inputs = self._expanded = 0
        self._conditionals: list[bool] = []  # for each that is open, whether it is unknown which branch TeX takes
        self._braces: list[bool] = []  # for each that is open, whether it may hold a command's argument
        self._has_ended = self._before_argument = self._is_global = False

    def items(self) -> Iterator[Display | Token]:
        """The displays in order, and between them the comments, paragraph breaks and letters of the prose."""
        return self._file(self.path)

    def _file(self, path: Path) -> Iterator[Display | Token]:
        self._bytes += path.stat().st_size if path.is_file() else 0
        if self._bytes > MAX_PAPER_BYTES:
            raise InputError(f"{self.path} is larger, with its inputs, than the limit of {MAX_PAPER_BYTES // 10**6} MB")
        text = re.sub(r"\r\n?", "\n", read_text(path))
        self._reading.append(path.resolve())
        stream = Stream(tokenize(text, Source(str(path), is_file=True)))
        for token in stream:
            if token.is_command:
                yield from self._command(token, stream)
            elif token.text == "$":
                yield from self._dollars(token, stream)
            elif token.text in ("{", "}"):
                self._brace(token)
            elif token.text != SPACE:
                self._before_argument = token.text in ("]", "*") or (token.is_comment and self._before_argument)
                yield token
            if self._has_ended:
                break
        self._reading.pop()

    def _command(self, token: Token, stream: Stream) -> Iterator[Display | Token]:
        text, is_global = token.text, self._is_global
        self._before_argument = False
        self._is_global = text == r"\global" or (is_global and text in (r"\long", r"\expandafter"))
        self.macros.used(token)
        if text in DEFINERS:
            self.macros.define(token, stream, is_conditional=any(self._conditionals), is_global=is_global)
        elif text in (r"\begingroup", r"\bgroup"):
            self.macros.enter()
        elif text in (r"\endgroup", r"\egroup"):
            self.macros.leave()
        elif text in (r"\newenvironment", r"\renewenvironment"):
            stream.argument(token), stream.option(), stream.option(), stream.argument(token), stream.argument(token)
        elif self._expand_structure(token, stream):
            return
        elif text == r"\[":
            yield self._display(token, "", stream)
        elif text in (r"\begin", r"\end"):
            yield from self._environment(token, stream)
        elif text in _INPUTS:
            yield from self._file(self._input(token, stream))
        elif text == r"\endinput":
            for _ in stream:
                pass
        elif text == PARAGRAPH:
            yield token
        else:
            self._before_argument = text not in (r"\fi", r"\else")
            self._conditional(token, stream)

    def _brace(self, token: Token) -> None:
        if token.text == "{":
            self._braces.append(self._before_argument)
            self._before_argument = False
            self.macros.enter()
        else:
            self._before_argument = self._braces.pop() if self._braces else False
            self.macros.leave(is_argument=self._before_argument)

    def _conditional(self, token: Token, stream: Stream) -> None:
        if token.text == r"\newif":
            stream.argument(token)
        elif token.text == r"\fi":
            del self._conditionals[-1:]
        elif token.text == r"\iffalse":
            depth = 1
            for passed in stream:
                depth += bool(_CONDITIONAL.fullmatch(passed.text)) - (passed.text == r"\fi")
                if depth == 0 or (depth == 1 and passed.text == r"\else"):
                    self._conditionals += [False] * depth
                    return
            raise Unreadable(token, r"this \iffalse has no \fi")
        elif _CONDITIONAL.fullmatch(token.text):
            self._conditionals.append(True)

    def _expand_structure(self, token: Token, stream: Stream) -> bool:
        r"""Expand a macro that may begin or end a display, as \be does for \begin{equation}. No other matters yet."""
        macro = self.macros.known.get(token.text)
        if macro is None or not any(it.text in _STRUCTURE for it in macro.body):
            return False
        expansion = self.macros.expansion(token, stream)
        self._expanded += len(expansion) + 1
        if self._expanded > 4 * MAX_EXPANDED_TOKENS:
            raise endless(token)
        stream.push(expansion)
        return True

    def _environment(self, token: Token, stream: Stream) -> Iterator[Display]:
        name = spelling(stream.argument(token)).removesuffix("*")
        if token.text == r"\end":
            self.macros.leave()
            self._has_ended = name == "document" and len(self._reading) == 1
        elif name in DISPLAYS:
            if name == "alignat":
                stream.argument(token)
            yield self._display(token, name, stream)
        else:
            self.macros.enter()

    def _dollars(self, first: Token, stream: Stream) -> Iterator[Display]:
        if stream.take("$"):
            yield self._display(first, "", stream)
            return
        for token in stream:
            if token.text in ("$", PARAGRAPH):
                return

    def _display(self, start: Token, environment: str, stream: Stream) -> Display:
        body: list[Token] = []
        for token in stream:
            if self._expand_structure(token, stream):
                continue
            if token.text == r"\end":
                name = stream.argument(token)
                if spelling(name).removesuffix("*") == environment:
                    return Display(start, environment, body)
                body += [token, token._replace(text="{"), *name, token._replace(text="}")]
            elif (start.text, token.text) == (r"\[", r"\]") or (start.text == token.text == "$" and stream.take("$")):
                return Display(start, environment, body)
            else:
                body.append(token)
        raise Unreadable(start, "this display never ends")

    def _input(self, token: Token, stream: Stream) -> Path:
        stream.skip_spaces()
        if stream.peek() == "{":
            name = spelling(self.macros.expanded(stream.argument(token)))
        else:
            name = ""
            while stream.peek() not in (SPACE, "") and stream.peek()[0] not in "\\%":
                name += next(stream).text
        folder = self.path.parent
        candidates = [folder / f"{name}.tex", folder / name] if "\0" not in name and len(name) < 250 else []
        if any(not it.resolve().is_relative_to(folder.resolve()) for it in candidates):
            raise Unreadable(token, f"{name} is outside the paper's folder, and is not read")
        path = next((it for it in candidates if it.is_file()), None)
        if path is None:
            raise Unreadable(token, f"there is no file {name} in the paper's folder")
        if path.resolve() in self._reading:
            raise Unreadable(token, f"{name} is being read already: the inputs form a cycle")
        self._inputs += 1
        if self._inputs > MAX_INPUTS or len(self._reading) > MAX_INPUT_DEPTH:
            raise Unreadable(token, f"a paper may input {MAX_INPUTS:,} files at most, {MAX_INPUT_DEPTH} deep")
        return path
