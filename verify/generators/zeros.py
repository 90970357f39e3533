"""All the zeros of a smooth expression in r on an open interval, with proof that there are no others."""

import itertools
from collections.abc import Iterable
from functools import cmp_to_key, lru_cache, partial

import sympy

from verify.errors import Undecided, Undefined
from verify.exact.evaluators import ARB
from verify.exact.functions import computed
from verify.exact.identities import vanishes
from verify.exact.terms import Term
from verify.generators import algebra
from verify.generators.algebra import INFINITY, ONE, ZERO, R, Root, compare, inside, sign_at
from verify.generators.calculus import limit
from verify.generators.inverses import invert
from verify.generators.rewriting import manageable, root_order, size
from verify.generators.roots import enclose_root

_MAX_DERIVATIVES = 6


def zeros(expression: sympy.Expr, low: sympy.Expr, high: sympy.Expr, depth: int = 0) -> list[sympy.Expr]:
    """The zeros in order. The expression must be defined on (low, high), and not zero throughout."""
    found = [point for factor in _factors(expression) for point in _factor_zeros(factor, low, high, depth)]
    return in_order(found)


def in_order(points: Iterable[sympy.Expr]) -> list[sympy.Expr]:
    """Sorted, and each value once."""
    ordered = sorted(dict.fromkeys(points), key=cmp_to_key(compare))
    return ordered[:1] + [point for before, point in itertools.pairwise(ordered) if compare(before, point)]


