"""Rewriting a formula in r as one in x = |r − 1|, with log1p and expm1, so that it stays accurate as r nears 1."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy

from verify.exact.evaluators import Arithmetic
from verify.exact.terms import Term
from verify.generators import algebra
from verify.generators.algebra import ONE, ZERO, R
from verify.generators.rewriting import tidy

_X = sympy.Symbol("x", positive=True)


def near_one(
    expressions: Sequence[sympy.Expr],
    direction: int,
    arithmetic: Arithmetic,
    convert: Callable[[Term], Any],
    functions: Mapping[str, Callable[[Any], Any]],
) -> Callable[[Any], list[Any]]:
    """The expressions at r = 1 + direction·x, as a function of x. `functions` supplies log1p and expm1."""
    rewriter = _Rewriter(direction)
    rewritten = [tidy(at_one) + change for at_one, change in map(rewriter.split, expressions)]
    symbols = (_X, *rewriter.helpers.values())
    steps = [
        (functions[name], algebra.compiled(argument, symbols[: index + 1], arithmetic, convert))
        for index, (name, argument) in enumerate(rewriter.helpers)
    ]
    results = [algebra.compiled(expression, symbols, arithmetic, convert) for expression in rewritten]

    def evaluate(x: Any) -> list[Any]:
        values = [x]
        for function, argument in steps:
            values.append(function(argument(*values)))
        return [result(*values) for result in results]

    return evaluate


class _Rewriter:
    def __init__(self, direction: int) -> None:
        self.direction = direction
        self.helpers: dict[tuple[str, sympy.Expr], sympy.Symbol] = {}

    def helper(self, name: str, argument: sympy.Expr) -> sympy.Symbol:
        return self.helpers.setdefault((name, argument), sympy.Symbol(f"{name}_{len(self.helpers)}"))

    def split(self, node: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        """The node's value at r = 1, and its change from there."""
        if not node.has(R):
            return node, ZERO
        if node == R:
            return ONE, self.direction * _X
        if node.is_Pow and node.exp.has(R):
            return self.exponential(*self.split(node.exp * sympy.log(node.base)))
        (value, change), *others = map(self.split, node.args)
        if node.is_Add:
            return sympy.Add(value, *(it for it, _ in others)), sympy.Add(change, *(it for _, it in others))
        if node.is_Mul:
            parts = [(value, change), *others]
            if any(at_one == 0 for at_one, _ in parts):
                wholes = [arg.subs(R, 1 + self.direction * _X) for arg in node.args]
                return ZERO, sympy.Mul(*(it if at == 0 else w for (at, it), w in zip(parts, wholes, strict=True)))
            for other, other_change in others:
                value, change = value * other, change * other + (value + change) * other_change
            return value, change
        if isinstance(node, sympy.log):
            return sympy.log(value), self.helper("log1p", change / value)
        if isinstance(node, sympy.exp):
            return self.exponential(value, change)
        return self.power(value, change, node.exp)

    def exponential(self, value: sympy.Expr, change: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        return sympy.exp(value), sympy.exp(value) * self.helper("expm1", change)

    def power(self, value: sympy.Expr, change: sympy.Expr, exponent: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        if algebra.sign(value) == 0:
            return ZERO, change**exponent
        if exponent == -1:
            return 1 / value, -change / (value * (value + change))
        if exponent == 2:
            return value**2, change * (2 * value + change)
        growth = self.helper("expm1", exponent * self.helper("log1p", change / value))
        return value**exponent, value**exponent * growth
