"""Arb balls, with one contract: a finite result contains the true value, at every point of the input balls.

A result that is not finite says nothing: the value may be huge or undefined. Work inside `precision(bits)`.
"""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

from flint import arb, ctx, fmpq

from verify.kernel.evaluation import PRECISION_LOCK as PRECISION_LOCK

NAN = arb("nan")


def _free_lock_in_child() -> None:
    if PRECISION_LOCK.acquire(blocking=False):
        PRECISION_LOCK.release()
    else:  # its holder is a thread that the child does not have
        PRECISION_LOCK._at_fork_reinit()  # type: ignore[attr-defined]


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_free_lock_in_child)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Arb's precision, like that of mpmath under sympy, is one setting for the process. So threads take turns."""
    with PRECISION_LOCK:
        previous = ctx.prec
        try:
            ctx.prec = bits
            yield
        finally:
            ctx.prec = previous


def bits_for(digits: int) -> int:
    """Working precision for so many digits, with guard bits."""
    return math.ceil(digits * math.log2(10)) + 64


def ball(number: Fraction | int | float) -> arb:
    """A ball around a rational. A float is taken at its exact binary value."""
    return arb(fmpq(number.numerator, number.denominator)) if isinstance(number, Fraction) else arb(number)


def fraction(point: arb) -> Fraction:
    """The value of a ball of radius zero, such as `x.mid()`, `x.lower()` or `x.upper()`."""
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def sign(x: arb) -> int | None:
    """−1, 0 or 1 if every point of the ball has that sign."""
    if not x.is_finite():
        return None
    return 1 if x > 0 else -1 if x < 0 else 0 if x.is_zero() else None


def power(base: arb, exponent: Fraction | int | arb) -> arb:
    """The real power. Unless the exponent is a whole number, the base must not be negative."""
    if not base.is_finite():
        return NAN
    if isinstance(exponent, arb):
        if base > 0:
            return base**exponent
        return _power_from_zero(base, exponent) if base >= 0 and exponent > 0 else NAN
    if exponent.denominator == 1:
        return _whole_power(base, int(exponent))
    if base > 0 and exponent.denominator == 2:
        return _whole_power(base.sqrt(), exponent.numerator)
    return power(base, ball(exponent))


def power_of_nonnegative(base: arb, exponent: Fraction | arb) -> arb:
    """As `power`, for a base known to be ≥ 0, though its ball may reach below."""
    exponent_ball = exponent if isinstance(exponent, arb) else ball(exponent)
    if base.is_finite() and not base > 0 and exponent_ball > 0:
        return _power_from_zero(base, exponent_ball)
    return power(base, exponent)


def absolute(x: arb) -> arb:
    return abs(x) if sign(x) is not None or not x.is_finite() else arb(0).union(x.abs_upper())


def maximum(*balls: arb) -> arb:
    if not all(x.is_finite() for x in balls):
        return NAN
    largest = balls[0]
    for x in balls[1:]:
        largest = largest.max(x)
    return largest


def minimum(*balls: arb) -> arb:
    return -maximum(*(-x for x in balls))


def _whole_power(base: arb, exponent: int) -> arb:
    if exponent == 0:
        return arb(1)
    if base > 0:
        return base**exponent
    if base < 0:
        return (-base) ** exponent * (-1 if exponent % 2 else 1)
    if exponent < 0:
        return NAN
    # Arb's own power is NaN on a ball that holds zero. Between its ends the power is monotone on each side of zero.
    ends = [arb(0) if end.is_zero() else _whole_power(end, exponent) for end in (base.lower(), base.upper())]
    return ends[0].union(ends[1]).union(arb(0))


def _power_from_zero(base: arb, exponent: arb) -> arb:
    top = base.upper()
    return arb(0).union(top**exponent) if top > 0 else arb(0)
