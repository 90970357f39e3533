"""An author's macros: their definitions, and their expansion within a limit."""

from collections.abc import Iterable
from typing import NamedTuple

from verify.limits import MAX_EXPRESSION_LENGTH
from verify.notation.latex_in.tokens import Stream, Token, Unreadable, spelling

MAX_EXPANDED_TOKENS = 5 * MAX_EXPRESSION_LENGTH

_NEW = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"}
_DEF = {r"\def", r"\gdef"}
_OPAQUE = {r"\edef", r"\xdef", r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand"}
DEFINERS = _NEW | _DEF | _OPAQUE | {r"\let", r"\DeclareMathOperator", r"\DeclarePairedDelimiter"}

# After \let\a\b, with \b one of LaTeX's own, \a stays that whatever \b becomes. Such a command is marked so.
_PRIMITIVE = "\\\0"


class Macro(NamedTuple):
    body: tuple[Token, ...] = ()
    arity: int = 0
    default: tuple[Token, ...] | None = None  # of the first argument, if that is optional
    is_delimiter: bool = False  # so it takes a star or a size first
    fault: str = ""  # why it cannot be used


class Macros:
    """The macros in force. A definition lasts until its group or environment ends."""

    def __init__(self) -> None:
        self.known: dict[str, Macro] = {}
        self._shadowed: list[dict[str, Macro | None]] = []

    def enter(self) -> None:
        self._shadowed.append({})

    def leave(self) -> None:
        for name, macro in (self._shadowed.pop() if self._shadowed else {}).items():
            if macro is None:
                self.known.pop(name, None)
            else:
                self.known[name] = macro

    def define(self, definer: Token, stream: Stream, *, is_conditional: bool = False) -> None:
        """Read the definition that this command begins."""
        stream.take("*")
        name = spelling(stream.argument(definer))
        macro = self._definition(definer, stream)
        if not name.startswith("\\") or (definer.text == r"\providecommand" and name in self.known):
            return
        if is_conditional and name in self.known:
            macro = Macro(fault=f"is defined again under a condition, on line {definer.line}")
        if self._shadowed and definer.text != r"\gdef":
            self._shadowed[-1].setdefault(name, self.known.get(name))
        self.known[name] = macro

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
        for token in stream:
            if token.text in self.known:
                expansion = self.expansion(token, stream)
                if (spent := spent + len(expansion) + 1) > MAX_EXPANDED_TOKENS:
                    raise endless(token)
                stream.push(expansion)
            else:
                done.append(token._replace(text=token.text.replace(_PRIMITIVE, "\\")))
        return done


def endless(call: Token) -> Unreadable:
    return Unreadable(call, f"the macro {call.text} never ends, or grows past {MAX_EXPANDED_TOKENS:,} signs")
