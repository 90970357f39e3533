"""The facts about real numbers, elementary functions and finite sums that are taken as given."""

import functools
from types import MappingProxyType

from verify.kernel.syntax import (
    PI,
    Node,
    Operand,
    eq,
    for_each,
    forall,
    function,
    implies,
    in_range,
    integer,
    le,
    lt,
    make,
    ne,
    total,
    var,
)

x, y, z, a, b, c, j, k, t = map(var, "xyzabcjkt")
f, g, h = (functools.partial(var, name) for name in "fgh")
exp, log, sin, cos, atan, floor, factorial, lambertw, both, either, choice = (
    functools.partial(make, op)
    for op in ("exp", "log", "sin", "cos", "atan", "floor", "factorial", "lambertw", "and", "or", "if")
)
_ARITY = {"f": 1, "g": 1, "h": 2}


def _law(variables: str, *formulas: Node) -> Node:
    """For all the variables, in this order, the premises imply the last formula, one after another."""
    law = functools.reduce(lambda conclusion, premise: implies(premise, conclusion), reversed(formulas))
    for name in reversed(variables):
        law = forall((name, _ARITY.get(name, 0)), law)
    return law


def _sum(body: Operand, low: Operand = a, high: Operand = b) -> Node:
    return total(k, low, high, body)


def _between(order: str, formula: Node) -> Node:
    return forall(t, implies(both(make(order, a, t), make(order, t, b)), formula))


def _slope(at: Node) -> Node:
    return make("slope", function(t, f(t)), at)


def _differentiable(at: Node) -> Node:
    return make("differentiable", function(t, f(t)), at)


_LAWS = {
    "order": _law("xy", either(le(x, y), lt(y, x))),
    "trichotomy": _law("xy", either(lt(x, y), eq(x, y), lt(y, x))),
    "abs": _law("x", eq(make("abs", x), choice(le(0, x), x, -x))),
    "min": _law("xy", eq(make("min", x, y), choice(le(x, y), x, y))),
    "max": _law("xy", eq(make("max", x, y), choice(le(y, x), x, y))),
    # Exponentials, logarithms and powers.
    "exp_of_sum": _law("xy", eq(exp(x + y), exp(x) * exp(y))),
    "exp_of_multiple": _law("xy", eq(exp(x * y), exp(x) ** y)),
    "exp_of_log": _law("x", lt(0, x), eq(exp(log(x)), x)),
    "exp_rises": _law("xy", lt(x, y), lt(exp(x), exp(y))),
    "exp_tangent": _law("x", le(1 + x, exp(x))),
    "log_of_exp": _law("x", eq(log(exp(x)), x)),
    "log_of_product": _law("xy", lt(0, x), lt(0, y), eq(log(x * y), log(x) + log(y))),
    "log_of_power": _law("xy", lt(0, x), eq(log(x**y), y * log(x))),
    "log_rises": _law("xy", lt(0, x), lt(x, y), lt(log(x), log(y))),
    "power": _law("xy", lt(0, x), eq(x**y, exp(y * log(x)))),
    "power_of_zero": _law("y", ne(y, 0), eq(make("pow", 0, y), 0)),
    "power_of_power": _law("xyz", le(0, x), eq((x**y) ** z, x ** (y * z))),
    "power_of_product": _law("xyz", le(0, x), le(0, y), eq((x * y) ** z, x**z * y**z)),
    "whole_power_of_product": _law("xyz", integer(z), eq((x * y) ** z, x**z * y**z)),
    "next_power": _law("xy", integer(y), either(le(0, y), ne(x, 0)), eq(x ** (y + 1), x**y * x)),
    "lambertw": _law("x", le(0, x), both(le(0, lambertw(x)), eq(lambertw(x) * exp(lambertw(x)), x))),
    # Trigonometry.
    "pythagoras": _law("x", eq(cos(x) ** 2, 1 - sin(x) ** 2)),
    "sin_of_sum": _law("xy", eq(sin(x + y), sin(x) * cos(y) + cos(x) * sin(y))),
    "cos_of_sum": _law("xy", eq(cos(x + y), cos(x) * cos(y) - sin(x) * sin(y))),
    "reflection": _law("x", both(eq(sin(-x), -sin(x)), eq(cos(-x), cos(x)))),
    "right_angle": both(eq(sin(PI / 2), 1), eq(cos(PI / 2), 0)),
    "sin_is_positive": _law("x", lt(0, x), lt(x, PI), lt(0, sin(x))),
    "atan": _law("x", both(lt(-(PI / 2), atan(x)), lt(atan(x), PI / 2), eq(sin(atan(x)), x * cos(atan(x))))),
    # Integers.
    "integers_are_apart": _law("xy", integer(x), integer(y), lt(x, y), le(x + 1, y)),
    "floor": _law("x", both(le(floor(x), x), lt(x, floor(x) + 1))),
    "next_factorial": _law("x", integer(x), le(0, x), eq(factorial(x + 1), (x + 1) * factorial(x))),
    # Sums.
    "sum_is_linear": _law("abcfg", eq(_sum(c * f(k) + g(k)), c * _sum(f(k)) + _sum(g(k)))),
    "sum_of_equals": _law("abfg", for_each(k, a, b, eq(f(k), g(k))), eq(_sum(f(k)), _sum(g(k)))),
    "sum_of_zeros": _law("ab", eq(_sum(0), 0)),
    "sum_of_ones": _law("ab", integer(a), integer(b), le(a, b + 1), eq(_sum(1), b + 1 - a)),
    "sum_is_nonnegative": _law("abf", for_each(k, a, b, le(0, f(k))), le(0, _sum(f(k)))),
    "sum_exceeds_a_term": _law("abfj", for_each(k, a, b, le(0, f(k))), in_range(j, a, b), le(f(j), _sum(f(k)))),
    "sum_of_one_term": _law(
        "abfj", for_each(k, a, b, implies(ne(k, j), eq(f(k), 0))), in_range(j, a, b), eq(_sum(f(k)), f(j))
    ),
    "empty_sum": _law("abf", lt(b, a), eq(_sum(f(k)), 0)),
    "sums_commute": _law("abxyh", eq(total(j, x, y, _sum(h(k, j))), _sum(total(j, x, y, h(k, j))))),
    "sum_splits": _law(
        "abcf", integer(c), le(a, c + 1), le(c, b), eq(_sum(f(k)), _sum(f(k), a, c) + _sum(f(k), c + 1, b))
    ),
    "sum_shifts": _law("abcf", integer(c), eq(_sum(f(k)), _sum(f(k - c), a + c, b + c))),
    "sum_reverses": _law("abf", eq(_sum(f(k)), _sum(f(-k), -b, -a))),
    # The mean value theorem, and Fermat's rule on one side.
    "rises": _law(
        "abf", le(a, b), _between("le", _differentiable(t)), _between("lt", le(0, _slope(t))), le(f(a), f(b))
    ),
    "rises_strictly": _law(
        "abf", lt(a, b), _between("le", _differentiable(t)), _between("lt", lt(0, _slope(t))), lt(f(a), f(b))
    ),
    "fermat": _law("abf", lt(a, b), _differentiable(a), _between("lt", le(f(a), f(t))), le(0, _slope(a))),
}
LAWS = MappingProxyType(_LAWS)
