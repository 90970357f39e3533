"""Sympy expressions as the derivation needs them: evaluated, compared rigorously, taken to a limit, and tidied."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import sympy

from verify.errors import Undecided, Undefined
from verify.exact.evaluators import Arithmetic, evaluator
from verify.exact.functions import number, variable
from verify.exact.symbolic import TERMS
from verify.exact.terms import Term

R = sympy.Symbol("r", positive=True)
Y = sympy.Symbol("y", real=True)
ZERO, ONE, INFINITY = sympy.S.Zero, sympy.S.One, sympy.oo

# Past these sizes an expression is left as it is, since expanding or factoring it could take minutes.
_MAX_DEGREE = 64
_MAX_OPERATIONS = 200
_TIE_BITS = 1 << 12


class Root(sympy.Dummy):
    """A positive constant with no closed form: the zero of `equation`, an expression in r, that `value` encloses."""

    equation: sympy.Expr
    value: Term

    @classmethod
    def of(cls, equation: sympy.Expr, value: Term) -> "Root":
        root = cls("root", positive=True)
        root.equation, root.value = equation, value
        return root


def parameters(expression: sympy.Expr) -> set[sympy.Symbol]:
    """The symbols that have no value."""
    return {symbol for symbol in expression.free_symbols if not isinstance(symbol, Root)}


def compiled(
    expression: sympy.Expr, symbols: tuple[sympy.Symbol, ...], arithmetic: Arithmetic, convert: Callable[[Term], Any]
) -> Callable[..., Any]:
    """As `evaluator`, for an expression that may be infinite or hold roots. `convert` gives those their values."""
    if expression in (INFINITY, -INFINITY):
        return lambda *_: convert(number(float(expression)))
    roots = list(expression.atoms(Root))
    evaluate = evaluator(expression, [*symbols, *roots], arithmetic)
    return (lambda *values: evaluate(*values, *(convert(root.value) for root in roots))) if roots else evaluate


def term_of(expression: sympy.Expr, values: Mapping[sympy.Symbol, Term] | None = None) -> Term:
    """The expression as a term, at `values`. Other symbols become variables."""
    if not values:
        return _constant_term(expression)
    symbols, evaluate = _term_evaluator(expression)
    return evaluate(*(values[symbol] if symbol in values else variable(symbol.name) for symbol in symbols))


@lru_cache(maxsize=4096)
def _term_evaluator(expression: sympy.Expr) -> tuple[tuple[sympy.Symbol, ...], Callable[..., Term]]:
    symbols = tuple(parameters(expression))
    return symbols, compiled(expression, symbols, TERMS, number)


@lru_cache(maxsize=4096)
def _constant_term(expression: sympy.Expr) -> Term:
    symbols, evaluate = _term_evaluator(expression)
    return evaluate(*(variable(symbol.name) for symbol in symbols))


def sign(constant: sympy.Expr) -> int:
    """−1, 0 or 1, rigorously, and for every value of a family's parameter. Raises `Undecided` otherwise."""
    if not parameters(constant):
        return term_of(constant).sign(_TIE_BITS if constant.has(Root) else 16 * _TIE_BITS)
    for form in (constant, sympy.factor(constant)):
        if form.is_zero or form.is_positive or form.is_negative:
            return 0 if form.is_zero else 1 if form.is_positive else -1
    raise Undecided(f"the sign of {constant} depends on the parameter")


def compare(left: sympy.Expr, right: sympy.Expr) -> int:
    """The sign of left − right, where either may be infinite."""
    if left == right:
        return 0
    if left in (INFINITY, -INFINITY):
        return sign(left)
    return -sign(right) if right in (INFINITY, -INFINITY) else sign(left - right)


def sign_at(expression: sympy.Expr, point: sympy.Expr, symbol: sympy.Symbol = R) -> int:
    if isinstance(point, Root) and not parameters(sympy.cancel(expression / point.equation)):
        return 0
    if parameters(expression) - {symbol} or parameters(point):
        return sign(expression.subs(symbol, point))
    return term_of(expression, {symbol: term_of(point)}).sign(_TIE_BITS if point.has(Root) else 16 * _TIE_BITS)


