"""From terms to sympy expressions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy
from flint import arb

from verify.errors import Undecided
from verify.exact import balls, folding
from verify.exact.evaluators import ARB, evaluator

if TYPE_CHECKING:
    from verify.exact.terms import Term

# Sympy works out (2x)^n and exp(n·log 2) on sight, however large n is.
_MAX_POWER = 10_000
_SIGN_BITS = (256, 1 << 12, 1 << 17)

_BUILD: dict[str, Callable[..., sympy.Expr]] = {
    "pi": lambda: sympy.pi,
    "named": lambda x: x,
    "add": sympy.Add,
    "neg": lambda x: -x,
    "mul": sympy.Mul,
    "div": lambda top, bottom: top / bottom,
    "pow": lambda base, exponent: base ** _moderate(exponent),
    "log": sympy.log,
    "exp": lambda x: sympy.exp(_moderate(x) if x.has(sympy.log) else x),
    "lambertw": sympy.LambertW,
    "abs": sympy.Abs,
    "min": lambda *args: _extreme(-1, args),
    "max": lambda *args: _extreme(1, args),
}


def to_sympy(term: Term, symbols: Mapping[str, sympy.Expr] | None = None) -> sympy.Expr:
    """An expression equal to the term *wherever the term is defined*; it may be defined more widely.

    A variable missing from `symbols` is a real symbol, and a computed value is a real unknown.
    """

    def build(node: Term, converted: Callable[[Term], sympy.Expr]) -> sympy.Expr:
        if isinstance(node.exact, Fraction):
            return sympy.Rational(node.exact.numerator, node.exact.denominator)
        if node.exact is not None:
            return sympy.oo if node.exact > 0 else -sympy.oo
        if node.op == "variable":
            return symbols[node.data] if symbols and node.data in symbols else sympy.Symbol(node.data, real=True)
        if node.op == "computed":
            return sympy.Dummy("computed", real=True)
        args = [converted(arg) for arg in node.args]
        if node.op == "cases":
            conditions = [_condition(test, converted) for test in node.data]
            return sympy.Piecewise(*zip(args, [*conditions, True], strict=True))
        if node.op == "abs" and node.closed:
            return node.args[0].sign() * args[0]
        if node.op in ("min", "max") and node.closed and not any(arg.infinite for arg in node.args):
            best, direction = node.args[0], 1 if node.op == "max" else -1
            for arg in node.args[1:]:
                best = arg if (arg - best).sign() == direction else best
            return converted(best)
        needs_sign = node.op == "log" or (node.op == "pow" and not args[1].is_Integer)
        if needs_sign and node.args[0].closed and _cancels(node.args[0]):
            raise Undecided("a constant is too near zero for sympy, which would take its sign from a float")
        return _BUILD[node.op](*args)

    return term.reduce(build)


def sympified(term: Term) -> sympy.Expr:
    """What `sympy.sympify` gives for a term."""
    if term.rests_on_computed():
        raise sympy.SympifyError("a value that is known only by its enclosures")
    return to_sympy(term)


def ball_of(constant: sympy.Expr, bits: int) -> arb:
    with balls.precision(bits):
        return evaluator(constant, [], ARB)()


def _cancels(constant: Term) -> bool:
    """Whether a formula for a number loses all of 200 bits to cancellation. Sympy works to about 330."""
    if constant.exact is not None or constant.rests_on_computed():
        return False
    with balls.precision(200):
        fresh = constant.reduce(lambda node, ball_of: folding.enclose_node(node, [*map(ball_of, node.args)]))
    return balls.sign(fresh) is None


def _condition(statement: Any, converted: Callable[[Term], sympy.Expr]) -> sympy.Basic:
    if statement.op in ("and", "or"):
        join = sympy.And if statement.op == "and" else sympy.Or
        return join(*(_condition(part, converted) for part in statement.parts))
    return sympy.Rel(converted(statement.left), converted(statement.right), statement.op)


def _extreme(direction: int, args: tuple[sympy.Expr, ...]) -> sympy.Expr:
    # Sympy would compare the arguments in floating point. A tie or a near tie must be left to Arb.
    if all(arg.is_number and arg.is_finite for arg in args):
        best = args[0]
        for arg in args[1:]:
            if _sign(arg - best) == direction:
                best = arg
        return best
    return (sympy.Max if direction > 0 else sympy.Min)(*args, evaluate=False)


def _sign(constant: sympy.Expr) -> int:
    for bits in () if constant == 0 else _SIGN_BITS:
        if (sign := balls.sign(ball_of(constant, bits))) is not None:
            return sign
    if constant != 0:
        raise Undecided("a value could not be told from zero")
    return 0


def _moderate(exponent: sympy.Expr) -> sympy.Expr:
    for part in sympy.Add.make_args(exponent):
        coefficient = part.as_coeff_Mul()[0]
        if coefficient.is_Rational and max(abs(coefficient), coefficient.q if part.is_Rational else 1) > _MAX_POWER:
            raise Undecided(f"an exponent is too large, or too fine, for symbolic work: the limit is {_MAX_POWER:,}")
    return exponent
