"""Float arrays that carry a bound on their own error, so that numpy can certify an inequality.

The bounds rest on IEEE arithmetic, and on numpy's log, exp and power being within 8 units in the last place.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from verify.errors import Undecided
from verify.exact.evaluators import Arithmetic
from verify.exact.terms import Term
from verify.generators.floats import nearest_float

ROUNDOFF = 2.0**-53
UNDERFLOW = 2.0**-1070
_LIBRARY_ERROR = 16 * ROUNDOFF
# The radii are themselves rounded, a few times for each operation.
_SLACK = 1 + 2.0**-20


class Rounded:
    """The true value is within `radius` of `value`. A radius of None is exact; NaN or inf says nothing."""

    __slots__ = ("radius", "value")

    def __init__(self, value: Any, radius: Any = None) -> None:
        self.value, self.radius = value, radius

    def lower(self) -> Any:
        """A lower bound, but for one last rounding. It may be NaN."""
        return self.value - _SLACK * self.spread

    @property
    def spread(self) -> Any:
        return 0.0 if self.radius is None else self.radius

    def __add__(self, other: Rounded) -> Rounded:
        value = self.value + other.value
        radius = np.abs(value)
        radius *= ROUNDOFF
        for term in (self, other):
            if term.radius is not None:
                radius += term.radius
        return Rounded(value, radius)

    def __mul__(self, other: Rounded) -> Rounded:
        value = self.value * other.value
        if self.radius is None and np.ndim(self.value) == 0 and abs(self.value) == 1:
            return Rounded(value, other.radius)
        radius = np.abs(value)
        radius *= ROUNDOFF
        radius += UNDERFLOW
        if other.radius is not None:
            radius += np.abs(self.value) * other.radius
        if self.radius is not None:
            radius += self.radius * (np.abs(other.value) + other.spread)
        return Rounded(value, radius)


def of_constant(constant: Term) -> Rounded:
    value = nearest_float(constant)
    return Rounded(value, 4 * ROUNDOFF * abs(value) + UNDERFLOW)


def log1p(x: Rounded) -> Rounded:
    return _from_library(np.log1p(x.value), None if x.radius is None else _log_spread(1 + x.value, x.radius))


def expm1(x: Rounded) -> Rounded:
    value = np.expm1(x.value)
    return _from_library(value, (np.abs(value) + 1) * np.expm1(x.spread))


def _rational(number: Fraction) -> Rounded:
    value = np.float64(float(number))
    return Rounded(value, None if Fraction(value) == number else ROUNDOFF * abs(value) + UNDERFLOW)


def _from_library(value: Any, inherited: Any) -> Rounded:
    own = _LIBRARY_ERROR * np.abs(value) + UNDERFLOW
    return Rounded(value, own if inherited is None else own + inherited)


def _log_spread(value: Any, radius: Any) -> Any:
    """How far the logarithm moves over the ball. It is not finite unless the whole ball is positive."""
    return radius / np.maximum(value * (1 - 4 * ROUNDOFF) - radius, 0)


def _log(x: Rounded) -> Rounded:
    return _from_library(np.log(x.value), _log_spread(x.value, x.spread))


def _exp(x: Rounded) -> Rounded:
    return _scaled(np.exp(x.value), x.spread)


def _scaled(value: Any, log_spread: Any) -> Rounded:
    return _from_library(value, (np.abs(value) + UNDERFLOW) * np.expm1(log_spread))


def _power(base: Rounded, exponent: Fraction | Rounded) -> Rounded:
    if isinstance(exponent, Fraction):
        if exponent.denominator == 1:
            return _whole_power(base if exponent > 0 else _reciprocal(base), abs(int(exponent)))
        exponent = _rational(exponent)
    log_spread = (np.abs(exponent.value) + exponent.spread) * _log_spread(base.value, base.spread)
    if exponent.radius is not None:
        log_spread = log_spread + exponent.radius * np.abs(np.log(base.value))
    return _scaled(np.power(base.value, exponent.value), log_spread)


def _reciprocal(x: Rounded) -> Rounded:
    value = 1 / x.value
    return Rounded(value, (np.abs(value) + UNDERFLOW) * (ROUNDOFF + _log_spread(np.abs(x.value), x.spread)) + UNDERFLOW)


def _whole_power(base: Rounded, exponent: int) -> Rounded:
    if exponent == 1:
        return base
    half = _whole_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def _unbounded(*_: Rounded) -> NoReturn:
    raise Undecided("no bound is known on the rounding error of this function")


ROUNDED = Arithmetic(
    constant=_rational,
    pi=lambda: Rounded(np.float64(np.pi), 4 * ROUNDOFF),
    power=_power,
    log=_log,
    exp=_exp,
    lambertw=_unbounded,
    absolute=_unbounded,
    minimum=_unbounded,
    maximum=_unbounded,
)
