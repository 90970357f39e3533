"""What a written formula says, in total real arithmetic: where it is defined, where a term is infinite, what is true.

Side conditions come from the tree as written, so x/x is undefined at 0. ∞ − ∞, 0·∞ and ∞/∞ are undefined too.

A `slope` is defined exactly where there is a derivative. A `derivative` asks for more, which is easier to show: that
the term keeps one smooth form. To assume that would be to assume too much, so in a hypothesis it is read as a `slope`.
"""

import functools
from typing import NamedTuple

from verify.kernel import calculus
from verify.kernel.connectives import (
    all_of,
    always,
    any_of,
    chosen,
    compared,
    nonzero,
    opposite,
    throughout,
    when,
    whole,
)
from verify.kernel.evaluation import exact_value
from verify.kernel.guards import Rejected
from verify.kernel.syntax import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Node,
    function,
    make,
    mapped,
    number,
    opened,
    substituted,
    total,
    var,
)

_REMEMBERED = 1 << 14


class Value(NamedTuple):
    """Where it is `defined`, a term is +∞ if `plus` holds, −∞ if `minus` holds, and otherwise `real`."""

    real: Node
    defined: Node = TRUE
    plus: Node = FALSE
    minus: Node = FALSE

    @property
    def finite(self) -> Node:
        return opposite(any_of(self.plus, self.minus))

    def negated(self) -> "Value":
        return Value(_folded("neg", self.real), self.defined, self.minus, self.plus)

    def positive(self) -> Node:
        return any_of(self.plus, all_of(opposite(self.minus), compared("lt", 0, self.real)))


class Reading(NamedTuple):
    """Where a formula is `defined`, it is true exactly if `true` holds."""

    true: Node
    defined: Node


def holds(formula: Node, *, lenient: bool = False) -> Node:
    """The formula is defined and true. If `lenient`, as a hypothesis is, one alternative of an `or` is enough."""
    if lenient:
        formula = mapped(formula, lambda node, _: not node.written, _as_slope)
    return _holds(formula, lenient)


def _as_slope(node: Node, args: tuple[Node, ...], _: int) -> Node | None:
    return Node("slope", args) if node.op == "derivative" else None


def _holds(formula: Node, lenient: bool) -> Node:
    match formula.op:
        case "named":
            return _holds(formula.args[0], lenient)
        case "and":
            return all_of(*(_holds(part, lenient) for part in formula.args))
        case "or" if lenient:
            return any_of(*(_holds(part, lenient) for part in formula.args))
        case "implies":
            premise = reading(formula.args[0])
            return all_of(premise.defined, when(premise.true, _holds(formula.args[1], lenient)))
        case "forall":
            bound, body = opened(formula)
            return always(bound, _holds(body, lenient))
    return all_of(reading(formula).defined, reading(formula).true)


@functools.lru_cache(_REMEMBERED)
def reading(formula: Node) -> Reading:
    match formula.op:
        case "named":
            return reading(formula.args[0])
        case "and" | "or":
            parts = [reading(part) for part in formula.args]
            joined = all_of if formula.op == "and" else any_of
            return Reading(joined(*(part.true for part in parts)), all_of(*(part.defined for part in parts)))
        case "implies":
            premise, conclusion = map(reading, formula.args)
            defined = all_of(premise.defined, when(premise.true, conclusion.defined))
            return Reading(when(premise.true, conclusion.true), defined)
        case "forall":
            bound, body = opened(formula)
            return Reading(always(bound, reading(body).true), always(bound, reading(body).defined))
        case "integer":
            tested = value(formula.args[0])
            return Reading(all_of(tested.finite, whole(tested.real)), tested.defined)
        case "differentiable":
            return Reading(TRUE, _derivative(*formula.args, exactly=True).defined)
    left, right = map(value, formula.args)
    return Reading(_comparison(formula.op, left, right), all_of(left.defined, right.defined))


def _comparison(op: str, left: Value, right: Value) -> Node:
    if op in ("ge", "gt"):
        return _comparison("le" if op == "ge" else "lt", right, left)
    if op == "ne":
        return opposite(_comparison("eq", left, right))
    in_reals = compared(op, left.real, right.real)
    if op == "eq":
        same_infinity = any_of(all_of(left.plus, right.plus), all_of(left.minus, right.minus))
        return when(opposite(same_infinity), all_of(left.finite, right.finite, in_reals))
    not_above = all_of(opposite(left.plus), opposite(right.minus))
    not_below = all_of(opposite(left.minus), opposite(right.plus))
    return when(not_below, all_of(not_above, in_reals)) if op == "le" else all_of(not_above, when(not_below, in_reals))


@functools.lru_cache(_REMEMBERED)
def value(node: Node) -> Value:
    match node.op:
        case "number" | "pi":
            return Value(node)
        case "inf":
            return Value(ZERO, plus=TRUE)
        case "named":
            return value(node.args[0])
        case "provided":
            inner = value(node.args[0])
            return inner._replace(defined=all_of(holds(node.args[1]), inner.defined))
        case "if" | "cases":
            return _cases(node.args)
        case "sum":
            return _sum(*node.args)
        case "derivative" | "slope":
            return _derivative(*node.args, exactly=node.op == "slope")
    args = [value(arg) for arg in node.args]
    result = _operation(node, args)
    return result._replace(defined=all_of(*(arg.defined for arg in args), result.defined))


