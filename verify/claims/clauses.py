"""The clauses of a written formula: each relation that it asserts, under "and", "for all" and "if … then"."""

from collections.abc import Iterator
from typing import TypeAlias

from verify.kernel.syntax import FALSE, TRUE, Node
from verify.notation.definitions import is_genuine

Path: TypeAlias = tuple[int, ...]  # which argument to take at each node, from the top


def clauses(formula: Node) -> Iterator[tuple[Path, Node]]:
    """From the left. A clause under "for all" holds its bound variables."""
    if (places := _asserted(formula)) is None:
        yield (), formula
    for place in places or ():
        yield from (((place, *path), clause) for path, clause in clauses(formula.args[place]))


def replaced(formula: Node, path: Path, clause: Node) -> Node:
    """With another clause at the path. TRUE takes the old one out."""
    if not path:
        return clause
    place, inner = path[0], replaced(formula.args[path[0]], path[1:], clause)
    if formula.op == "named" or (inner is TRUE and formula.op != "and"):
        return inner
    args = (*formula.args[:place], *[inner] * (inner is not TRUE), *formula.args[place + 1 :])
    return Node(formula.op, args, formula.data)


def alone(formula: Node, path: Path) -> Node:
    """The clause at the path, with its quantifiers and premises and no other clause."""
    if not path:
        return formula
    inner = alone(formula.args[path[0]], path[1:])
    return inner if formula.op in ("and", "named") else Node(formula.op, (*formula.args[:-1], inner), formula.data)


def _asserted(formula: Node) -> range | None:
    """The arguments that the formula asserts, or None if it is one clause."""
    match formula.op:
        case "and":
            return range(len(formula.args))
        case "forall":
            return range(1)
        case "named" if not is_genuine(formula):
            return range(1)
        case "implies" if formula.args[1] is not FALSE:
            return range(1, 2)
    return None
