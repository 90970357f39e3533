"""f*, r = (f*)′ and w = (f*)″ together, on whole arrays of floats or of balls.

The conjugate is a sum over the pieces of f. A piece from r = b adds the supremum of (r − b)·y − (f(r) − f(b)) over
its own ratios. On a linear piece that term has a corner, where r and w are NaN.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy
from flint import arb

from verify.caching import cached_property
from verify.channels.program.arrays import Array, Scalar, elementwise, full, holds_balls
from verify.exact import balls
from verify.exact.evaluators import ARB, NUMPY
from verify.exact.terms import Term
from verify.generators import algebra
from verify.generators.algebra import R, Y, term_of
from verify.generators.conjugates import Branch
from verify.generators.floats import nearest_float, on_arrays
from verify.generators.model import Generator
from verify.generators.pieces import Piece
from verify.generators.rewriting import tidy

# Float ratios stay above this, so that no formula meets 0·∞ and no product is subnormal.
SMALLEST_RATIO = 1e-150
_STEEPEST = 1e40
_BLOCK = 1 << 14


@dataclass
class ConjugateValues:
    """f*(y), r and w."""

    value: Array
    ratio: Array
    slope: Array

    def parts(self) -> tuple[Array, Array, Array]:
        return self.value, self.ratio, self.slope

    def __add__(self, other: ConjugateValues) -> ConjugateValues:
        return ConjugateValues(self.value + other.value, self.ratio + other.ratio, self.slope + other.slope)


class Constant:
    """A closed term, as a number of an array's kind."""

    def __init__(self, term: Term) -> None:
        self.term, self.infinite, self.float = term, term.infinite, float(nearest_float(term))

    def like(self, model: Array) -> Scalar:
        return self.term.ball() if holds_balls(model) else self.float