def inside(low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """A point strictly between the two."""
    if low == -INFINITY:
        return ZERO if high == INFINITY else high - 1
    return low + 1 if high == INFINITY else (low + high) / 2


def defined_at(expression: sympy.Expr, point: sympy.Expr, symbol: sympy.Symbol = R) -> bool:
    """Whether the formula as written has a value at a finite point. If so, it is continuous there."""
    if parameters(expression) - {symbol} or parameters(point):
        return not expression.subs(symbol, point).has(sympy.nan, sympy.zoo, INFINITY, -INFINITY)
    try:
        term_of(expression, {symbol: term_of(point)})
    except (Undefined, Undecided):
        return False
    return True


@lru_cache(maxsize=1024)
def limit(expression: sympy.Expr, point: sympy.Expr, side: int) -> sympy.Expr:
    """The limit as r nears the point from above (side 1) or from below (side −1). It may be infinite."""
    if not expression.has(R):
        return expression
    if point != INFINITY and defined_at(expression, point):
        return tidy(expression.subs(R, point))
    near = expression if point == INFINITY else expression.subs(R, point + side / R)
    try:
        value = sympy.gruntz(near, R, INFINITY)
    except (NotImplementedError, ValueError, TypeError, sympy.PoleError, RecursionError):
        value = sympy.nan
    if value.has(INFINITY, -INFINITY) and value.is_Mul:
        direction, factor = value.as_coeff_Mul()
        value = direction * sign(factor)
    if value not in (INFINITY, -INFINITY) and value.has(sympy.nan, sympy.zoo, INFINITY, -INFINITY, sympy.I, R):
        raise Undecided(f"the limit of {expression} at r = {point} was not found")
    return tidy(value)


def manageable(expression: sympy.Expr) -> bool:
    """Whether the expression is small enough to expand and factor."""
    exponents = [power.exp for power in expression.atoms(sympy.Pow) if power.exp.is_Rational]
    exponents += [power.exp.as_coeff_Mul()[0] for power in expression.atoms(sympy.exp)]
    order = math.lcm(*(int(exponent.q) for exponent in exponents))
    return order * _degree(expression) <= _MAX_DEGREE and sympy.count_ops(expression) <= _MAX_OPERATIONS


def _degree(node: sympy.Expr) -> sympy.Rational:
    if node.is_Pow and node.exp.is_Rational:
        return max(ONE, abs(node.exp)) * _degree(node.base)
    if isinstance(node, sympy.exp):
        return max(abs(part.as_coeff_Mul()[0]) + _degree(part) for part in sympy.Add.make_args(node.exp))
    degrees = [_degree(arg) for arg in node.args]
    return ZERO if node.is_Rational else sum(degrees) if node.is_Mul else max(degrees, default=ONE)


def tidy(expression: sympy.Expr) -> sympy.Expr:
    """The shortest of a few spellings, each of which is defined wherever the expression is."""
    return expression if expression.is_Atom else min(spellings(expression), key=size)


def spellings(expression: sympy.Expr) -> Iterator[sympy.Expr]:
    yield expression
    if manageable(expression):
        yield (expanded := sympy.expand(expression, power_exp=False))
        yield (factored := sympy.factor(expression, deep=False))
        if expanded.is_Add and not expanded.is_rational_function():
            yield sympy.factor(expanded)
        if len(symbols := list(factored.free_symbols)) == 1 and is_proper_ratio(factored, symbols[0]):
            yield sympy.apart(factored, symbols[0])
    elif expression.is_Add or expression.is_Mul:
        yield sympy.powsimp(sympy.expand_mul(expression, deep=False))


def is_proper_ratio(expression: sympy.Expr, symbol: sympy.Symbol) -> bool:
    plain = all(power.exp.is_Integer for power in expression.atoms(sympy.Pow)) and not expression.atoms(sympy.Function)
    rational = expression.atoms() <= {symbol, *expression.atoms(sympy.Rational)}
    return plain and rational and sympy.denom(sympy.together(expression)).has(symbol)


def size(expression: sympy.Expr) -> int:
    """How hard the expression is to read: its operations, with more for a reciprocal inside a logarithm or a root."""
    arguments = [node.args[0] for node in expression.atoms(sympy.log, sympy.Pow) if not _is_whole_power(node)]
    nested = sum(1 for argument in arguments for part in sympy.Mul.make_args(argument) if part.is_Pow)
    return int(sympy.count_ops(expression)) + 3 * nested


def _is_whole_power(node: sympy.Expr) -> bool:
    return node.is_Pow and node.exp.is_Integer


def split_factors(expression: sympy.Expr, sign_of: Callable[[sympy.Expr], int]) -> sympy.Expr:
    """Take logarithms and roots factor by factor, on a range where `sign_of` gives each factor's one sign."""

    def positive_factors(argument: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
        factored = sympy.factor(argument) if manageable(argument) else argument
        powers = [(part, ONE) if part.is_Rational else part.as_base_exp() for part in sympy.Mul.make_args(factored)]
        return [(base if base.is_positive else sign_of(base) * base, exponent) for base, exponent in powers]

    def split(node: sympy.Expr) -> sympy.Expr:
        if isinstance(node, sympy.log):
            return sympy.Add(*(exponent * sympy.log(base) for base, exponent in positive_factors(node.args[0])))
        if node.is_Pow and not node.exp.is_Integer and node.base.free_symbols:
            return sympy.Mul(*(base ** (exponent * node.exp) for base, exponent in positive_factors(node.base)))
        return node

    return sympy.bottom_up(expression, split)
