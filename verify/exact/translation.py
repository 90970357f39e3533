"""From terms to the kernel's written trees. It goes by each part's `op`, so that a term can use it to print itself."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from verify.errors import Undecided
from verify.kernel.syntax import INF, Node, function, make, number, var
from verify.notation.definitions import named, provided, strict_in
from verify.notation.shapes import joined

if TYPE_CHECKING:
    from verify.exact.terms import Name, Statement, Term

# The label of a derivative, whose arguments are the formula, its variable and the point.
DERIVATIVE = "#derivative"

RELATIONS = {"==": "eq", "!=": "ne", "<=": "le", "<": "lt", ">=": "ge", ">": "gt"}


class NoFormula(Undecided):
    """A term rests on a computed value, which is known only by its enclosures, and so has no tree."""


class Translation:
    """From terms to trees, without recursion: a term built in a loop can be very deep."""

    def __init__(self) -> None:
        self._trees: dict[int, Node] = {}

    def of(self, item: Term | Statement) -> Node:
        stack: list[tuple[Term | Statement, list[Term | Statement] | None]] = [(item, None)]
        while stack:
            current, parts = stack.pop()
            if parts is not None:
                self._trees[id(current)] = self.built(current, [self._trees[id(part)] for part in parts])
            elif id(current) not in self._trees:
                parts = self.parts(current)
                stack += [(current, parts), *((part, None) for part in reversed(parts))]
        return self._trees[id(item)]

    def parts(self, item: Any) -> list[Term | Statement]:
        if item.op in RELATIONS:
            return [item.left, item.right]
        if item.op in ("and", "or", "compound"):
            return list(item.parts)
        if item.op == "named":
            return [*item.args, *item.data.arguments]
        if item.op == "cases":
            return [*(part for row in zip(item.data, item.args, strict=False) for part in row), item.args[-1]]
        return list(_operands(item) if item.op in ("add", "mul") else item.args)

    def built(self, item: Any, parts: list[Node]) -> Node:
        match item.op:
            case sign if sign in RELATIONS:
                return make(RELATIONS[sign], *parts)
            case "compound":
                return item.build(*parts)
            case "tree":
                return item.data(*parts)
            case "number":
                return (INF if item.exact > 0 else -INF) if item.infinite else number(item.exact)
            case "variable":
                return var(item.data)
            case "computed":
                raise NoFormula("a value is known only by its enclosures, and has no formula")
            case "named":
                return self.named(item, *parts)
        if item.op in ("and", "or", "min", "max"):
            return joined(item.op, parts)
        return parts[0] if item.op == "add" and len(parts) == 1 else make(item.op, *parts)

    def named(self, item: Term, expansion: Node, *arguments: Node) -> Node:
        name: Name = item.data
        if name.text == DERIVATIVE:
            formula, moving, point = arguments
            slope = make("derivative", function(moving, formula), point)
            # A substitution passes over a closed term, and leaves the variables in its arguments.
            return expansion if item.closed and slope.free else slope
        pending = [node for node, it in zip(arguments, name.arguments, strict=True) if not it.closed]
        if not name.text:
            guards = [make("gt" if guard.op == "log" else "ge", guard.args[0], 0) for guard in pending]
            return provided(expansion, *guards) if guards else expansion
        return named(name.text, strict_in(expansion, *pending), *arguments, latex=name.latex)


def _operands(root: Term) -> Iterator[Term]:
    """A chain such as ((a + b) + c) + d, flattened. A link that is used twice is kept, so that sharing survives."""
    stack, seen = list(reversed(root.args)), set()
    while stack:
        part = stack.pop()
        if part.op == root.op and id(part) not in seen:
            seen.add(id(part))
            stack += reversed(part.args)
        else:
            yield part
