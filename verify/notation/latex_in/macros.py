"""An author's macros: their definitions, and their expansion within a limit."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from verify.limits import MAX_EXPRESSION_LENGTH
from verify.notation.latex_in import vocabulary as words
from verify.notation.latex_in.tokens import SPACE, Stream, Token, Unreadable, spelling

MAX_EXPANDED_TOKENS = 5 * MAX_EXPRESSION_LENGTH

_NEW = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
_DEF = {r"\def", r"\gdef"}
_OPAQUE = {r"\edef", r"\xdef", r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand"}
DEFINERS = _NEW | _DEF | _OPAQUE | {r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"}

# These take a macro whole as an argument, so the 1/(n+1) of \frac1\m needs no braces. A script takes one token of it.
_ARGUMENTS = dict.fromkeys((*words.FRACTIONS, *words.BINOMIALS), 2) | dict.fromkeys((*words.ACCENTS, *words.FONTS), 1)

# After \let\a\b, with \b one of LaTeX's own, \a stays that whatever \b becomes. Such a command is marked so.
_PRIMITIVE = "\\\0"


class Macro(NamedTuple):
    body: tuple[Token, ...] = ()
    arity: int = 0
    default: tuple[Token, ...] | None = None  # of the first argument, if that is optional
    is_delimiter: bool = False  # so it takes a star or a size first
    fault: str = ""  # why it cannot be used
    redefines: frozenset[str] = frozenset()  # the macros that a use of it may change


class Macros:
    """The macros in force. A definition lasts until its group or environment ends."""

    def __init__(self) -> None:
        self.known: dict[str, Macro] = {}
        self._shadowed: list[dict[str, Macro | None]] = []

    def enter(self) -> None:
        self._shadowed.append({})

    def leave(self, *, is_argument: bool = False) -> None:
        """A command such as \\AtBeginDocument may run its argument anywhere, or never."""
        for name, macro in (self._shadowed.pop() if self._shadowed else {}).items():
            if macro is None:
                self.known.pop(name, None)
            else:
                self.known[name] = macro
            if is_argument:
                self._set(name, Macro(fault="is defined in the argument of a command, which only TeX can follow"))

    def used(self, call: Token) -> None:
        """Note a use, in the prose, of a macro that may define others."""
        for name in self.known.get(call.text, Macro()).redefines:
            self._set(name, Macro(fault=f"may be defined again by {call.text}, on line {call.line}"))

    def _set(self, name: str, macro: Macro, *, is_global: bool = False) -> None:
        if is_global:
            for shadowed in self._shadowed:
                shadowed.pop(name, None)
        elif self._shadowed:
            self._shadowed[-1].setdefault(name, self.known.get(name))
        self.known[name] = macro

    def define(self, definer: Token, stream: Stream, *, is_conditional: bool = False, is_global: bool = False) -> None:
        """Read the definition that this command begins."""
        stream.take("*")
        name = spelling(stream.argument(definer))
        if name == r"\csname":
            name = "\\" + spelling(stream.until(r"\endcsname", definer))
        macro = self._definition(definer, stream)
        is_provided = definer.text == r"\providecommand"
        if not name.startswith("\\") or (is_provided and (name in self.known or name in words.KERNEL_COMMANDS)):
            return
        if is_provided and name in words.PACKAGE_COMMANDS:
            macro = Macro(fault=rf"may exist before line {definer.line}, so that \providecommand does nothing")
        if is_conditional and name in self.known:
            macro = Macro(fault=f"is defined again under a condition, on line {definer.line}")
        is_global |= definer.text in (r"\gdef", r"\xdef")
        self._set(name, macro._replace(redefines=self._redefined_by(macro.body)), is_global=is_global)

    def _redefined_by(self, body: Iterable[Token]) -> frozenset[str]:
        commands = [token.text for token in body if token.is_command]
        inner = (self.known[it].redefines for it in set(commands) if it in self.known)
        return frozenset(name for before, name in pairwise(commands) if before in DEFINERS).union(*inner)

    def _definition(self, definer: Token, stream: Stream) -> Macro:
        def written(*parts: str | Iterable[Token]) -> tuple[Token, ...]:
            return tuple(
                it for part in parts for it in ([definer._replace(text=part)] if isinstance(part, str) else part)
            )

        unknown = Macro(fault=f"is defined on line {definer.line} in a way that only TeX can follow")
        if definer.text in _NEW:
            count, default = spelling(stream.option() or ()) or "0", stream.option()
            body = tuple(stream.argument(definer))
            is_count = len(count) == 1 and count in "0123456789"
            return Macro(body, int(count), None if default is None else tuple(default)) if is_count else unknown
        if definer.text == r"\DeclareMathOperator":
            return Macro(written(r"\operatorname", "{", stream.argument(definer), "}"))
        if definer.text == r"\DeclarePairedDelimiter":
            left, right = stream.argument(definer), stream.argument(definer)
            return Macro(written(r"\left", left, "#", "1", r"\right", right), 1, is_delimiter=True)
        if definer.text == r"\let":
            stream.skip_spaces()
            stream.take("=")
            other = spelling(stream.argument(definer))
            return self.known.get(other) or Macro(written(other.replace("\\", _PRIMITIVE, 1)))
        pattern = ""
        while stream.peek() not in ("{", ""):
            pattern += next(stream).text
        body, pattern = tuple(stream.argument(definer)), pattern.strip()
        if definer.text.endswith("DocumentCommand"):
            stream.argument(definer)
        is_plain = definer.text in _DEF and "#1#2#3#4#5#6#7#8#9".startswith(pattern)
        return Macro(body, len(pattern) // 2) if is_plain else unknown

    def expansion(self, call: Token, stream: Stream) -> list[Token]:
        """What one use stands for. Its body is placed at the call, and its arguments keep their places."""
        macro = self.known[call.text]
        if macro.fault:
            raise Unreadable(call, f"{call.text} {macro.fault}")
        if macro.arity == 0 and any(token.text == call.text for token in macro.body):
            raise endless(call)
        if macro.is_delimiter and not stream.take("*"):
            stream.option()
        arguments: list[Iterable[Token]] = []
        if macro.default is not None:
            given = stream.option()
            arguments.append([call._replace(text=it.text) for it in macro.default] if given is None else given)
        arguments += [stream.argument(call) for _ in range(macro.arity - len(arguments))]
        found: list[Token] = []
        body = iter(macro.body)
        for token in body:
            number = next(body, token).text if token.text == "#" else ""
            if number.isdecimal() and 0 < int(number) <= len(arguments):
                found += arguments[int(number) - 1]
            else:
                found.append(call._replace(text=token.text))
            if len(found) > MAX_EXPANDED_TOKENS:
                raise endless(call)
        return found

    def expanded(self, tokens: Iterable[Token]) -> list[Token]:
        stream, spent = Stream(tokens), 0
        done: list[Token] = []
        owed = [0]  # at each depth of braces, how many arguments a command still waits for
        for token in stream:
            if token.text in self.known and owed[-1]:
                stream.push([token._replace(text="{"), token, token._replace(text="}")])
            elif token.text in self.known:
                expansion = self.expansion(token, stream)
                if (spent := spent + len(expansion) + 1) > MAX_EXPANDED_TOKENS:
                    raise endless(token)
                stream.push(expansion)
            else:
                done.append(token._replace(text=token.text.replace(_PRIMITIVE, "\\")))
                _count_argument(done[-1], owed)
        return done


def _count_argument(token: Token, owed: list[int]) -> None:
    if token.text == "}" and len(owed) > 1:
        owed.pop()
    elif token.text != SPACE and not token.is_comment:
        owed[-1] = _ARGUMENTS.get(token.text, max(0, owed[-1] - 1))
        owed += [0] * (token.text == "{")


def endless(call: Token) -> Unreadable:
    return Unreadable(call, f"the macro {call.text} never ends, or grows past {MAX_EXPANDED_TOKENS:,} signs")
