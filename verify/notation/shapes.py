"""The shapes in which written trees are kept, so that what prints alike is one tree."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from verify.kernel.syntax import Node

DIRECTIONS = {"le": "<", "lt": "<", "ge": ">", "gt": ">", "eq": "=", "ne": "≠"}


def fraction(number: Node) -> Fraction:
    return Fraction(int(number.data.p), int(number.data.q))


def is_chain(node: Node) -> bool:
    """Whether it is like `0 < p < 1`: each relation starts where the one before ends, and all point one way."""
    if node.op != "and" or len(node.args) < 2:
        return False
    directions = {DIRECTIONS.get(link.op) for link in node.args}
    joined_up = len(directions) == 1 and directions <= {"<", ">", "="}
    return joined_up and all(before.args[1] is after.args[0] for before, after in pairwise(node.args))


def operands(op: str, nodes: Iterable[Node]) -> Iterator[Node]:
    """The nodes, with each that is itself this operation replaced by its own operands. A chain stays whole."""
    for node in nodes:
        if node.op == op and not is_chain(node):
            yield from operands(op, node.args)
        else:
            yield node


def joined(op: str, nodes: Iterable[Node]) -> Node:
    """One sum, product, conjunction, disjunction, minimum or maximum of all the nodes."""
    parts = tuple(operands(op, nodes))
    return _balanced(op, parts) if op in ("min", "max") or len(parts) == 1 else Node(op, parts)


def _balanced(op: str, parts: Sequence[Node]) -> Node:
    middle = (len(parts) + 1) // 2
    return parts[0] if len(parts) == 1 else Node(op, (_balanced(op, parts[:middle]), _balanced(op, parts[middle:])))