def is_zero(expression: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> bool:
    """Whether the expression is shown to be zero throughout the interval."""
    try:
        if sign_at(expression, inside(low, high)):
            return False
    except Undecided:
        pass
    return vanishes(expression)


def sign_between(expression: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> int:
    """The sign at some point of the interval where it is not zero, or 0 if none is found."""
    for _ in range(8):
        high = inside(low, high)
        if found := sign_at(expression, high):
            return found
    return 0


def _factors(expression: sympy.Expr, factored: bool = False) -> list[sympy.Expr]:
    """Expressions, each defined wherever this one is, whose zeros together are its zeros."""
    if not expression.has(R) or expression.is_positive or expression.is_negative:
        return []
    if expression.is_Mul:
        return [factor for part in expression.args for factor in _factors(part, factored)]
    if expression.is_Pow and not expression.exp.has(R):
        return _factors(expression.base, factored) if algebra.sign(expression.exp) > 0 else []
    if isinstance(expression, sympy.log):
        return _factors(expression.args[0] - 1)
    if factored or not manageable(expression):
        return [expression]
    numerator = sympy.factor(sympy.expand(sympy.numer(sympy.together(expression)), power_exp=False))
    if numerator == 0:
        raise Undecided("an expression is zero throughout")
    return _factors(numerator, factored=True)


@lru_cache(maxsize=1024)
def _factor_zeros(factor: sympy.Expr, low: sympy.Expr, high: sympy.Expr, depth: int) -> list[sympy.Expr]:
    candidates = _algebraic_zeros(factor)
    if candidates is not None:
        return [point for point in candidates if compare(low, point) < 0 and compare(point, high) < 0]
    if depth >= _MAX_DERIVATIVES or algebra.parameters(factor) != {R}:
        raise Undecided("the zeros of an expression in f were not found")
    # Rolle: between the zeros of its derivative a quotient is monotone, so the signs at their ends tell all.
    divisor = _divisor(factor)
    slope = factor.diff(R) * divisor - factor * divisor.diff(R)
    if is_zero(slope, low, high):
        if sign_between(factor, low, high):
            return zeros(divisor, low, high, depth + 1)
        raise Undecided("an expression is zero throughout")
    poles = zeros(divisor, low, high, depth + 1)
    if not all(sign_at(factor, pole) for pole in poles):
        raise Undecided("the zeros of an expression in f were not found")
    ends = [low, *in_order([*poles, *zeros(slope, low, high, depth + 1)]), high]
    signs = [
        _end_sign(factor, divisor, low, ends[1]),
        *(sign_at(factor, turn) for turn in ends[1:-1]),
        _end_sign(factor, divisor, high, ends[-2]),
    ]
    found = [turn for turn, sign in zip(ends[1:-1], signs[1:-1], strict=True) if sign == 0]
    for (a, before), (b, after) in itertools.pairwise(zip(ends, signs, strict=True)):
        if before * after < 0:
            found.append(_crossing(factor, after, a, b))
    return found


def _divisor(factor: sympy.Expr) -> sympy.Expr:
    """What to divide by so that the derivative is simpler: a logarithm's coefficient, or else the polynomial part."""
    terms = sympy.Add.make_args(factor)
    candidates = [factor.coeff(logarithm) for logarithm in sympy.ordered(factor.atoms(sympy.log)) if logarithm.has(R)]
    candidates = candidates or [sympy.Add(*(term for term in terms if term.is_polynomial(R)))]
    divisor = min(candidates, key=size)
    return divisor if divisor.has(R) and divisor != factor and manageable(factor) else ONE


def _end_sign(factor: sympy.Expr, divisor: sympy.Expr, end: sympy.Expr, neighbour: sympy.Expr) -> int:
    """The factor's sign just inside an end, or 0 if the quotient tends to 0 there."""
    if isinstance(end, Root):
        if (sign := sign_at(factor, end)) or sign_at(divisor, end):
            return sign
        raise Undecided("the zeros of an expression in f were not found")
    side = compare(neighbour, end)
    within = inside(end, neighbour) if side > 0 else inside(neighbour, end)
    return algebra.sign(limit(factor / divisor, end, side)) * sign_at(divisor, within)


@lru_cache(maxsize=1024)
def _algebraic_zeros(factor: sympy.Expr) -> list[sympy.Expr] | None:
    """The positive zeros of a + b·rᵏ, or of a polynomial in a root of r with rational coefficients. Otherwise None."""
    constant, rest = factor.as_independent(R, as_Add=True)
    scale, kernel = sympy.collect(rest, R).as_independent(R, as_Add=False)
    base, exponent = kernel.as_base_exp()
    if base == R and not exponent.has(R) and algebra.sign(scale):
        return [(-constant / scale) ** (1 / exponent)] if algebra.sign(-constant / scale) > 0 else []
    order = root_order(factor)
    polynomial = factor.subs(R, R**order).as_poly(R) if manageable(factor) else None
    if polynomial is None or not (polynomial.domain.is_ZZ or polynomial.domain.is_QQ):
        return None
    found = []
    for part, _ in polynomial.factor_list()[1]:
        if part.degree() <= 2:
            found += [sympy.expand(root**order) for root in part.real_roots() if algebra.sign(root) > 0]
            continue
        equation = part.as_expr().subs(R, R ** (ONE / order))
        for (a, b), _ in part.intervals(inf=0):
            found.append(_enclosed(equation, int(sympy.sign(part.eval(b))), a**order, b**order))
    return found


def _crossing(factor: sympy.Expr, direction: int, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """The factor's one zero in the interval: in closed form if that is shown to be a zero, and otherwise enclosed."""
    if compare(low, ONE) < 0 < compare(high, ONE) and sign_at(factor, ONE) == 0:
        return ONE
    closed = invert(factor, ZERO, partial(keeps_sign, low=low, high=high))
    if closed is not None and _is_zero_within(factor, closed, low, high):
        return closed
    return _enclosed(factor, direction, low, high)


def _is_zero_within(factor: sympy.Expr, point: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> bool:
    try:
        return vanishes(factor.subs(R, point)) and compare(low, point) < 0 < compare(high, point)
    except (Undecided, Undefined):
        return False


def _enclosed(equation: sympy.Expr, direction: int, low: sympy.Expr, high: sympy.Expr) -> Root:
    rising = algebra.compiled(direction * equation, (R,), ARB, Term.ball)
    start, end = algebra.term_of(low), algebra.term_of(high)
    return Root.of(equation, computed(lambda: enclose_root(rising, start.ball, end.ball)))


def keeps_sign(expression: sympy.Expr, low: sympy.Expr, high: sympy.Expr = INFINITY) -> int:
    """1 or −1 if the expression is shown to have that sign all over the open interval, and otherwise 0."""
    try:
        return 0 if zeros(expression, low, high) else sign_at(expression, inside(low, high))
    except Undecided:
        return 0
