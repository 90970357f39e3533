"""f on one side of r = 1, where it is monotone, on arrays: estimated with its slope, or bounded from below."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from verify.exact.evaluators import NUMPY
from verify.generators import algebra, rounding
from verify.generators.algebra import ONE, R, compare, term_of
from verify.generators.floats import Array, nearest_float, on_arrays
from verify.generators.increments import near_one
from verify.generators.pieces import Piece
from verify.generators.rewriting import is_proper_ratio, manageable
from verify.generators.rounding import ROUNDED, ROUNDOFF, UNDERFLOW, Rounded


@dataclass(frozen=True)
class _Stretch:
    """One formula, from `start` outward. Both ends are rounded into the piece that the formula belongs to."""

    start: float
    end: float
    value: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    rounded: Callable[[Rounded], Rounded]


class Side:
    """f above 1 (direction 1) or below it (−1). A point is given both as x = |r − 1| and as r, each accurate."""

    def __init__(self, pieces: Sequence[Piece], direction: int, far: float) -> None:
        """Past the ratio `far`, the formula in r takes over from the one in x."""
        self.direction, self.far = direction, far
        outward = [it for it in pieces[::direction] if compare(it.high if direction > 0 else it.low, ONE) == direction]
        first = outward[0]
        plain = (direction, NUMPY, nearest_float, {"log1p": np.log1p, "expm1": np.expm1})
        self._near_value, self._near_both = near_one([first.f], *plain), near_one([first.f, first.derivative], *plain)
        functions = {"log1p": rounding.log1p, "expm1": rounding.expm1}
        self._near_rounded = near_one([first.f], direction, ROUNDED, rounding.of_constant, functions)
        self._stretches = [self._stretch(piece, piece is first) for piece in outward]
        self._near_end = max(direction * (self._stretches[0].end - 1), 0) * (1 - 2 * ROUNDOFF)

    def _stretch(self, piece: Piece, first: bool) -> _Stretch:
        start, end = (float(nearest_float(term_of(point))) for point in (piece.low, piece.high)[:: self.direction])
        outward = 1 + 4 * ROUNDOFF * self.direction
        f = _for_large_ratios(piece.f) if first and self.direction > 0 else piece.f
        rounded = algebra.compiled(f, (R,), ROUNDED, rounding.of_constant)
        start = self.far if first else start * outward
        return _Stretch(start, end / outward, on_arrays(f, R), on_arrays(piece.derivative, R), rounded)

    def value(self, x: Array, r: Array) -> Array:
        value = _writable(self._near_value(x)[0], x)
        for stretch, chosen in self._beyond(r):
            value[chosen] = stretch.value(r[chosen])
        return value

    def value_and_slope(self, x: Array, r: Array) -> tuple[Array, Array]:
        value, slope = (_writable(result, x) for result in self._near_both(x))
        for stretch, chosen in self._beyond(r):
            value[chosen], slope[chosen] = stretch.value(far := r[chosen]), stretch.slope(far)
        return value, slope

    def lower_bound(self, x: Array, r: Array) -> Array:
        """At most f, but for one last rounding, if x and r are each within four roundings of the point.

        Moving a point toward 1 can only lower f, and that absorbs the errors in the point and in the ends of pieces.
        """
        x = np.clip(x * (1 - 8 * ROUNDOFF) - UNDERFLOW, 0, self._near_end)
        r = r * (1 - 8 * ROUNDOFF) if self.direction > 0 else r * (1 + 8 * ROUNDOFF) + UNDERFLOW
        bound = _writable(self._near_rounded(Rounded(x))[0].lower(), x)
        for stretch, chosen in self._beyond(r):
            within = (np.minimum if self.direction > 0 else np.maximum)(r[chosen], stretch.end)
            if self.direction * (stretch.end - stretch.start) > 0:
                bound[chosen] = stretch.rounded(Rounded(within)).lower()
        return np.fmax(bound, 0)

    def _beyond(self, r: Array) -> list[tuple[_Stretch, Any]]:
        """Each stretch with the points past its start. A later stretch overrides an earlier one."""
        reached = np.greater if self.direction > 0 else np.less
        found = [(stretch, reached(r, stretch.start).nonzero()[0]) for stretch in self._stretches]
        return [(stretch, chosen) for stretch, chosen in found if chosen.size]


def _for_large_ratios(f: sympy.Expr) -> sympy.Expr:
    """The same function, spelt so that its leading terms neither cancel nor overflow before it does."""
    if not manageable(f):
        return f
    if is_proper_ratio(f, R):
        return sympy.apart(f, R)

    def logarithm(argument: sympy.Expr) -> sympy.Expr:
        degree = sympy.degree(argument, R) if argument.is_polynomial(R) else 0
        return degree * sympy.log(R) + sympy.log(sympy.expand_mul(argument / R**degree))

    return sympy.expand_mul(f.replace(sympy.log, logarithm)) if f.has(sympy.log) else f


def _writable(result: Any, x: Array) -> Array:
    """An array of x's shape that is not x, for a result that may be a constant or x itself."""
    return np.full(x.shape, result, dtype=np.float64) if np.ndim(result) == 0 or result is x else result
