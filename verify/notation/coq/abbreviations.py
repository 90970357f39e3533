"""What a statement calls by a name, such as H(X,Y), keeps that name in its theorem, where a `let` defines it."""

import functools
from collections.abc import Sequence

from verify.kernel.meaning import value
from verify.kernel.syntax import MAX_ARITY, Node, Symbol, function, mapped, subtrees, var
from verify.kernel.verdict import Statement
from verify.notation.coq.script import loose_indices
from verify.notation.definitions import label_of
from verify.notation.printing import text

_LEAST_SIZE = 10  # a shorter term is easier to read than to look up
_MAX_LABEL_LENGTH = 40


class Abbreviations:
    def __init__(self, statement: Statement) -> None:
        self.definitions: dict[Symbol, Node] = {}  # each after those that it uses
        self._taken = {name for name, _ in statement.free}
        self._labels: dict[Node, str] = {}
        self._symbols: dict[Node, Symbol] = {}
        for node in subtrees(statement.goal, *statement.hypotheses):
            if node.op == "named" and node.sort == "t" and (indices := _outer_indices(node)) is not None:
                real = value(_at_parameters(node, indices)).real
                if real.size >= _LEAST_SIZE:
                    self._labels.setdefault(real, label_of(node)[0] if indices else text(node, limit=_MAX_LABEL_LENGTH))
        self._outlines = {(real.op, real.size) for real in self._labels}
        self.shortened = functools.cache(self._shortened)

    def _shortened(self, node: Node) -> Node:
        if node.size < _LEAST_SIZE:
            return node
        if (node.op, node.size) in self._outlines and (indices := _outer_indices(node)) is not None:
            real = _at_parameters(node, indices)
            if real in self._labels:
                name, _ = self._symbols.get(real) or self._defined(real, node, indices)
                return var(name, *(Node("bound", (), index) for index in indices))
        return self._with_short_parts(node)

    def _with_short_parts(self, node: Node) -> Node:
        return Node(node.op, tuple(map(self.shortened, node.args)), node.data)

    def _defined(self, real: Node, occurrence: Node, indices: Sequence[int]) -> Symbol:
        definition, arity = _at_parameters(self._with_short_parts(occurrence), indices), len(indices)
        for position in reversed(range(arity)):
            definition = function(_parameter(position), definition)
        name = self._labels[real]
        while name in self._taken:
            name += "#"
        self._taken.add(name)
        self.definitions[name, arity] = definition
        return self._symbols.setdefault(real, (name, arity))


def _outer_indices(node: Node) -> list[int] | None:
    """The variables that are bound around the node, the outermost first. None unless they are a few numbers."""
    found = sorted(loose_indices(node), reverse=True)
    is_plain = len(found) < MAX_ARITY and not any(arity for _, arity in found)
    return [index for index, _ in found] if is_plain else None


def _at_parameters(node: Node, indices: Sequence[int]) -> Node:
    def replace(part: Node, _: tuple[Node, ...], level: int) -> Node | None:
        is_outer = part.op == "bound" and part.data >= level
        return _parameter(indices.index(part.data - level)) if is_outer else None

    return mapped(node, lambda part, level: part.loose <= level, replace)


def _parameter(position: int) -> Node:
    return var(f"#parameter {position}")
