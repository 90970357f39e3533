"""Sympy expressions as the derivation needs them: evaluated as terms, and compared rigorously."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import sympy

from verify.errors import Undecided, Undefined
from verify.exact import functions
from verify.exact.evaluators import Arithmetic, evaluator
from verify.exact.functions import number, variable
from verify.exact.terms import Term

R = sympy.Symbol("r", positive=True)
Y = sympy.Symbol("y", real=True)
T = sympy.Symbol("t", positive=True)
ZERO, ONE, INFINITY = sympy.S.Zero, sympy.S.One, sympy.oo

_TIE_BITS = 1 << 12

TERMS = Arithmetic(
    constant=functions.number,
    pi=lambda: functions.PI,
    power=pow,
    log=functions.log,
    exp=functions.exp,
    lambertw=functions.lambertw,
    absolute=abs,
    minimum=functions.minimum,
    maximum=functions.maximum,
)


class Root(sympy.Dummy):
    """A positive constant with no closed form: the zero of `equation`, an expression in r, that `value` encloses."""

    equation: sympy.Expr
    value: Term

    @classmethod
    def of(cls, equation: sympy.Expr, value: Term) -> "Root":
        root = cls("root", positive=True)
        root.equation, root.value = equation, value
        return root


class Parameter(sympy.Dummy):
    """A family's parameter, between `low` and `high`. `image` maps t > 0 onto the range, and `inverse` back."""

    low: sympy.Expr
    high: sympy.Expr
    image: sympy.Expr
    inverse: sympy.Expr

    @classmethod
    def between(cls, name: str, low: sympy.Expr, high: sympy.Expr) -> "Parameter":
        it = cls(name, real=True)
        it.low, it.high = low, high
        if high == INFINITY:
            it.image, it.inverse = low + T, it - low
        elif low == -INFINITY:
            it.image, it.inverse = high - T, high - it
        else:
            it.image, it.inverse = low + (high - low) / (1 + T), (high - it) / (it - low)
        return it


@lru_cache(maxsize=1024)
def with_signs(expression: sympy.Expr) -> sympy.Expr:
    """In t > 0, with its sums in t factored, so that sympy sees the signs that the parameter's range gives."""
    images = {parameter: parameter.image for parameter in expression.atoms(Parameter)}
    return sympy.bottom_up(expression.xreplace(images), _factored_sum) if images else expression


@lru_cache(maxsize=1024)
def _factored_sum(node: sympy.Expr) -> sympy.Expr:
    return sympy.factor(node) if node.is_Add and node.free_symbols == {T} else node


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
    form = with_signs(constant)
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
        return bool(with_signs(expression.subs(symbol, point)).is_real)
    try:
        term_of(expression, {symbol: term_of(point)})
    except (Undefined, Undecided):
        return False
    return True