class Conjugate:
    """On balls, every finite result is a rigorous enclosure, and w bounds the slopes of r."""

    def __init__(self, generator: Generator) -> None:
        self.generator = generator
        self.curves = [_Curve(generator, branch) for branch in generator.branches if branch.kind == "curved"]
        self.lines = [_Line(generator, piece) for piece in generator.pieces if piece.linear]
        self.pieces = [Segment(generator, piece) for piece in generator.pieces]
        self.slope_at_infinity, self.slope_at_zero = (
            Constant(generator.slope_at_infinity),
            Constant(generator.slope_at_zero),
        )
        self.at_zero = Constant(generator.at_zero)
        self.regular = generator.smooth and generator.strictly_convex

    def __call__(self, y: Array) -> ConjugateValues:
        """Floats must lie below f′(∞)."""
        if y.size > 4 * _BLOCK and len(y) > 1:
            # By blocks of rows, the formulas' temporaries stay in the cache.
            values, rows = ConjugateValues(*(np.empty_like(y) for _ in range(3))), max(_BLOCK // y.shape[1], 1)
            for start in range(0, len(y), rows):
                for whole, part in zip(values.parts(), self(y[start : start + rows]).parts(), strict=True):
                    whole[start : start + rows] = part
            return values
        parts = [curve(y) for curve in self.curves] + [line(y) for line in self.lines]
        return sum(parts[1:], parts[0])

    def derivative(self, r: Array) -> Array:
        """f′, to float accuracy."""
        return self.generator.floats.derivative(r.astype(float))


@lru_cache(maxsize=64)
def conjugate_of(generator: Generator) -> Conjugate:
    return Conjugate(generator)


class Segment:
    """The ratios between two ends, at each of which r·y − f(r) is a line in y."""

    def __init__(self, generator: Generator, piece: Piece) -> None:
        self.generator, self.piece, self.first = generator, piece, piece.low == 0
        self.low, self.high = Constant(term_of(piece.low)), Constant(term_of(piece.high))
        self.low_slope, self.high_slope = Constant(term_of(piece.low_slope)), Constant(term_of(piece.high_slope))
        self.f_low = Constant(generator.f(self.low.term))
        self.f_high = self.high if self.high.infinite else Constant(generator.f(self.high.term))

    def at(self, share: Array) -> tuple[Array, Array, Array]:
        """The piece's term of f, f′ and f″, at the ratio `low` + share."""
        if self.piece.linear:
            slope = self.low_slope.like(share)
            return share * slope + (self.f_low.like(share) if self.first else 0), full(share, 0) + slope, full(share, 0)
        compile_ = _on_ball_arrays if holds_balls(share) else _on_float_arrays
        formulas = self.piece.f, self.piece.derivative, self.piece.curvature
        value, slope, curvature = (compile_(formula, R)(share + self.low.like(share)) for formula in formulas)
        return value if self.first else value - self.f_low.like(share), slope, curvature


class _Curve(Segment):
    def __init__(self, generator: Generator, branch: Branch) -> None:
        assert branch.piece is not None
        super().__init__(generator, branch.piece)
        self.formula = branch.ratio
        self.of_ratio = (-branch.piece.psi, tidy(1 / branch.piece.curvature))

    def __call__(self, y: Array) -> ConjugateValues:
        values = self._on_balls(y) if holds_balls(y) else self._on_floats(y)
        if self.first:
            return values
        low = self.low.like(y)
        return ConjugateValues(values.value - (y * low - self.f_low.like(y)), values.ratio - low, values.slope)

    @cached_property
    def _float_formulas(self) -> list[Callable[[Array], Array]]:
        plain = self.formula is not None and not self.formula.has(sympy.LambertW)
        ratio = _on_float_arrays(self.formula, Y) if plain else self.generator.floats.ratio
        return [ratio, *(_on_float_arrays(formula, R) for formula in self.of_ratio)]

    @cached_property
    def _ball_formulas(self) -> list[Callable[[Array], Array]]:
        ratio = elementwise(self.generator.balls.ratio) if self.formula is None else _on_ball_arrays(self.formula, Y)
        return [ratio, *(_on_ball_arrays(formula, R) for formula in self.of_ratio)]

    def _on_floats(self, y: Array) -> ConjugateValues:
        ratio_at, value_at, slope_at = self._float_formulas
        has_top = not self.high.infinite
        inner = y if self.low_slope.infinite else np.maximum(y, self.low_slope.float)
        inner = np.minimum(inner, self.high_slope.float) if has_top else inner
        ratio = np.fmax(ratio_at(inner), max(self.low.float, SMALLEST_RATIO))
        ratio = np.minimum(ratio, self.high.float) if has_top else ratio
        value, slope = value_at(ratio), np.fmin(slope_at(ratio), _STEEPEST)
        if inner is not y:
            slope *= inner == y
            if has_top or not self.first:
                value = value + ratio * (y - inner)
        return ConjugateValues(value, ratio, slope)

    def _on_balls(self, y: Array) -> ConjugateValues:
        ratio_at, value_at, slope_at = self._ball_formulas
        nowhere: Array = np.zeros(y.shape, dtype=bool)
        low, high = self.low_slope.like(y), self.high_slope.like(y)
        below: Array
        below, not_above_low = (nowhere, nowhere) if self.low_slope.infinite else (y <= low, ~(y > low))
        not_below_high = nowhere if self.high_slope.infinite else ~(y < high)
        above = not_below_high if self.high.infinite else y >= high
        inside = ~(below | above)
        values = ConjugateValues(*(full(y, np.nan) for _ in range(3)))
        ratio = values.ratio[inside] = ratio_at(y[inside])
        values.value[inside], values.slope[inside] = value_at(ratio), slope_at(ratio)
        ends = [(below, not_above_low, self.low, self.f_low), (above, not_below_high, self.high, self.f_high)]
        for outside, touching, end, f_end in ends:
            if end.infinite or not touching.any():
                continue
            lines = y[touching] * end.like(y) - f_end.like(y), end.like(y), arb(0)
            straddling = touching & ~outside
            for part, line in zip(values.parts(), lines, strict=True):
                curved = part[straddling]
                part[touching] = line
                part[straddling] = _hull(part[straddling], curved)
        return values


class _Line(Segment):
    def __call__(self, y: Array) -> ConjugateValues:
        rise, zero, unknown = y - self.low_slope.like(y), full(y, 0), full(y, np.nan)
        below, above = rise < 0, rise > 0
        ratio: Array
        if self.high.infinite:
            value, ratio = np.where(rise <= 0, zero, unknown), np.where(below, zero, unknown)
        else:
            length = self.high.like(y) - self.low.like(y)
            value = (elementwise(balls.maximum, 2) if holds_balls(y) else np.maximum)(rise, zero) * length
            ratio = np.where(above, zero + length, np.where(below, zero, unknown))
        return ConjugateValues(value - self.f_low.like(y) if self.first else value, ratio, ratio * 0)


def _power(base: Any, exponent: Any) -> Any:
    """Small powers and their square roots by multiplication, which is several times quicker on either kind of array."""
    if not isinstance(exponent, Fraction) or exponent.denominator > 2 or abs(exponent.numerator) > 4:
        return (elementwise(balls.power, 2) if holds_balls(np.asarray(base)) else NUMPY.power)(base, exponent)
    magnitude = reduce(
        operator.mul,
        [base] * (abs(exponent.numerator) // exponent.denominator)
        + [np.sqrt(base) for _ in range(exponent.denominator - 1)],
    )
    return magnitude if exponent > 0 else np.divide(1.0, magnitude)


_hull = elementwise(lambda x, y: x.union(y) if x.is_finite() and y.is_finite() else balls.NAN, 2)
_BALL_ARRAYS = replace(
    ARB,
    power=_power,
    log=elementwise(arb.log),
    exp=elementwise(arb.exp),
    lambertw=elementwise(arb.lambertw),
    absolute=elementwise(balls.absolute),
)


_FLOAT_ARRAYS = replace(NUMPY, power=_power)


@lru_cache(maxsize=1024)
def _on_float_arrays(expression: sympy.Expr, symbol: sympy.Symbol) -> Callable[[Array], Array]:
    if not expression.has(symbol):
        return on_arrays(expression, symbol)
    return algebra.compiled(expression, (symbol,), _FLOAT_ARRAYS, nearest_float)


@lru_cache(maxsize=1024)
def _on_ball_arrays(expression: sympy.Expr, symbol: sympy.Symbol) -> Callable[[Array], Array]:
    return algebra.compiled(expression, (symbol,), _BALL_ARRAYS, Term.ball)
