"""Named nodes: the notations that are defined here, and the labels that users give."""

from collections.abc import Callable
from typing import TypeVar

from verify.kernel import meaning
from verify.kernel.syntax import TRUE, Node, Operand, Rejected, eq, make, term

Builder = TypeVar("Builder", bound=Callable[..., Node])

NOTATIONS: dict[str, Callable[..., Node]] = {}
_BEFORE_LATEX = "␟"  # printable, as every name in a certificate must be


def notation(label: str) -> Callable[[Builder], Builder]:
    """Register the function that builds the nodes with this label from their arguments."""

    def register(build: Builder) -> Builder:
        NOTATIONS[label] = build
        return build

    return register


def named(label: str, expansion: Node, *arguments: Operand, latex: str | None = None) -> Node:
    return Node("named", (expansion, *map(term, arguments)), label + _BEFORE_LATEX + latex if latex else label)


def label_of(node: Node) -> tuple[str, str | None]:
    """A named node's label, and its LaTeX if it was given one."""
    label, _, latex = node.data.partition(_BEFORE_LATEX)
    return label, latex or None


def is_genuine(node: Node, *labels: str) -> bool:
    """Whether the node is one of these notations, or any if none is given, and means what its label says.

    Open the binders around a node before asking.
    """
    if node.op != "named" or node.data not in NOTATIONS or (labels and node.data not in labels):
        return False
    try:
        return NOTATIONS[node.data](*node.args[1:]) is node
    except (Rejected, TypeError):  # the wrong sorts or number of arguments
        return False


def provided(value: Operand, *conditions: Node) -> Node:
    """The value, which is undefined unless the conditions hold."""
    return make("provided", value, conditions[0] if len(conditions) == 1 else make("and", *conditions))


def strict_in(expansion: Node, *arguments: Node) -> Node:
    """The same value, but undefined wherever one of these terms is."""
    guards = [eq(it, it) for it in arguments if it.sort == "t" and meaning.value(it).defined is not TRUE]
    return provided(expansion, *guards) if guards else expansion


def symbol_name(function: Node) -> str | None:
    """The name, if this is a function symbol of one argument and not some other function."""
    body = function.args[0] if function.op == "lambda" else None
    return body.data if body is not None and body.op == "var" and body.args == (Node("bound", (), 0),) else None
