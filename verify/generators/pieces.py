"""Splitting f into pieces, each with one smooth formula, and checking that f is defined for every r > 0."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn

import sympy

from verify.errors import InputError, Undecided, Undefined
from verify.exact.functions import variable
from verify.exact.symbolic import to_sympy
from verify.exact.terms import Term
from verify.generators import algebra
from verify.generators.algebra import INFINITY, ONE, ZERO, R, compare, inside, sign_at
from verify.generators.calculus import differentiate, limit
from verify.generators.printing import point_text
from verify.generators.rewriting import degree, manageable, size, split_factors, tidy
from verify.generators.zeros import in_order, is_zero, keeps_sign, sign_between, zeros

MAX_PIECES = 64
MAX_POWER = 1000
MAX_FIGURES = 1000
_LARGEST_INTEGER = 10**MAX_FIGURES


@dataclass(frozen=True)
class Piece:
    """f, f′, f″ and ψ on the open interval (low, high), as expressions in r, and the limits of f′ at its ends."""

    low: sympy.Expr
    high: sympy.Expr
    f: sympy.Expr
    derivative: sympy.Expr
    curvature: sympy.Expr
    psi: sympy.Expr
    low_slope: sympy.Expr
    high_slope: sympy.Expr

    @classmethod
    def of(cls, low: sympy.Expr, high: sympy.Expr, f: sympy.Expr) -> "Piece":
        derivative = tidy(differentiate(f))
        curvature = tidy(differentiate(derivative))
        if is_zero(curvature, low, high):
            derivative, curvature = tidy(derivative.subs(R, inside(low, high))), ZERO
        slopes = limit(derivative, low, 1), limit(derivative, high, -1)
        return cls(low, high, f, derivative, curvature, tidy(f - R * derivative), *slopes)

    @property
    def linear(self) -> bool:
        return self.curvature == 0


@dataclass(frozen=True)
class Span:
    """The formula that f has between two points."""

    low: sympy.Expr
    high: sympy.Expr
    f: sympy.Expr


class _Break(Exception):
    """The formula changes at these points, so the interval must be split."""


class Splitter:
    """Reads a term interval by interval. `doubts` collects what had to be assumed about its domain."""

    def __init__(self, term: Term, values: Mapping[str, sympy.Expr]) -> None:
        self.term, self.values = term, {"r": R, **values}
        self.doubts: list[sympy.Expr] = []

    def spans(self) -> list[Span]:
        spans: list[Span] = []
        pending, visited = [(ZERO, INFINITY)], 0
        while pending:
            self.low, self.high = pending.pop()
            if (visited := visited + 1) > 2 * MAX_PIECES:
                raise InputError(f"f may have at most {MAX_PIECES} pieces")
            try:
                f = self.term.reduce(self.formula)
            except _Break as points:
                pending += reversed(list(itertools.pairwise([self.low, *points.args, self.high])))
                continue
            seamless = spans and _same(spans[-1].f, f) and algebra.defined_at(f.diff(R, 2), self.low)
            spans.append(Span(spans.pop().low if seamless else self.low, self.high, f))
        return spans

    def formula(self, node: Term, formula_of: Callable[[Term], sympy.Expr]) -> sympy.Expr:
        if node.infinite:
            raise InputError("f must be finite for every r > 0, so it may not hold inf")
        if isinstance(node.exact, Fraction) and max(map(abs, node.exact.as_integer_ratio())) > _LARGEST_INTEGER:
            raise InputError(f"a number in f may have at most {MAX_FIGURES:,} digits above or below its fraction bar")
        if node.closed or node.op == "variable":
            return to_sympy(node, self.values)
        args = [formula_of(arg) for arg in node.args]
        match node.op:
            case "named":
                return args[0]
            case "cases":
                raise InputError("f may not hold h or another function that is defined by cases")
            case "abs":
                return self.one_sign(args[0]) * args[0]
            case "min" | "max":
                best = args[0]
                for other in args[1:]:
                    best = other if self.one_sign(other - best) == (1 if node.op == "max" else -1) else best
                return best
            case "pow":
                return self.power(*args)
            case "div":
                self.require_nonzero(args[1], "it divides by zero")
            case "log":
                self.require_positive(args[0], "it takes the logarithm of a number that is not positive")
        names = [f"x{index}" for index in range(len(args))]
        return to_sympy(Term(node.op, tuple(map(variable, names))), dict(zip(names, args, strict=True)))

    def one_sign(self, expression: sympy.Expr) -> int:
        """The sign on this interval, after splitting it at every zero."""
        if is_zero(expression, self.low, self.high):
            return 0
        if points := zeros(expression, self.low, self.high):
            raise _Break(*points)
        return sign_at(expression, inside(self.low, self.high))

    def power(self, base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
        if exponent.has(R):
            self.require_positive(base, "it raises a number that is not positive to a varying power")
            return base**exponent
        if exponent.is_number and compare(abs(exponent), sympy.Integer(MAX_POWER)) > 0:
            raise InputError(f"an exponent in f may be at most {MAX_POWER:,} in size")
        if exponent.is_Rational and abs(exponent) * degree(base) > 10 * MAX_POWER:
            raise InputError(f"powers in f may multiply to a degree of at most {10 * MAX_POWER:,}")
        if base != R and algebra.sign(exponent) < 0:
            self.require_nonzero(base, "it divides by zero")
        if exponent.is_Integer or base.is_positive:
            return base**exponent
        try:
            sign = self.one_sign(base)
        except Undecided:
            sign = sign_between(base, self.low, self.high)
            self.doubts.append(base)
        if sign < 0:
            self.refuse(inside(self.low, self.high), "it takes a root of a negative number")
        return self.plain_root(base**exponent) if sign else ZERO

    def plain_root(self, power: sympy.Expr) -> sympy.Expr:
        """√(r² − 2r + 1) as ±(r − 1). Sympy itself writes √((r − 1)²) with an absolute value."""

        def sign_of(factor: sympy.Expr) -> int:
            if not (sign := keeps_sign(factor, self.low, self.high)):
                raise Undecided("a factor may change sign")
            return sign

        power = power.replace(sympy.Abs, lambda inner: self.one_sign(inner) * inner)
        try:
            return min(power, split_factors(power, sign_of), key=size)
        except Undecided:
            return power

    def require_nonzero(self, expression: sympy.Expr, cause: str) -> None:
        if not expression.has(R) and expression != 0:
            return
        if is_zero(expression, self.low, self.high):
            self.refuse(inside(self.low, self.high), cause)
        try:
            ends = [end for end in (self.low, self.high) if end not in (ZERO, INFINITY)]
            points = [end for end in ends if sign_at(expression, end) == 0] + zeros(expression, self.low, self.high)
        except Undecided:
            self.doubts.append(expression)
            return
        if points:
            self.refuse(in_order(points)[0], cause)

    def require_positive(self, expression: sympy.Expr, cause: str) -> None:
        self.require_nonzero(expression, cause)
        if sign_at(expression, point := inside(self.low, self.high)) <= 0:
            self.refuse(point, cause)

    def refuse(self, point: sympy.Expr, cause: str) -> NoReturn:
        raise Undefined(f"f is undefined at r = {point_text(point)}, where {cause}")


def _same(left: sympy.Expr, right: sympy.Expr) -> bool:
    return left == right or (manageable(left - right) and sympy.expand(left - right) == 0)


def slopes_at_one(pieces: tuple[Piece, ...]) -> tuple[sympy.Expr, sympy.Expr]:
    """The derivatives of f at 1 from the left and from the right."""
    left = next(piece for piece in pieces if compare(piece.high, ONE) >= 0)
    right = next(piece for piece in pieces if compare(piece.high, ONE) > 0)
    return limit(left.derivative, ONE, -1), limit(right.derivative, ONE, 1)
