"""A generator on raw Arb balls. As everywhere, a result that is not finite says nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import sympy
from flint import arb

from verify.caching import cached_property
from verify.exact import balls
from verify.exact.evaluators import ARB
from verify.exact.terms import Term
from verify.generators import algebra
from verify.generators.algebra import INFINITY, R, Y, term_of
from verify.generators.conjugates import Branch
from verify.generators.derivation import Derivation
from verify.generators.roots import enclose_root

BallFunction = Callable[[arb], arb]


def _power(base: arb, exponent: Fraction | arb) -> arb:
    whole = isinstance(exponent, Fraction) and exponent.denominator == 1
    return balls.power(base, exponent) if whole else balls.power_of_nonnegative(base, exponent)


# A formula is used only for the points of a ball that lie in its own interval, where every root in it is real.
_ARITHMETIC = replace(ARB, power=_power)


@lru_cache(maxsize=1024)
def _on_balls(expression: sympy.Expr, symbol: sympy.Symbol) -> BallFunction:
    return algebra.compiled(expression, (symbol,), _ARITHMETIC, Term.ball)


class _Piecewise:
    """The hull of the values of every formula whose closed interval meets the ball."""

    def __init__(self, parts: Sequence[tuple[sympy.Expr, sympy.Expr, BallFunction]]) -> None:
        self.parts = [(term_of(low), term_of(high), function) for low, high, function in parts]

    def __call__(self, x: arb) -> arb:
        if not x.is_finite():
            return balls.NAN
        hull = None
        for low, high, function in self.parts:
            if (low.infinite or not x < low.ball()) and (high.infinite or not x > high.ball()):
                if not (value := function(x)).is_finite():
                    return balls.NAN
                hull = value if hull is None else hull.union(value)
        return balls.NAN if hull is None else hull


class Balls:
    """Each method encloses the function over a whole ball, at the working precision."""

    def __init__(self, derivation: Derivation, branches: Callable[[], Sequence[Branch]]) -> None:
        self._branches, self._at_zero = branches, term_of(derivation.at_zero)
        self._f, self._derivative, self._curvature = (
            _Piecewise([(it.low, it.high, _on_balls(getattr(it, name), R)) for it in derivation.pieces])
            for name in ("f", "derivative", "curvature")
        )

    def f(self, r: arb) -> arb:
        """f over the part of the ball that is not negative."""
        if (value := self._f(r)).is_finite() or not r.is_finite() or r < 0:
            return value
        # A convex f is largest at an end of the ball; it falls up to r = 1, where it is 0, and then rises.
        low, high = (self._f(end) if end > 0 else self._at_zero.ball() for end in (r.lower(), r.upper()))
        return low.union(high) if r < 1 or r > 1 else low.union(high).union(arb(0))

    def derivative(self, r: arb) -> arb:
        """Every subgradient, for r > 0."""
        return _rising(self._derivative, r)

    def curvature(self, r: arb) -> arb:
        """f″ away from the kinks."""
        return self._curvature(r)

    def conjugate(self, y: arb) -> arb:
        """f*. It is not finite if the ball reaches a y at which f* is infinite."""
        if not y.is_finite():
            return -self._at_zero.ball() if y < 0 and y.is_exact() else balls.NAN
        return _rising(self._conjugate, y) if self._in_domain(y) else balls.NAN

    def ratio(self, y: arb) -> arb:
        """(f*)′, the r that attains the supremum, for y below f′(∞)."""
        return _rising(self._ratio, y) if y < term_of(self._finite[-1].high).ball() else balls.NAN

    def conjugate_by_root(self, branch: Branch, y: Callable[[], arb]) -> arb:
        """f* on a curved branch, without its closed form."""
        assert branch.piece is not None
        r = self.ratio_by_root(branch, y)
        return y() * r - self.f(r)

    def ratio_by_root(self, branch: Branch, y: Callable[[], arb]) -> arb:
        piece = branch.piece
        assert piece is not None
        slope = _on_balls(piece.derivative, R)
        return enclose_root(lambda r: slope(r) - y(), term_of(piece.low).ball, term_of(piece.high).ball)

    def _in_domain(self, y: arb) -> bool:
        last = self._finite[-1]
        edge = term_of(last.high).ball()
        return bool(y <= edge if last.high_closed else y < edge)

    @cached_property
    def _finite(self) -> list[Branch]:
        return [branch for branch in self._branches() if branch.value != INFINITY]

    @cached_property
    def _conjugate(self) -> _Piecewise:
        return self._on_branches(lambda it: it.value, self.conjugate_by_root)

    @cached_property
    def _ratio(self) -> _Piecewise:
        return self._on_branches(lambda it: it.ratio, self.ratio_by_root)

    def _on_branches(
        self, formula: Callable[[Branch], sympy.Expr | None], by_root: Callable[[Branch, Callable[[], arb]], arb]
    ) -> _Piecewise:
        def function(branch: Branch) -> BallFunction:
            if (expression := formula(branch)) is not None:
                return _on_balls(expression, Y)
            return lambda y: self._by_ends(branch, y, by_root)

        return _Piecewise([(branch.low, branch.high, function(branch)) for branch in self._finite])

    def _by_ends(self, branch: Branch, y: arb, by_root: Callable[[Branch, Callable[[], arb]], arb]) -> arb:
        low, high = y.lower(), y.upper()
        first = by_root(branch, lambda: low)
        return first if y.is_exact() else first.union(by_root(branch, lambda: high))


def _rising(function: BallFunction, x: arb) -> arb:
    """A function that never falls, from its values at the ends of the ball if the ball itself is too coarse."""
    value = function(x)
    return value if value.is_finite() or x.is_exact() else function(x.lower()).union(function(x.upper()))
