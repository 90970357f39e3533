"""Terms and statements as plain text and as LaTeX, in the shape in which they were written."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from verify.exact.numbers import Extended, short_text
from verify.exact.terms import Junction, Relation, Statement, Term
from verify.notation.glyphs import GREEK, code_points, glyph

# How tightly a printed piece binds. It is bracketed where a tighter one is needed.
_SUM, _PRODUCT, _POWER, _ATOM = range(4)

_RELATIONS = {
    "==": ("=", "="),
    "!=": ("≠", r"\ne"),
    "<=": ("≤", r"\le"),
    "<": ("<", "<"),
    ">=": ("≥", r"\ge"),
    ">": (">", ">"),
}


@dataclass(frozen=True)
class _Piece:
    text: str
    latex: str
    binding: int = _ATOM

    def within(self, binding: int) -> "_Piece":
        return self if self.binding >= binding else _Piece(f"({self.text})", rf"\left({self.latex}\right)")


def text(item: Term | Statement) -> str:
    return _piece(item).text


def latex(item: Term | Statement) -> str:
    return _piece(item).latex


def symbol_latex(name: str) -> str:
    """A user's name for something, as inert LaTeX: `beta` is β, and `x_1` and `x1` have a subscript."""
    match = re.fullmatch(r"([^\W\d_]+)(?:_?(\d+)|_([^\W_]+))?", name)
    stem, subscript = (match[1], match[2] or match[3]) if match else (name, None)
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


def _piece(item: Term | Statement) -> _Piece:
    return item.reduce(_node, inside_names=False) if isinstance(item, Term) else _statement(item, _piece)


def _statement(statement: Statement, printed: Callable[[Term], _Piece]) -> _Piece:
    if isinstance(statement, Junction):
        if chain := _chain(statement, printed):
            return chain
        parts = [_statement(part, printed) for part in statement.parts]
        if len(parts) == 1:
            return parts[0]
        binding = _PRODUCT if statement.op == "and" else _SUM
        parts = [part.within(binding) for part in parts]
        return _joined(parts, f" {statement.op} ", rf" \;\text{{ {statement.op} }}\; ", binding)
    assert isinstance(statement, Relation)
    plain, typeset = _RELATIONS[statement.op]
    return _joined([printed(statement.left), printed(statement.right)], f" {plain} ", f" {typeset} ", _ATOM)


def _chain(junction: Junction, printed: Callable[[Term], _Piece]) -> _Piece | None:
    """`0 < p < 1`, if each relation starts with the very term that ends the one before, and all point one way."""
    links = [part for part in junction.parts if isinstance(part, Relation)]
    if junction.op != "and" or len(links) != len(junction.parts) or len({link.op[0] for link in links}) != 1:
        return None
    if links[0].op == "!=" or any(before.right is not after.left for before, after in pairwise(links)):
        return None
    chain = printed(links[0].left)
    for link in links:
        plain, typeset = _RELATIONS[link.op]
        chain = _joined([chain, printed(link.right)], f" {plain} ", f" {typeset} ", _ATOM)
    return chain


def _joined(parts: list[_Piece], plain: str, typeset: str, binding: int) -> _Piece:
    return _Piece(plain.join(part.text for part in parts), typeset.join(part.latex for part in parts), binding)


def _call(plain: str, typeset: str, arguments: list[_Piece]) -> _Piece:
    inner = _joined(arguments, ", ", ", ", _ATOM)
    return _Piece(f"{plain}({inner.text})", rf"{typeset}\left({inner.latex}\right)")


def _number(value: Extended) -> _Piece:
    if value < 0:
        size = _number(-value)
        return _Piece(f"-{size.text}", f"-{size.latex}", _SUM)
    plain = short_text(value)
    if plain == "inf":
        return _Piece(plain, r"\infty")
    if "/" in plain:
        return _Piece(plain, r"\frac{{{}}}{{{}}}".format(*plain.split("/")), _PRODUCT)
    if "e" in plain:
        return _Piece(plain, r"{} \cdot 10^{{{}}}".format(*plain.split("e")), _PRODUCT)
    return _Piece(plain, plain)


def _sum(node: Term, printed: Callable[[Term], _Piece]) -> _Piece:
    plain, typeset = [printed(node.args[0]).text], [printed(node.args[0]).latex]
    for arg in node.args[1:]:
        sign, part = ("-", printed(arg.args[0])) if arg.op == "neg" else ("+", printed(arg))
        part = part.within(_PRODUCT) if sign == "-" or part.text.startswith("-") else part
        plain += [sign, part.text]
        typeset += [sign, part.latex]
    return _Piece(" ".join(plain), " ".join(typeset), _SUM)


def _cases(node: Term, printed: Callable[[Term], _Piece]) -> _Piece:
    *values, last = map(printed, node.args)
    rows = [(value, _statement(test, printed)) for value, test in zip(values, node.data, strict=True)]
    plain = "".join(f"{value.text} if {test.text}, else " for value, test in rows)
    typeset = "".join(rf"{value.latex} & {test.latex} \\ " for value, test in rows)
    return _Piece(f"({plain}{last.text})", rf"\begin{{cases}} {typeset}{last.latex} & \text{{otherwise}} \end{{cases}}")


def _node(node: Term, printed: Callable[[Term], _Piece]) -> _Piece:
    args = [printed(arg) for arg in node.args if node.op != "named"]
    match node.op:
        case "number":
            assert node.exact is not None
            return _number(node.exact)
        case "variable":
            return _Piece(node.data, symbol_latex(node.data))
        case "pi":
            return _Piece("pi", r"\pi")
        case "computed":
            return _Piece("⟨enclosed⟩", r"\langle\text{enclosed}\rangle")
        case "named":
            label = _Piece(node.data.text, node.data.latex or symbol_latex(node.data.text))
            return _call(label.text, label.latex, [*map(_piece, node.data.arguments)]) if node.data.arguments else label
        case "cases":
            return _cases(node, printed)
        case "add":
            return args[0] if len(args) == 1 else _sum(node, printed)
        case "neg":
            inner = args[0].within(_PRODUCT)
            return _Piece(f"-{inner.text}", f"-{inner.latex}", _SUM)
        case "mul":
            left, right = (arg.within(_PRODUCT) for arg in args)
            dot = r" \cdot " if right.latex[0].isdigit() or right.latex.startswith(r"\frac") else r" \, "
            return _joined([left, right], "*", dot, _PRODUCT)
        case "div":
            plain = f"{args[0].within(_PRODUCT).text}/{args[1].within(_POWER).text}"
            return _Piece(plain, rf"\frac{{{args[0].latex}}}{{{args[1].latex}}}", _PRODUCT)
        case "pow" if node.args[1].op == "number" and node.args[1].exact == Fraction(1, 2):
            return _Piece(f"sqrt({args[0].text})", rf"\sqrt{{{args[0].latex}}}")
        case "pow":
            base = args[0].within(_ATOM)
            return _Piece(f"{base.text}^{args[1].within(_ATOM).text}", f"{{{base.latex}}}^{{{args[1].latex}}}", _POWER)
        case "abs":
            return _Piece(f"abs({args[0].text})", rf"\left|{args[0].latex}\right|")
    return _call(node.op, "W" if node.op == "lambertw" else "\\" + node.op, args)
