"""One sympy expression, evaluated by Arb, mpmath or numpy.

`lambdify` would turn 1/3 into a float and take wrong branches on balls, so the tree is walked, and only the nodes
listed here are allowed. Branches (`Piecewise`) are the caller's job.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

import mpmath
import numpy as np
import sympy
from flint import arb

from verify.errors import Undecided
from verify.exact import balls


@dataclass(frozen=True)
class Arithmetic:
    """What an evaluator must supply besides + − × ÷. `power` gets a rational exponent as a Fraction."""

    constant: Callable[[Fraction], Any]
    pi: Callable[[], Any]
    power: Callable[[Any, Any], Any]
    log: Callable[[Any], Any]
    exp: Callable[[Any], Any]
    lambertw: Callable[[Any], Any]
    absolute: Callable[[Any], Any]
    minimum: Callable[..., Any]
    maximum: Callable[..., Any]


def evaluator(expression: sympy.Expr, symbols: Sequence[sympy.Symbol], arithmetic: Arithmetic) -> Callable[..., Any]:
    """A function of one value for each symbol. A repeated subexpression is evaluated once."""
    slots: dict[sympy.Expr, int] = {symbol: index for index, symbol in enumerate(symbols)}
    program: list[tuple[Callable[..., Any], list[int]]] = []

    def slot(node: sympy.Expr) -> int:
        if node not in slots:
            operation, operands = _operation(node, arithmetic)
            program.append((operation, [slot(operand) for operand in operands]))
            slots[node] = len(symbols) + len(program) - 1
        return slots[node]

    result = slot(expression)

    def evaluate(*arguments: Any) -> Any:
        values = list(arguments)
        for operation, operands in program:
            values.append(operation(*[values[index] for index in operands]))
        return values[result]

    return evaluate


def _operation(node: sympy.Expr, arithmetic: Arithmetic) -> tuple[Callable[..., Any], Sequence[sympy.Expr]]:
    if node.is_Rational:
        value = Fraction(int(node.p), int(node.q))
        return lambda: arithmetic.constant(value), ()
    if node is sympy.pi:
        return arithmetic.pi, ()
    if node is sympy.E:
        return arithmetic.exp, (sympy.S.One,)
    if node.is_Add:
        return lambda *terms: reduce(operator.add, terms), node.args
    if node.is_Mul:
        return lambda *factors: reduce(operator.mul, factors), node.args
    if node.is_Pow and node.exp.is_Rational:
        exponent = Fraction(int(node.exp.p), int(node.exp.q))
        return lambda base: arithmetic.power(base, exponent), (node.base,)
    functions: dict[type, Callable[..., Any]] = {
        sympy.Pow: arithmetic.power,
        sympy.log: arithmetic.log,
        sympy.exp: arithmetic.exp,
        sympy.LambertW: arithmetic.lambertw,
        sympy.Abs: arithmetic.absolute,
        sympy.Min: arithmetic.minimum,
        sympy.Max: arithmetic.maximum,
    }
    if node.func not in functions or (node.func is sympy.LambertW and len(node.args) > 1):
        raise Undecided(f"cannot evaluate {node if node.is_Atom else node.func.__name__}")
    return functions[node.func], node.args


def _mpf(number: Fraction) -> mpmath.mpf:
    return mpmath.mpf(number.numerator) / number.denominator


def _real(value: Any) -> mpmath.mpf:
    return value if isinstance(value, mpmath.mpf) else mpmath.nan


def _mpmath_power(base: mpmath.mpf, exponent: Any) -> mpmath.mpf:
    exponent = _mpf(exponent) if isinstance(exponent, Fraction) else exponent
    return mpmath.inf if base == 0 and exponent < 0 else _real(base**exponent)


def _numpy_power(base: Any, exponent: Any) -> Any:
    if not isinstance(exponent, Fraction):
        return np.power(base, exponent)
    # Square roots, squares and reciprocals are several times faster than the general power.
    if exponent.denominator == 2:
        base, exponent = np.sqrt(base), 2 * exponent
    if exponent.denominator > 1 or abs(exponent) > 2:
        return np.power(base, float(exponent))
    magnitude = base if abs(exponent) == 1 else base * base
    return magnitude if exponent > 0 else np.divide(1.0, magnitude)


def _numpy_lambertw(x: Any) -> Any:
    from scipy.special import lambertw

    return lambertw(x).real


ARB = Arithmetic(
    constant=balls.ball,
    pi=arb.pi,
    power=balls.power,
    log=arb.log,
    exp=arb.exp,
    lambertw=arb.lambertw,
    absolute=balls.absolute,
    minimum=balls.minimum,
    maximum=balls.maximum,
)

MPMATH = Arithmetic(
    constant=_mpf,
    pi=lambda: +mpmath.pi,
    power=_mpmath_power,
    log=lambda x: _real(mpmath.log(x)),
    exp=mpmath.exp,
    lambertw=lambda x: _real(mpmath.lambertw(x)),
    absolute=abs,
    minimum=min,
    maximum=max,
)

NUMPY = Arithmetic(
    constant=float,
    pi=lambda: np.pi,
    power=_numpy_power,
    log=np.log,
    exp=np.exp,
    lambertw=_numpy_lambertw,
    absolute=np.abs,
    minimum=lambda *arrays: reduce(np.minimum, arrays),
    maximum=lambda *arrays: reduce(np.maximum, arrays),
)
