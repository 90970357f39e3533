"""Terms as functions of one leaf, and guesses in closed form at where they vanish."""

from collections.abc import Iterable, Iterator

from flint import fmpq

from verify.kernel.calculus import Slopes
from verify.kernel.syntax import ONE, PI, ZERO, Node, fresh, make, subtrees
from verify.prover.core import logic
from verify.prover.core.absorbing import Fact
from verify.prover.core.context import Context
from verify.prover.core.polynomials import Polynomial, product_of, sum_of
from verify.prover.core.samples import Sample, is_leaf, leaves

_MAX_LANDMARK_SIZE = 24
_MAX_DEGREE = 200
_MAX_TERMS = 100
_MAX_ANGLES = 4


def replaced(node: Node, old: Node, new: Node) -> Node:
    """With another term in place of a subterm. Other leaves are numbers of their own, and stay as they are."""
    done = {old: new}

    def visit(it: Node) -> Node:
        if it not in done:
            stays = not old.free <= it.free or is_leaf(it) or it.op == "forall"
            done[it] = it if stays else Node(it.op, tuple(map(visit, it.args)), it.data)
        return done[it]

    return visit(node)


def slope_of(value: Node, leaf: Node) -> Node:
    """The derivative, as the kernel writes it."""
    if leaf.op == "var" and not leaf.args and all(it is leaf or not leaf.free <= it.free for it in leaves(value)):
        return Slopes((leaf.data, 0)).of(value)[0]
    moving = fresh(value, stem="t")
    return replaced(Slopes((moving.data, 0)).of(replaced(value, leaf, moving))[0], moving, leaf)


def depends(node: Node, leaf: Node) -> bool:
    return node is leaf or (leaf.free <= node.free and leaf in leaves(node))


def moving_atoms(polynomial: Polynomial, leaf: Node) -> list[Node]:
    return [atom for atom in polynomial.atoms if depends(atom, leaf)]


def zeros(context: Context, node: Node, leaf: Node) -> list[Node]:
    """Values of the leaf, in terms of the other leaves. Some may be undefined, or no zeros after all."""
    if (isolated := _isolated(node, ZERO, leaf)) is not None:
        return [it for it in (context.normal(value).node for value in isolated) if not depends(it, leaf)]
    found = []
    for factor, _ in context.normal(node).top.factors[1]:
        if ("zeros", factor, leaf) not in context.memo:
            context.memo["zeros", factor, leaf] = []
            context.memo["zeros", factor, leaf] = list(_zeros_of_factor(context, factor, leaf))
        found += context.memo["zeros", factor, leaf]
    return found


def _isolated(node: Node, value: Node, leaf: Node) -> list[Node] | None:
    """Where the term has the value, if the leaf occurs once in it, under arithmetic alone."""
    if node is leaf:
        return [value]
    places = [place for place, arg in enumerate(node.args) if leaf.free <= arg.free]
    if len(places) != 1 or node.op not in ("add", "mul", "neg", "div", "pow"):
        return None
    inner, others = node.args[places[0]], node.args[: places[0]] + node.args[places[0] + 1 :]
    match node.op, places[0]:
        case "add", _:
            return _isolated(inner, value - sum_of(others), leaf)
        case "neg", _:
            return _isolated(inner, -value, leaf)
        case "mul", _:
            return _isolated(inner, value / product_of(others), leaf)
        case "div", 0:
            return _isolated(inner, value * others[0], leaf)
        case "pow", 0 if others[0].op == "number" and others[0].data.q > 1:
            return _isolated(inner, value ** (1 / others[0].data), leaf)
    return None


def _zeros_of_factor(context: Context, factor: Polynomial, leaf: Node) -> Iterator[Node]:
    atoms = moving_atoms(factor, leaf)
    if len(atoms) != 1 or factor.degree(atoms[0]) > _MAX_DEGREE or len(factor) > _MAX_TERMS:
        return
    constant, *middle, top = factor.coefficients(atoms[0])
    context.search.spend(1)
    if len(middle) % 2 and not any(middle) and _is_negative(-constant * top):
        return
    if not any(middle):
        power, degree = -constant.node / top.node, len(middle) + 1
        values = [power] if degree == 1 else [power ** fmpq(1, degree), -(make("abs", power) ** fmpq(1, degree))]
    elif len(middle) == 1 and not _is_negative(discriminant := middle[0] ** 2 - constant * top * 4):
        root = discriminant.node ** fmpq(1, 2)
        values = [(side * root - middle[0].node) / (2 * top.node) for side in (1, -1)]
    else:
        return
    for value in values:
        yield from _inverted(context, atoms[0], value, leaf)


def _is_negative(polynomial: Polynomial) -> bool:
    return polynomial.value is not None and polynomial.value < 0


def _inverted(context: Context, atom: Node, value: Node, leaf: Node) -> Iterator[Node]:
    if atom is leaf:
        yield context.normal(value).node
        return
    arguments: list[Node] = []
    if atom.op in ("exp", "pow", "abs") and _is_negative(context.normal(value).top):
        return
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
        case "sin" | "cos" if not value.free:
            angles, height = (PI * fmpq(it, 12) for it in range(-12, 25)), Sample({}).at(value)
            arguments = [it for it in angles if Sample({}).at(make(atom.op, it)).overlaps(height)][:_MAX_ANGLES]
    for argument in arguments:
        yield from zeros(context, atom.args[0] - argument, leaf)


def zeros_of_fact(context: Context, fact: Fact, leaf: Node) -> list[Node]:
    return zeros(context, fact.quotient.node, leaf) or zeros(context, logic.gap(fact.theorem), leaf)


def limits(context: Context, leaf: Node) -> list[Node]:
    """The values at which a fact is about to fail."""
    if ("limits", leaf) not in context.memo:
        facts = [fact for fact in reversed(context.facts) if leaf.free <= fact.quotient.top.free]
        found = (zero for fact in facts for zero in zeros_of_fact(context, fact, leaf))
        context.memo["limits", leaf] = list(dict.fromkeys(found))
    return context.memo["limits", leaf]


def landmarks(context: Context, formulas: Iterable[Node], leaf: Node) -> list[Node]:
    """The values at which a short subterm vanishes, or the argument of a logarithm or a root is 1."""
    found: list[Node] = []
    for node in subtrees(*formulas):
        if node.loose or node.sort != "t" or not leaf.free <= node.free:
            continue
        if node.op == "log" or (node.op == "pow" and node.args[1].op == "number" and node.args[1].data.q > 1):
            node = node.args[0] - ONE
        elif node.op in ("min", "max"):
            node = node.args[0] - node.args[1]
        if node.op in ("add", "sin", "cos") and node.size <= _MAX_LANDMARK_SIZE:
            found += zeros(context, node, leaf)
    return list(dict.fromkeys(found))
