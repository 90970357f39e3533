"""Choosing rational numbers that are easy to read."""

import math
from fractions import Fraction

from flint import arb

from verify.exact import balls
from verify.exact.numbers import Extended
from verify.limits import MAX_EXTRA_BITS

_PLAIN_HEIGHT = 1000
_FAR = Fraction(2**64)


def bounds_of(ball: arb) -> tuple[Extended, Extended]:
    """Rational bounds; loose ones if the ball says nothing, or its ends are too long to write out."""
    if not ball.is_finite():
        return -math.inf, math.inf
    ends = ball.lower(), ball.upper()
    if any(abs(end.man_exp()[1]) > 4 * MAX_EXTRA_BITS for end in ends):
        return _FAR if ball > balls.ball(_FAR) else -math.inf, -_FAR if ball < balls.ball(-_FAR) else math.inf
    return balls.fraction(ends[0]), balls.fraction(ends[1])


def plain_between(lower: Extended, upper: Extended) -> Fraction:
    """A small fraction strictly between the two, or else a short decimal."""
    if lower < 0 < upper:
        return Fraction(0)
    if upper <= 0:
        return -plain_between(-upper, -lower)
    lower = Fraction(lower)
    upper = Fraction(min(upper, 4 * lower + 4))
    width = upper - lower
    if width * _PLAIN_HEIGHT**2 > 1:
        simplest = simplest_between(lower, upper)
        if max(simplest.as_integer_ratio()) <= _PLAIN_HEIGHT:
            return simplest
    unit = Fraction(10) ** math.ceil(math.log10(width.numerator) - math.log10(width.denominator))
    while (decimal := (lower // unit + 1) * unit) >= upper:
        unit /= 10
    return decimal


def simplest_between(lower: Fraction, upper: Fraction) -> Fraction:
    """The fraction of least denominator strictly between the two, by continued fractions."""
    top, bottom, old_top, old_bottom = 1, 0, 0, 1
    end: Extended = upper
    while (whole := math.floor(lower)) + 1 >= end:
        top, bottom, old_top, old_bottom = whole * top + old_top, whole * bottom + old_bottom, top, bottom
        lower, end = Fraction(1 / (end - whole)), 1 / (lower - whole) if lower > whole else math.inf
    return Fraction((whole + 1) * top + old_top, (whole + 1) * bottom + old_bottom)