def _operation(node: Node, args: list[Value]) -> Value:
    """The value of an operation, given that its arguments are defined."""
    reals = tuple(arg.real for arg in args)
    real, finite = _folded(node.op, *reals, data=node.data), all_of(*(arg.finite for arg in args))
    match node.op, args:
        case "neg", [x]:
            return x.negated()
        case "add", _:
            plus, minus = any_of(*(arg.plus for arg in args)), any_of(*(arg.minus for arg in args))
            return Value(real, opposite(all_of(plus, minus)), plus, minus)
        case "mul", _:
            return Value(real) if finite is TRUE else functools.reduce(_product, args)._replace(real=real)
        case "div", [x, y]:
            # Only the sign of the inverse matters here, and a finite number has its inverse's sign.
            quotient = _product(x, Value(chosen(y.finite, y.real, ZERO), when(y.finite, nonzero(y.real))))
            return quotient._replace(real=chosen(y.finite, real, ZERO))
        case "pow", [x, y]:
            domain = chosen(x.plus, nonzero(y.real), _power_domain(x.real, y.real))
            defined = all_of(opposite(x.minus), y.finite, domain)
            return Value(chosen(x.plus, ZERO, real), defined, all_of(x.plus, y.positive()))
        case "log", [x]:
            return Value(real, x.positive(), x.plus)
        case "exp", [x]:
            return Value(chosen(x.minus, ZERO, real), TRUE, x.plus)
        case "abs", [x]:
            return Value(real, TRUE, any_of(x.plus, x.minus))
        case "max", [x, y]:
            larger = chosen(x.minus, y.real, chosen(y.minus, x.real, real))
            return Value(larger, TRUE, any_of(x.plus, y.plus), all_of(x.minus, y.minus))
        case "min", [x, y]:
            smaller = chosen(x.plus, y.real, chosen(y.plus, x.real, real))
            return Value(smaller, TRUE, all_of(x.plus, y.plus), any_of(x.minus, y.minus))
        case "factorial", [x]:
            return Value(real, all_of(finite, whole(x.real), compared("le", 0, x.real)))
        case "lambertw", [x]:
            return Value(real, all_of(opposite(x.minus), when(opposite(x.plus), compared("le", 0, x.real))), x.plus)
        case "var" | "sin" | "cos" | "atan" | "floor", _:
            return Value(real, finite)
    raise Rejected(f"{node.op} is not a term")


def _folded(op: str, *args: Node, data: object = None) -> Node:
    """Arithmetic on plain numbers is carried out, so that the exponent in x^(1/2) is one number."""
    if op != "var" and all(arg.op == "number" for arg in args):
        exact = exact_value(op, [arg.data for arg in args])
        if exact is not None:
            return number(exact)
    return Node(op, args, data)


def _product(x: Value, y: Value) -> Value:
    def same_sign(x: Value, y: Value) -> Node:
        above = any_of(all_of(x.plus, y.positive()), all_of(x.positive(), y.plus))
        x, y = x.negated(), y.negated()
        return any_of(above, all_of(x.plus, y.positive()), all_of(x.positive(), y.plus))

    plus, minus = same_sign(x, y), same_sign(x, y.negated())
    defined = when(opposite(all_of(x.finite, y.finite)), any_of(plus, minus))
    return Value(_folded("mul", x.real, y.real), all_of(x.defined, y.defined, defined), plus, minus)


def _power_domain(base: Node, exponent: Node) -> Node:
    natural = all_of(whole(exponent), compared("le", 0, exponent))
    if exponent.op == "number" and exponent.data.q > 1:
        return compared("le" if exponent.data > 0 else "lt", 0, base)
    if exponent.op == "number":
        return any_of(natural, nonzero(base))
    at_zero = all_of(compared("le", 0, base), compared("le", 0, exponent))
    return any_of(compared("lt", 0, base), at_zero, natural, all_of(whole(exponent), nonzero(base)))


def _cases(args: tuple[Node, ...]) -> Value:
    conditions = [reading(condition) for condition in args[:-1:2]]
    result = value(args[-1])
    for condition, branch in zip(reversed(conditions), map(value, reversed(args[1::2])), strict=True):
        result = Value(*map(functools.partial(chosen, condition.true), branch, result))
    return result._replace(defined=all_of(*(condition.defined for condition in conditions), result.defined))


def _sum(first: Node, last: Node, summand: Node) -> Value:
    (name, _), body = opened(summand, first, last)
    index, low, high, entry = var(name), value(first), value(last), value(body)
    each = functools.partial(throughout, index, low.real, high.real)
    plus, minus = opposite(each(opposite(entry.plus))), opposite(each(opposite(entry.minus)))
    ends = [part for end in (low, high) for part in (end.defined, end.finite, whole(end.real))]
    defined = all_of(*ends, each(entry.defined), opposite(all_of(plus, minus)))
    return Value(total(index, low.real, high.real, entry.real), defined, plus, minus)


def _derivative(formula: Node, at: Node, *, exactly: bool) -> Value:
    """The formula must be defined and finite all around the point, and have a derivative there."""
    moving, body = opened(formula, at)
    inner, point = value(body), value(at)
    domain = all_of(inner.defined, inner.finite)
    slopes = calculus.Slopes(moving)
    (slope, smooth), steady = slopes.of(inner.real), slopes.steady(domain)
    if exactly or FALSE in (smooth, steady):
        t = var(moving[0])
        # A formula keeps its truth near a point just if the function that is 1 where it holds, else 0, is smooth there.
        steady = any_of(steady, make("differentiable", function(t, chosen(domain, ONE, ZERO)), t))
        if all_of(domain, smooth) is not domain:
            slope = chosen(smooth, slope, make("slope", function(t, inner.real), t))
            smooth = any_of(smooth, make("differentiable", function(t, inner.real), t))
    defined = substituted(all_of(domain, steady, smooth), {moving: point.real})
    return Value(substituted(slope, {moving: point.real}), all_of(point.defined, point.finite, defined))
