"""Probabilities that were computed in floating point."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from verify.errors import InputError
from verify.exact.numbers import float_epsilon, rational

_SPARE_ROUNDINGS = 4
_PLAIN_DENOMINATOR = 10_000


def without_rounding(masses: Iterable[Any]) -> list[Any]:
    """Floats that sum to 1 within their rounding, as Fractions that sum to exactly 1. Any other masses, as they are.

    They become the plain fractions that they were rounded from, or else are divided by their sum.
    """
    given = list(masses)
    epsilon = max(map(float_epsilon, given), default=0)
    if not epsilon:
        return given
    try:
        exact = [rational(mass) for mass in given]
    except InputError:  # the caller names the entry, or takes a term
        return given
    whole = sum(exact, Fraction(0))
    tolerance = min((len(exact) + _SPARE_ROUNDINGS) * epsilon, math.sqrt(epsilon))
    if abs(whole - 1) > tolerance or min(exact) < 0:
        return given
    return _plain_fractions(exact, epsilon) or [mass / whole for mass in exact]


def _plain_fractions(masses: list[Fraction], epsilon: float) -> list[Fraction] | None:
    plain = []
    for mass in masses:
        plain.append(mass.limit_denominator(_PLAIN_DENOMINATOR))
        if abs(plain[-1] - mass) > _SPARE_ROUNDINGS * epsilon * mass:
            return None
    return plain if sum(plain) == 1 else None
