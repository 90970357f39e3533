"""The labels in a statement, such as m(a) for a marginal: finding them, and finding their expansions elsewhere."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verify.kernel.meaning import value
from verify.kernel.syntax import (
    INF,
    Node,
    Symbol,
    applied,
    forall,
    fresh,
    function,
    make,
    negation,
    range_of,
    substituted,
    symbol,
)
from verify.notation.definitions import is_genuine
from verify.notation.printing import index_letters

_LARGEST_TREE = 100_000


def labels_in(*roots: Node) -> Iterator[Node]:
    """Each named node from the left, with those in its definition. An index around one becomes a fresh variable."""
    seen, pending = set(), [(root, "k") for root in reversed(roots) if root.size <= _LARGEST_TREE]
    while pending:
        node, stem = pending.pop()
        if node.written and node not in seen:
            seen.add(node)
            if node.op == "named":
                yield node
            if node.op in ("lambda", "forall"):
                stem = "g" if node.data else stem  # as a bound function is printed
                pending.append((_opened(node, _stem(*ends) if (ends := range_of(node)) else stem)[1], "k"))
            else:
                inner = _stem(*node.args[:2]) if node.op == "sum" else "k"
                pending += [(it, inner) for it in reversed(node.args[is_genuine(node) :])]


def _stem(low: Node, high: Node) -> str:
    return index_letters(low, high)[0]


def _opened(binder: Node, stem: str = "k") -> tuple[Node, Node]:
    bound = fresh(binder, stem=stem)
    return bound, applied(binder, symbol(bound.data, binder.data or 0))


class _Pattern(NamedTuple):
    expansion: Node
    label: Node
    parameters: frozenset[Symbol]


class Labels:
    """Puts labels back in place of their expansions. Any variable but the `constants` is a parameter of its label."""

    def __init__(self, sources: Iterable[Node], constants: frozenset[Symbol]) -> None:
        self.found = [it for it in labels_in(*sources) if it.sort == "t"]
        self._patterns: dict[str, list[_Pattern]] = {}
        self._folded: dict[Node, Node] = {}
        for label in self.found:
            shown = frozenset().union(*(it.free for it in label.args[1:]))
            parameters, meaning = frozenset(it for it in shown - constants if not it[1]), value(label)
            is_alias = meaning.real.op == "var" and len(label.args) == 1 and not meaning.real.args
            if is_alias or (meaning.real.size > 3 and meaning.real.op != "number"):
                self.learn(meaning.real, label, parameters)
            if meaning.finite.op == "forall":
                self.learn(meaning.finite, make("lt", label, INF), parameters)
                self.learn(negation(meaning.finite), make("eq", label, INF), parameters)

    def learn(self, expansion: Node, label: Node, parameters: frozenset[Symbol] = frozenset()) -> None:
        if parameters <= expansion.free:
            self._patterns.setdefault(expansion.op, []).append(_Pattern(expansion, label, parameters))
            self._folded.clear()

    def folded(self, node: Node) -> Node:
        if node not in self._folded:
            self._folded[node] = node if node.size > _LARGEST_TREE else self._label_of(node) or self._inside(node)
        return self._folded[node]

    def _label_of(self, node: Node) -> Node | None:
        for pattern in self._patterns.get(node.op, ()):
            values: dict[Symbol, Node] = {}
            if _matches(pattern.expansion, node, pattern.parameters, values):
                return substituted(pattern.label, values)
        return None

    def _inside(self, node: Node) -> Node:
        if node.op in ("lambda", "forall"):
            bound, body = _opened(node)
            if node.op == "lambda":
                return function(bound, self.folded(body))
            return forall((bound.data, node.data), self.folded(body))
        kept = len(node.args) if node.op == "named" else 2 if node.op == "sum" else 0
        return Node(node.op, (*node.args[:kept], *map(self.folded, node.args[kept:])), node.data)


def _matches(pattern: Node, node: Node, parameters: frozenset[Symbol], values: dict[Symbol, Node]) -> bool:
    if pattern.free.isdisjoint(parameters):
        return pattern is node
    if pattern.op == "var" and not pattern.args:
        return not node.loose and node.sort == "t" and values.setdefault((pattern.data, 0), node) is node
    same_head = (pattern.op, pattern.data, len(pattern.args)) == (node.op, node.data, len(node.args))
    return same_head and all(_matches(*pair, parameters, values) for pair in zip(pattern.args, node.args, strict=True))
