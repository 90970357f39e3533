"""How each genuine notation is printed."""

from collections.abc import Callable
from typing import Protocol

from verify.kernel.syntax import ONE, Node
from verify.notation.definitions import LAW, NOTHING, OUTCOMES, SIZE
from verify.notation.pieces import RELATION, Piece, called, filled, listed


class Printer(Protocol):
    def piece(self, node: Node) -> Piece: ...
    def vector(self, function: Node) -> Piece: ...
    def generator(self, f: Node, at_zero: Node, slope_at_infinity: Node) -> Piece: ...


_ALPHABET, _SPACE = (ONE, SIZE), (LAW, ONE, OUTCOMES)
_BARS = r"\left(%s \,\|\, %s\right)"

# For each label: the last arguments that go without saying, the kinds of the others (t a term, v a vector), and the
# two templates. Any other notation prints as a call of its label with every argument.
_TEMPLATES: dict[str, tuple[tuple[Node, ...], str, str, str]] = {
    "log2": ((), "t", "log2(%s)", r"\log_{2}\left(%s\right)"),
    "log10": ((), "t", "log10(%s)", r"\log_{10}\left(%s\right)"),
    **{it: ((), "t", f"{it}(%s)", rf"\{it}\left(%s\right)") for it in ("sinh", "cosh", "tanh", "tan")},
    "asin": ((), "t", "asin(%s)", r"\arcsin\left(%s\right)"),
    "acos": ((), "t", "acos(%s)", r"\arccos\left(%s\right)"),
    "ceil": ((), "t", "ceil(%s)", r"\left\lceil %s \right\rceil"),
    "binomial": ((), "tt", "binomial(%s, %s)", r"\binom{%s}{%s}"),
    "generator at": ((), "tt", "%s(%s)", r"%s\left(%s\right)"),
    "alphabet": ((SIZE,), "", "any finite alphabet", r"\text{any finite alphabet}"),
    "sample space": ((LAW, OUTCOMES), "", "any finite random variables", r"\text{any finite random variables}"),
    "size": ((), "t", "size(%s)", r"\mathrm{size}\left(%s\right)"),
    "distribution": (_ALPHABET, "v", "distribution(%s)", r"\mathrm{distribution}\left(%s\right)"),
    "H": (_ALPHABET, "v", "H(%s)", r"H\left(%s\right)"),
    "KL": (_ALPHABET, "vv", "KL(%s‖%s)", r"D_{\mathrm{KL}}" + _BARS),
    "TV": (_ALPHABET, "vv", "TV(%s‖%s)", r"\mathrm{TV}" + _BARS),
    "renyi": (_ALPHABET, "tvv", "renyi[%s](%s‖%s)", r"\mathrm{renyi}[%s]" + _BARS),
    "D[f]": (_ALPHABET, "tvv", "D[%s](%s‖%s)", "D_{%s}" + _BARS),
    "joint entropy": (_SPACE, "t", "H(%s)", r"H\left(%s\right)"),
}


def layout(node: Node, printer: Printer) -> Piece | None:
    """The usual way to write a genuine notation, if it has one."""
    arguments = node.args[1:]
    if node.data in _TEMPLATES:
        usual, kinds, plain, typeset = _TEMPLATES[node.data]
        rest = arguments[len(kinds) :]
        if usual == _ALPHABET and rest[0] is ONE and rest[1].op == "var" and rest[1] is not SIZE:
            # On a set of the claim's own.
            plain, typeset = plain[:-1] + " on %s)", typeset.removesuffix(r"\right)") + r" \text{ on } %s\right)"
            kinds, arguments = kinds + "t", (*arguments[: len(kinds)], rest[1])
        elif rest != usual:
            return None
        shown = [
            printer.vector(it) if kind == "v" else printer.piece(it) for kind, it in zip(kinds, arguments, strict=False)
        ]
        return filled(plain, typeset, *shown)
    return _irregular(node.data, arguments, printer)


def _irregular(label: str, arguments: tuple[Node, ...], printer: Printer) -> Piece | None:
    show, in_space = printer.piece, arguments[-3:] == _SPACE
    match label, arguments:
        case "log", (x, base):
            inner, lowered = show(x), show(base)
            return Piece(f"log({inner.text}, {lowered.text})", rf"\log_{{{lowered.latex}}}\left({inner.latex}\right)")
        case "of distributions", (quantity, *_):
            return show(quantity)
        case "D", (f, at_zero, slope_at_infinity, p, q, *ends) if tuple(ends) == _ALPHABET:
            name = printer.generator(f, at_zero, slope_at_infinity)
            return filled("D[%s](%s‖%s)", "D_{%s}" + _BARS, name, printer.vector(p), printer.vector(q))
        case "group", variables:
            return listed(map(show, variables)) if variables else Piece("∅", r"\emptyset")
        case "conditional entropy", (variables, given, *_) if in_space:
            return called(Piece("H", "H"), _given(show(variables), given, show))
        case "I", (parts, given, *_) if in_space:
            return called(Piece("I", "I"), _given(listed(map(show, parts.args[1:]), "; ", "; "), given, show))
        case "markov", (parts, *_) if in_space:
            return listed(_each_group(parts, show), " → ", r" \to ", RELATION)
        case "independent", (parts, given, *_) if in_space:
            head = Piece("independent", r"\mathrm{independent}")
            return called(head, _given(listed(_each_group(parts, show)), given, show))
    return None


def _given(inner: Piece, given: Node, show: Callable[[Node], Piece]) -> Piece:
    return inner if given is NOTHING else filled("%s | %s", r"%s \mid %s", inner, show(given))


def _each_group(parts: Node, show: Callable[[Node], Piece]) -> list[Piece]:
    return [show(it) if len(it.args) == 2 else filled("(%s)", "(%s)", show(it)) for it in parts.args[1:]]
