"""Terms and statements as plain text and as LaTeX, in the shape in which they were written."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from verify.exact.translation import DERIVATIVE, Translation
from verify.kernel.syntax import TRUE, ZERO, Node, function, make
from verify.notation import printing
from verify.notation.definitions import named
from verify.notation.pieces import symbol_latex

if TYPE_CHECKING:
    from verify.exact.terms import Statement, Term

__all__ = ["latex", "symbol_latex", "text"]

_LENGTH = 10_000_000  # an exact count can have millions of digits
_DEPTH, _SIZE = 60, 1_000_000


def text(item: Term | Statement) -> str:
    return printing.text(_Outline().of(item), typed=True, limit=_LENGTH)


def latex(item: Term | Statement) -> str:
    return printing.latex(_Outline().of(item), limit=_LENGTH)


class _Outline(Translation):
    """A tree that only prints like the term: it has nothing behind a name, and so exists for every term."""

    def parts(self, item: Any) -> list[Term | Statement]:
        if item.op == "named":
            return list(item.data.arguments if item.data.text else item.args)
        return super().parts(item)

    def built(self, item: Any, parts: list[Node]) -> Node:
        parts = [_as_label(part) if part.depth > _DEPTH or part.size > _SIZE else part for part in parts]
        match item.op:
            case "computed":
                return named("⟨enclosed⟩", ZERO, latex=r"\langle\text{enclosed}\rangle")
            case "named" if item.data.text == DERIVATIVE:
                formula, moving, point = parts
                return make("derivative", function(moving, formula), point)
            case "named":
                name = item.data
                return named(name.text, ZERO, *parts, latex=name.latex) if name.text else parts[0]
        return super().built(item, parts)


def _as_label(node: Node) -> Node:
    """A leaf that prints as the node does, for a term that is deeper or larger than a tree may be."""
    plain, typeset = printing.text(node, typed=True), printing.latex(node)
    return named(f"({plain})", ZERO if node.sort == "t" else TRUE, latex=rf"\left({typeset}\right)")
