"""Bounded stand-ins for `sympy.simplify`, which is slow, may hang, and does not know the range of r."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import lru_cache

import sympy

from verify.generators.algebra import ONE, ZERO, Parameter, R

# Past these sizes an expression is left as it is, since expanding or factoring it could take minutes.
_MAX_DEGREE = 64
_MAX_OPERATIONS = 200
_MAX_MULTIPLIED_OPERATIONS = 40


def manageable(expression: sympy.Expr) -> bool:
    """Whether the expression is small enough to expand and factor."""
    exponents = [power.exp for power in expression.atoms(sympy.Pow) if power.exp.is_Rational]
    exponents += [power.exp.as_coeff_Mul()[0] for power in expression.atoms(sympy.exp)]
    order = math.lcm(*(int(exponent.q) for exponent in exponents))
    return order * degree(expression) <= _MAX_DEGREE and sympy.count_ops(expression) <= _MAX_OPERATIONS


def degree(node: sympy.Expr) -> sympy.Rational:
    """A rough bound on the degree of the expression once it is multiplied out."""
    if node.is_Pow and node.exp.is_Rational:
        return max(ONE, abs(node.exp)) * degree(node.base)
    if isinstance(node, sympy.exp):
        return max(abs(part.as_coeff_Mul()[0]) + degree(part) for part in sympy.Add.make_args(node.exp))
    degrees = [degree(arg) for arg in node.args]
    return ZERO if node.is_Rational else sum(degrees) if node.is_Mul else max(degrees, default=ONE)


@lru_cache(maxsize=1024)
def tidy(expression: sympy.Expr) -> sympy.Expr:
    """The shortest of a few spellings, each of which is defined wherever the expression is."""
    if expression.is_Atom:
        return expression
    if any(power.exp.has(Parameter) for power in expression.atoms(sympy.Pow)):
        return _by_powers(expression)
    return min(spellings(expression), key=size)


def _by_powers(expression: sympy.Expr) -> sympy.Expr:
    """Each power once, with its coefficient. Unlike `expand`, this leaves the powers themselves alone."""
    weights: dict[sympy.Expr, sympy.Expr] = {}
    for term in sympy.Add.make_args(multiplied_out(expression)):
        weight, power = term.as_independent(*(term.free_symbols - term.atoms(Parameter)), ONE, as_Add=False)
        power = sympy.powsimp(power, combine="exp")
        weights[power] = weights.get(power, ZERO) + weight
    return sympy.factor_terms(sympy.Add(*(factored(weight) * power for power, weight in weights.items())))


def factored(expression: sympy.Expr) -> sympy.Expr:
    """Sympy takes exp(−10⁶) for a polynomial of that degree in 1/e, and factors it in a call that nothing stops."""
    return sympy.factor(expression) if degree(expression) <= _MAX_DEGREE else expression


def multiplied_out(node: sympy.Expr) -> sympy.Expr:
    """Products of sums as sums of products, with powers and functions left whole."""
    if node.is_Mul:
        sums = [sympy.Add.make_args(multiplied_out(factor)) for factor in node.args]
        return sympy.Add(*(sympy.Mul(*factors) for factors in itertools.product(*sums)))
    return sympy.Add(*map(multiplied_out, node.args)) if node.is_Add else node


def spellings(expression: sympy.Expr) -> Iterator[sympy.Expr]:
    yield expression
    if manageable(expression):
        yield (expanded := sympy.expand(expression, power_exp=False))
        yield (product := sympy.factor(expression, deep=False))
        if expanded != expression and expanded.is_Add and not expanded.is_rational_function():
            yield sympy.factor(expanded)
        if len(symbols := list(product.free_symbols)) == 1 and is_proper_ratio(product, symbols[0]):
            yield sympy.apart(product, symbols[0])
    elif sympy.count_ops(expression) <= _MAX_MULTIPLIED_OPERATIONS:
        yield _by_powers(expression)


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
        product = sympy.factor(argument) if manageable(argument) else argument
        powers = [(part, ONE) if part.is_Rational else part.as_base_exp() for part in sympy.Mul.make_args(product)]
        return [(base if base.is_positive else sign_of(base) * base, exponent) for base, exponent in powers]

    def split(node: sympy.Expr) -> sympy.Expr:
        if isinstance(node, sympy.log):
            return sympy.Add(*(exponent * sympy.log(base) for base, exponent in positive_factors(node.args[0])))
        if node.is_Pow and not node.exp.is_Integer and node.base.free_symbols:
            return sympy.Mul(*(base ** (exponent * node.exp) for base, exponent in positive_factors(node.base)))
        return node

    return sympy.bottom_up(expression, split)


def root_order(expression: sympy.Expr) -> int:
    """The least k for which r ↦ rᵏ leaves no rational power of r fractional."""
    powers = (power for power in expression.atoms(sympy.Pow) if power.base == R and power.exp.is_Rational)
    return math.lcm(*(int(power.exp.q) for power in powers))
