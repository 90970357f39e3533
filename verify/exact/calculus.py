"""Differentiating a term. It does not use sympy, so it is a second route to every derivative that sympy derives."""

import itertools
from collections.abc import Callable

from verify.exact.binders import built
from verify.exact.functions import log, named, number, substitute, total, variable
from verify.exact.terms import Operand, Term, as_term
from verify.exact.translation import DERIVATIVE
from verify.kernel.syntax import function as function_of
from verify.kernel.syntax import make, var

_serial = itertools.count()

# The slope of a node, or None if it does not depend on the variable.
Slope = Callable[[Term], Term | None]


def derivative(function: Callable[[Term], Operand], at: Operand) -> Term:
    """The derivative of a function of one term, at a point. It is undefined where the function's formula changes."""
    name, point = f"t'{next(_serial)}", as_term(at)
    formula = as_term(function(variable(name)))
    if any(node.op == "tree" for node in formula.nodes()):
        return built(lambda body, at: make("derivative", function_of(var(name), body), at), formula, point)
    slope = formula.reduce(lambda node, slope_of: _slope(node, name, slope_of))
    # The zero multiple keeps the function's own domain, which that of its derivative's formula may exceed.
    value = substitute((number(0) if slope is None else slope) + 0 * formula, {name: point})
    return named(DERIVATIVE, value, formula, variable(name), point)


def _slope(node: Term, name: str, slope_of: Slope) -> Term | None:
    if node.op == "variable":
        return number(1) if node.data == name else None
    if node.op == "cases":
        return _slope_of_cases(node, slope_of)
    moving = [(index, slope) for index, arg in enumerate(node.args) if (slope := slope_of(arg)) is not None]
    if not moving:
        return None
    if node.op in ("add", "named"):
        return total(slope for _, slope in moving)
    return total(_partial(node, index) * slope for index, slope in moving)


def _partial(node: Term, index: int) -> Term:
    """The node's partial derivative in one of its arguments."""
    x, *others = node.args
    match node.op, index:
        case "neg", _:
            return number(-1)
        case "mul", _:
            return node.args[1 - index]
        case "div", _:
            return -node / others[0] if index else 1 / others[0]
        case "pow", _:
            return node * log(x) if index else others[0] * x ** (others[0] - 1)
        case "log", _:
            return 1 / x
        case "exp", _:
            return node
        case "lambertw", _:
            return node / (x * (1 + node))
        case "abs", _:
            return x / node
    # For min and max: 1 if this argument beats each of the others, and undefined at a tie.
    wins = number(1)
    for other in node.args[:index] + node.args[index + 1 :]:
        lead = node.args[index] - other if node.op == "max" else other - node.args[index]
        wins = wins * (1 + lead / abs(lead)) / 2
    return wins


def _slope_of_cases(node: Term, slope_of: Slope) -> Term | None:
    # A condition keeps its truth near the point if its sides are differentiable there, and differ.
    guards = [
        0 * total(slopes) / (relation.left - relation.right)
        for condition in node.data
        for relation in condition.relations()
        if (slopes := [slope for side in relation.terms() if (slope := slope_of(side)) is not None])
    ]
    branches = [slope_of(arg) for arg in node.args]
    if not guards and all(slope is None for slope in branches):
        return None
    slopes_by_case = Term("cases", tuple(number(0) if slope is None else slope for slope in branches), node.data)
    return total([slopes_by_case, *guards])
