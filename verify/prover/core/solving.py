"""Terms as functions of one leaf, and guesses in closed form at where they vanish."""

from collections.abc import Iterable, Iterator

from flint import fmpq

from verify.kernel.syntax import ONE, PI, Node, make, subtrees
from verify.prover.core.context import Context
from verify.prover.core.polynomials import Polynomial
from verify.prover.core.samples import is_leaf, leaves

_MAX_LANDMARK_TERMS = 4


def replaced(node: Node, old: Node, new: Node) -> Node:
    """With another term in place of a subterm. Other leaves are numbers of their own, and stay as they are."""
    done = {old: new}

    def visit(it: Node) -> Node:
        if it not in done:
            stays = not old.free <= it.free or is_leaf(it) or it.op == "forall"
            done[it] = it if stays else Node(it.op, tuple(map(visit, it.args)), it.data)
        return done[it]

    return visit(node)


def depends(node: Node, leaf: Node) -> bool:
    return node is leaf or (leaf.free <= node.free and leaf in leaves(node))


def moving_atoms(polynomial: Polynomial, leaf: Node) -> list[Node]:
    return [atom for atom in polynomial.atoms if depends(atom, leaf)]


def zeros(context: Context, node: Node, leaf: Node) -> Iterator[Node]:
    """Values of the leaf, in terms of the other leaves. Some may be undefined, or no zeros after all."""
    for factor, _ in context.normal(node).top.factors[1]:
        yield from _zeros_of_factor(context, factor, leaf)


def _zeros_of_factor(context: Context, factor: Polynomial, leaf: Node) -> Iterator[Node]:
    atoms = moving_atoms(factor, leaf)
    if len(atoms) != 1:
        return
    constant, *middle, top = factor.coefficients(atoms[0])
    context.search.spend(1)
    if not any(middle):
        power, degree = -constant.node / top.node, len(middle) + 1
        values = [power] if degree == 1 else [power ** fmpq(1, degree), -(make("abs", power) ** fmpq(1, degree))]
    elif len(middle) == 1:
        root = (middle[0] ** 2 - constant * top * 4).node ** fmpq(1, 2)
        values = [(side * root - middle[0].node) / (2 * top.node) for side in (1, -1)]
    else:
        return
    for value in values:
        yield from _inverted(context, atoms[0], value, leaf)


def _inverted(context: Context, atom: Node, value: Node, leaf: Node) -> Iterator[Node]:
    if atom is leaf:
        yield context.normal(value).node
        return
    arguments = []
    match atom.op:
        case "exp" | "log":
            arguments = [make("log" if atom.op == "exp" else "exp", value)]
        case "pow" if not depends(atom.args[1], leaf):
            arguments = [value ** (1 / atom.args[1])]
        case "abs":
            arguments = [value, -value]
        case "lambertw":
            arguments = [value * make("exp", value)]
        case "atan":
            arguments = [make("sin", value) / make("cos", value)]
        case "sin" | "cos" if context.normal(value).value in (0, 1, -1):
            arguments = [PI * fmpq(quarter, 2) for quarter in range(-2, 5)]
    for argument in arguments:
        yield from zeros(context, atom.args[0] - argument, leaf)


def limits(context: Context, leaf: Node) -> Iterator[Node]:
    """The values at which a fact is about to fail."""
    for fact in reversed(context.facts):
        if leaf.free <= fact.quotient.top.free:
            yield from zeros(context, fact.quotient.node, leaf)


def landmarks(context: Context, formulas: Iterable[Node], leaf: Node) -> Iterator[Node]:
    """The values at which a short subterm vanishes, or the argument of a logarithm or a root is 1."""
    for node in subtrees(*formulas):
        if node.loose or node.sort != "t" or not leaf.free <= node.free:
            continue
        if node.op == "log" or (node.op == "pow" and node.args[1].op == "number" and node.args[1].data.q > 1):
            node = node.args[0] - ONE
        elif node.op in ("min", "max"):
            node = node.args[0] - node.args[1]
        if node.op == "add" and len(context.normal(node).top) <= _MAX_LANDMARK_TERMS:
            yield from zeros(context, node, leaf)
