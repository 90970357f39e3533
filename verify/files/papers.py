"""The claims of a paper: each display under a `% verify:` comment, link by link, in the text language."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, cast, get_args

from verify.claims.model import Expectation
from verify.errors import InputError, Undecided
from verify.files.tex import Display, Document
from verify.notation.latex_in import Translation
from verify.notation.latex_in.macros import Macros
from verify.notation.latex_in.survey import letters_in
from verify.notation.latex_in.tokens import PARAGRAPH, SPACE, Token, Unreadable, spelling, tokenize
from verify.notation.latex_in.translating import letters_of, read_definition, translate_display
from verify.notation.latex_in.vocabulary import WORDS
from verify.notation.reading import read_translation
from verify.proving import generator_trees

_COMMENT = re.compile(r"%+\s*verify(?P<all>\s+all)?\s*:", re.IGNORECASE)
_BARE_COMMENT = re.compile(r"%+\s*verify\s*", re.IGNORECASE)
_KEYWORD = re.compile(r"(define|expect)(?![A-Za-z])", re.IGNORECASE)


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Link:
    """One relation of a marked display, at the line of its sign. If that could not be read, `error` says why."""

    place: Place
    label: str | None = None
    expected: Expectation | None = None
    translation: Translation | None = None
    error: str | None = None


@dataclass(frozen=True)
class Paper:
    links: tuple[Link, ...]
    skipped: tuple[Place, ...]  # the displays that have no comment


class _Item(NamedTuple):
    kind: str  # "define", "expect" or "hypothesis"
    tokens: Sequence[Token]


def read_paper(path: Path) -> Paper:
    """A display that cannot be read becomes a link with an error. Only a fault of the whole file is raised."""
    document, reader = Document(path), _Reader()
    for item in document.items():
        if isinstance(item, Display):
            reader.display(item, document.macros)
        else:
            reader.prose(item)
    reader.drop_comment()
    return Paper(tuple(reader.links), tuple(reader.skipped))


def _place(token: Token) -> Place:
    return Place(token.source.name, token.line)


@dataclass
class _Reader:
    links: list[Link] = field(default_factory=list)
    skipped: list[Place] = field(default_factory=list)
    standing: list[_Item] = field(default_factory=list)  # from `% verify all:`
    comment: Token | None = None  # the one that awaits its display
    items: list[_Item] = field(default_factory=list)
    has_prose: bool = False  # since that comment

    def prose(self, token: Token) -> None:
        if not token.is_comment:
            if token.text == PARAGRAPH and self.has_prose:
                self.drop_comment()
            self.has_prose |= token.text != PARAGRAPH
        elif (mark := _COMMENT.match(token.text)) and mark["all"]:
            self.standing += _items(token, mark.end())
        elif mark or _BARE_COMMENT.fullmatch(token.text):
            if self.has_prose:
                self.drop_comment()
            self.comment, self.has_prose = self.comment or token, False
            self.items += _items(token, mark.end()) if mark else []

    def drop_comment(self) -> None:
        if self.comment is not None:
            self.fail(Unreadable(self.comment, "no display follows this comment; formulas within a line are not read"))
        self.comment, self.items = None, []

    def fail(self, error: Unreadable, place: Token | None = None) -> None:
        self.links.append(Link(_place(place or error.place), error=str(error)))

    def display(self, display: Display, macros: Macros) -> None:
        if misplaced := next((it for it in display.body if _COMMENT.match(it.text)), None):
            self.fail(Unreadable(misplaced, "put this comment above its display, not inside it"))
        elif self.comment is None:
            self.skipped.append(_place(display.start))
        else:
            try:
                self.links += _links(display, self.items, self.standing, macros)
            except Unreadable as error:
                self.fail(error, display.start)
        self.comment, self.items = None, []


def _items(comment: Token, start: int) -> Iterator[_Item]:
    """The parts of a comment, between the semicolons that are outside brackets."""
    runs: list[list[Token]] = [[]]
    depth = 0
    for token in tokenize(comment.text[start:], comment.source, comment.line, comment.column + start):
        depth += (token.text in ("(", "[", "{", r"\{")) - (token.text in (")", "]", "}", r"\}"))
        if token.text == ";" and depth <= 0:
            runs.append([])
        elif not token.is_comment and token.text != "$" and (runs[-1] or token.text != SPACE):
            runs[-1].append(token)
    for run in filter(None, runs):
        if keyword := _KEYWORD.match(spelling(run)):
            yield _Item(keyword[0].lower(), run[keyword.end() :] or [run[0]._replace(text=SPACE)])
        else:
            yield _Item("hypothesis", run)


def _links(display: Display, own: Sequence[_Item], standing: Sequence[_Item], macros: Macros) -> list[Link]:
    def expanded(tokens: Sequence[Token], place: Token) -> Sequence[Token]:
        return macros.expanded(tokens) or [place._replace(text=SPACE)]

    def formulas(items: Sequence[_Item]) -> list[_Item]:
        return [_Item(kind, expanded(tokens, tokens[0])) for kind, tokens in items if kind != "expect"]

    expected = _expectation([*standing, *own])
    body, stated = expanded(display.body, display.start), formulas(own)
    items = [*_relevant(formulas(standing), body, stated), *stated]
    hypotheses, definitions = ([it.tokens for it in items if it.kind == kind] for kind in ("hypothesis", "define"))
    links = translate_display(body, hypotheses, definitions, is_one_row=display.environment == "multline")
    return [Link(_place(sign), label, expected, text, _fault(sign, text)) for sign, label, text in links]


def _fault(sign: Token, translation: Translation) -> str | None:
    """What the text language finds wrong with a link, such as a vector that was not declared."""
    try:
        read_translation(translation, generators=generator_trees)
    except (InputError, Undecided) as error:
        return f"{_place(sign)}: {error}"
    return None


def _expectation(items: Sequence[_Item]) -> Expectation | None:
    expected = None
    for _, tokens in (item for item in items if item.kind == "expect"):
        if (expected := spelling(tokens).lower()) not in get_args(Expectation):
            raise Unreadable(tokens[0], f"expect takes one of {', '.join(get_args(Expectation))}")
    return cast(Expectation | None, expected)


class _Reach(NamedTuple):
    """An item is needed once one of its `triggers` occurs, and then its `letters` occur too."""

    triggers: set[str]
    letters: set[str]
    defines: str | None = None


def _reach(item: _Item) -> _Reach:
    if item.kind == "define":
        name, parameters, body = read_definition(item.tokens)
        letters, (stem, *subscripts) = letters_in(body) - set(parameters), name.split("_")
        # Names that only look tied to it bring it in too, so that they are refused: a_n for a_k, and f' for f.
        kin = {f"{name}'", f"{name}''", *[f"{name}_star"] * bool(parameters), *[stem] * bool(letters & {*subscripts})}
        return _Reach({name, *kin}, letters, name)
    letters = letters_of(item.tokens)
    variables = letters - WORDS
    return _Reach(variables - {"e", "pi"} or variables, letters)


def _relevant(standing: Sequence[_Item], body: Sequence[Token], own: Sequence[_Item]) -> list[_Item]:
    """The standing items that bear on a display, directly or through each other. Later definitions hide earlier."""
    reaches = {index: _reach(item) for index, item in enumerate(standing)}
    defined = {_reach(item).defines for item in own}
    for index in reversed(range(len(standing))):
        if name := reaches[index].defines:
            if name in defined:
                del reaches[index]
            defined.add(name)
    occurring = letters_of(body).union(*(_reach(item).letters for item in own))
    needed: set[int] = set()
    while more := {index for index, it in reaches.items() if it.triggers & occurring or not it.triggers} - needed:
        needed |= more
        occurring = occurring.union(*(reaches[index].letters for index in more))
    return [standing[index] for index in sorted(needed)]
