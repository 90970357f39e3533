"""A generator on numpy arrays: quick, and not rigorous."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np
import sympy
from flint import arb
from numpy.typing import ArrayLike, NDArray

from verify.caching import cached_property
from verify.exact import balls
from verify.exact.evaluators import NUMPY
from verify.exact.masks import has_mask, keeping_mask
from verify.exact.quantity import enclose
from verify.exact.terms import Term
from verify.generators import algebra
from verify.generators.algebra import R, Y, term_of
from verify.generators.conjugates import Branch
from verify.generators.derivation import Derivation
from verify.generators.enclosures import Balls

Array: TypeAlias = NDArray[np.float64]
ArrayFunction: TypeAlias = Callable[[Array], Array]

# This near to f′(∞), a formula for f* would lose over three digits to the rounding of its own constants.
_EDGE_BAND = 1e-4
_EDGE_BITS = 256


def nearest_float(constant: Term) -> np.float64:
    return np.float64(float(enclose(constant, 20)))


def on_arrays(expression: sympy.Expr, *symbols: sympy.Symbol) -> Callable[..., Array]:
    if not algebra.parameters(expression):
        value = nearest_float(term_of(expression))
        return lambda first, *_: np.full(np.shape(first), value)
    roots = {root: sympy.Rational(nearest_float(root.value)) for root in expression.atoms(algebra.Root)}
    return algebra.compiled(expression.xreplace(roots), symbols, NUMPY, nearest_float)


def bisect(is_past: Callable[[Array], NDArray[np.bool_]], low: Array, high: Array) -> tuple[Array, Array]:
    """Neighbouring floats, between ends that are not negative, at which `is_past` turns true.

    Floats of one sign are in the order of their bit patterns, so 63 halvings reach any magnitude.
    """
    below, above = (np.array(end, dtype=np.float64).view(np.int64) for end in (low, high))
    for _ in range(int(np.max(above - below, initial=0)).bit_length()):
        middle = below + (above - below) // 2
        past = is_past(middle.view(np.float64))
        below, above = np.where(past, below, middle), np.where(past, middle, above)
    return below.view(np.float64), above.view(np.float64)


class _Piecewise:
    """Formulas on consecutive intervals, each given with the last float at which it holds."""

    def __init__(self, parts: Sequence[tuple[float, ArrayFunction]]) -> None:
        self.tops = [top for top, _ in parts[:-1]]
        self.functions = [function for _, function in parts]

    def __call__(self, x: ArrayLike) -> Array:
        if has_mask(x):
            return keeping_mask(self, x)
        x = np.asarray(x, dtype=np.float64)
        with np.errstate(all="ignore"):
            least, most = np.searchsorted(self.tops, [x.min(initial=np.inf), x.max(initial=-np.inf)])
            if least == most and not np.isnan(x).any():
                return np.array(self.functions[least](x))
            index, result = np.where(np.isnan(x), -1, np.searchsorted(self.tops, x)), np.full(x.shape, np.nan)
            for position, function in enumerate(self.functions):
                if (chosen := index == position).any():
                    result[chosen] = function(x[chosen])
            return result


class Floats:
    """Each method maps an array to an array of the same shape. At a kink or a seam, the left formula is used."""

    def __init__(self, derivation: Derivation, branches: Callable[[], Sequence[Branch]]) -> None:
        self._branches, self._balls, pieces = branches, Balls(derivation, branches), derivation.pieces
        self.at_zero, self.slope_at_zero, self.slope_at_infinity = (
            float(nearest_float(term_of(value)))
            for value in (derivation.at_zero, pieces[0].low_slope, derivation.slope_at_infinity)
        )
        tops = [float(nearest_float(term_of(piece.high))) for piece in pieces]

        def on_pieces(name: str, *at_zero: float) -> _Piecewise:
            parts = [(top, on_arrays(getattr(piece, name), R)) for top, piece in zip(tops, pieces, strict=True)]
            return _Piecewise([(0.0, _constant(value)) for value in at_zero] + parts)

        self.f = on_pieces("f", self.at_zero)
        self.derivative = on_pieces("derivative", self.slope_at_zero)
        self.curvature = on_pieces("curvature")
        self.psi = on_pieces("psi", self.at_zero)

    @cached_property
    def conjugate(self) -> _Piecewise:
        """f*."""
        return self._on_branches(
            lambda it: it.value, lambda y, r: y * r - self.f(r), -self.at_zero, self._balls.conjugate
        )

    @cached_property
    def ratio(self) -> _Piecewise:
        """(f*)′, the r that attains the supremum."""
        return self._on_branches(lambda it: it.ratio, lambda _, r: r, 0.0, self._balls.ratio)

    def _on_branches(
        self,
        formula: Callable[[Branch], sympy.Expr | None],
        from_ratio: Callable[[Array, Array], Array],
        at_minus_infinity: float,
        on_balls: Callable[[arb], arb],
    ) -> _Piecewise:
        parts = [(-np.inf, _constant(at_minus_infinity))]
        for branch in self._branches():
            function = _on_branch(branch, formula(branch), from_ratio)
            if branch.piece is not None and branch.piece.high == sympy.oo and branch.high != sympy.oo:
                function = _sharp_at_edge(function, on_balls, self.slope_at_infinity)
            parts.append((_last_float(term_of(branch.high), branch.high_closed), function))
        return _Piecewise([*parts, (np.inf, _constant(np.inf))])


def _last_float(end: Term, closed: bool) -> float:
    """The largest float up to an end, which rounding to the nearest could put on its far side."""
    nearest = float(nearest_float(end))
    inside = closed if np.isinf(nearest) else (Fraction(nearest) <= end if closed else Fraction(nearest) < end)
    return nearest if inside else float(np.nextafter(nearest, -np.inf))


def _sharp_at_edge(function: ArrayFunction, on_balls: Callable[[arb], arb], edge: float) -> ArrayFunction:
    """The few points beside the edge of f*'s domain are evaluated in balls."""

    def sharp(y: Array) -> Array:
        values, near = function(y), (y < np.nextafter(edge, np.inf)) & (y > edge - _EDGE_BAND * abs(edge))
        if near.any():
            points, places = np.unique(y[near], return_inverse=True)
            with balls.precision(_EDGE_BITS):
                exact = np.array([float(on_balls(arb(point))) for point in points.tolist()])[places]
            values[near] = np.where(np.isfinite(exact), exact, values[near])
        return values

    return sharp


def _constant(value: float) -> ArrayFunction:
    return lambda x: np.full(x.shape, value)


def _on_branch(
    branch: Branch, expression: sympy.Expr | None, from_ratio: Callable[[Array, Array], Array]
) -> ArrayFunction:
    closed_form = _constant(np.nan) if expression is None else on_arrays(expression, Y)
    if (piece := branch.piece) is None:
        return closed_form
    slope, ends = on_arrays(piece.derivative, R), [nearest_float(term_of(end)) for end in (piece.low, piece.high)]
    # W(exp(−y)) overflows on the way to a moderate value, and the overflow need not show in the result.
    trusted = 700 if expression is not None and expression.has(sympy.LambertW) else None

    def function(y: Array) -> Array:
        values = np.array(closed_form(y))
        failed = np.isnan(values) if trusted is None else ~(np.isfinite(values) & (np.abs(y) < trusted))
        if failed.any():
            targets = y[failed]
            _, r = bisect(lambda r: ~(slope(r) < targets), *(np.full(targets.shape, end) for end in ends))
            values[failed] = from_ratio(targets, r)
        return values

    return function
