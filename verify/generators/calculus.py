"""Derivatives and one-sided limits of a smooth expression in r."""

from functools import lru_cache

import sympy

from verify.errors import Undecided
from verify.generators.algebra import INFINITY, ZERO, Parameter, R, T, defined_at, sign, with_signs
from verify.generators.rewriting import tidy


def differentiate(node: sympy.Expr) -> sympy.Expr:
    """As `diff`, but uᵏ gives k·uᵏ⁻¹, where sympy's k·uᵏ/u would be undefined at a zero of u."""
    if not node.has(R):
        return ZERO
    if node.is_Add:
        return sympy.Add(*map(differentiate, node.args))
    if node.is_Mul:
        args = node.args
        return sympy.Add(*(sympy.Mul(*args[:k], differentiate(args[k]), *args[k + 1 :]) for k in range(len(args))))
    if node.is_Pow and not node.exp.has(R):
        return node.exp * node.base ** (node.exp - 1) * differentiate(node.base)
    return node.diff(R)


@lru_cache(maxsize=1024)
def limit(expression: sympy.Expr, point: sympy.Expr, side: int) -> sympy.Expr:
    """The limit as r nears the point from above (side 1) or from below (side −1). It may be infinite."""
    if not expression.has(R):
        return expression
    if point != INFINITY and defined_at(expression, point):
        value = expression.subs(R, point)
        return _in_parameter(with_signs(value), value)
    near = expression if point == INFINITY else expression.subs(R, point + side / R)
    try:
        value = sympy.gruntz(with_signs(near), R, INFINITY)
    except (NotImplementedError, ValueError, TypeError, sympy.PoleError, RecursionError):
        value = sympy.nan
    if value.has(INFINITY, -INFINITY) and value.is_Mul:
        direction, factor = value.as_coeff_Mul()
        value = direction * sign(factor)
    if value not in (INFINITY, -INFINITY) and value.has(sympy.nan, sympy.zoo, INFINITY, -INFINITY, sympy.I, R):
        raise Undecided(f"the limit of {expression} at r = {point} was not found")
    return _in_parameter(value, near)


def _in_parameter(value: sympy.Expr, source: sympy.Expr) -> sympy.Expr:
    for parameter in source.atoms(Parameter):
        value = sympy.factor(value.xreplace({T: parameter.inverse}))
    return tidy(value)
