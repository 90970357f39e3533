"""Quantities: numbers with a rigorous enclosure, as the API returns them and the commands print them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import mpmath
from flint import arb
from gmpy2 import mpz
from mpmath import libmp

from verify.exact import balls
from verify.exact.caveats import Caveat, assumed
from verify.exact.functions import computed, measured, number
from verify.exact.numbers import Extended, exact_text
from verify.exact.terms import Term
from verify.limits import DEFAULT_DIGITS, MAX_EXTRA_BITS, checked_digits

# Printed ends carry this many digits more than asked, so that rounding them outward keeps the promised width.
_GUARD_DIGITS = 4
_ROUND: dict[str, Callable[[Fraction], int]] = {"down": math.floor, "up": math.ceil, "nearest": round}


@dataclass(frozen=True, repr=False)
class Quantity:
    """A real number or an infinity, between the mpmath numbers `lower` and `upper`.

    `exact` is the value if it is known to be rational. `reached` says whether the enclosure is as narrow as `digits`
    asked: 10⁻ᴰ·|value|, or 10⁻ᴰ for a value that cannot be told from zero. It prints with any assumption in `caveats`.
    """

    lower: mpmath.mpf
    upper: mpmath.mpf
    digits: int
    exact: Fraction | None = None
    caveats: frozenset[Caveat] = field(default=frozenset(), compare=False)

    @classmethod
    def of_exact(cls, value: Extended | int, digits: int = DEFAULT_DIGITS) -> Quantity:
        if isinstance(value, float):
            return cls(mpmath.mpf(value), mpmath.mpf(value), digits)
        ends = (libmp.from_rational(value.numerator, value.denominator, balls.bits_for(digits), way) for way in "fc")
        lower, upper = map(mpmath.mp.make_mpf, ends)
        return cls(lower, upper, digits, Fraction(value))

    @classmethod
    def of_ball(cls, enclosure: arb, digits: int = DEFAULT_DIGITS) -> Quantity:
        if not enclosure.is_finite():
            return cls(-mpmath.inf, mpmath.inf, digits)
        with balls.precision(balls.bits_for(digits)):
            return cls(_to_mpf(enclosure.lower()), _to_mpf(enclosure.upper()), digits)

    @classmethod
    def between(cls, lower: arb, upper: arb, digits: int = DEFAULT_DIGITS) -> Quantity:
        """From balls around a lower and an upper bound. Unlike their union, it keeps the ends of a wide interval."""
        return cls(cls.of_ball(lower, digits).lower, cls.of_ball(upper, digits).upper, digits)

    @property
    def value(self) -> mpmath.mpf:
        """The midpoint."""
        return mpmath.ldexp(mpmath.fadd(self.lower, self.upper, prec=balls.bits_for(self.digits) + 8), -1)

    @property
    def reached(self) -> bool:
        if self.lower == self.upper:
            return True
        with balls.PRECISION_LOCK, mpmath.workprec(64):
            size = 1 if self.lower <= 0 <= self.upper else min(abs(self.lower), abs(self.upper))
            return bool(self.upper - self.lower <= size * mpmath.mpf(10) ** -self.digits / 2)

    def ball(self) -> arb:
        return _to_ball(self.lower).union(_to_ball(self.upper))

    def term(self) -> Term:
        """The quantity as a term, for use in a claim."""
        if self.exact is not None:
            value = number(self.exact)
        elif self.lower == self.upper and mpmath.isinf(self.lower):
            value = number(float(self.lower))
        else:
            value = computed(self.ball)
        return value.with_caveats(self.caveats)

    def to_json(self) -> dict[str, str]:
        digits = self.digits + _GUARD_DIGITS
        ends = [self.lower, self.upper] if self.exact is None else [self.exact, self.exact]
        lower, upper = decimal_text(ends[0], digits, "down"), decimal_text(ends[1], digits, "up")
        fields = {"value": self.text(digits), "lower": lower, "upper": upper}
        if assumption := assumed(self.caveats):
            fields["note"] = assumption
        return fields if self.exact is None else fields | {"exact": exact_text(self.exact)}

    def text(self, digits: int | None = None) -> str:
        """The midpoint, rounded to so many significant digits."""
        if self.exact is None and self.lower <= 0 <= self.upper:
            return "0"
        return decimal_text(self.value if self.exact is None else self.exact, digits or self.digits)

    def __str__(self) -> str:
        assumption = assumed(self.caveats)
        return f"{self._known_digits()} ({assumption})" if assumption else self._known_digits()

    def _known_digits(self) -> str:
        """Only digits that are known: the enclosure itself if it is wider than asked."""
        if not self.reached:
            return f"[{decimal_text(self.lower, self.digits, 'down')}, {decimal_text(self.upper, self.digits, 'up')}]"
        if self.exact is None and self.lower < self.upper and self.lower <= 0 <= self.upper:
            return f"0 ± 1e-{self.digits}"
        if self.exact is not None and self.exact.denominator > 1 and len(exact_text(self.exact)) <= self.digits:
            return f"{exact_text(self.exact)} = {self.text()}"
        return self.text()

    def __repr__(self) -> str:
        return f"Quantity({self})"

    def __float__(self) -> float:
        return float(self.value)

    def __contains__(self, value: object) -> bool:
        """Whether the enclosure holds an mpmath number, or a number read exactly."""
        if isinstance(value, mpmath.mpf):
            return bool(self.lower <= value <= self.upper)
        point = measured(value)
        return bool((_end_term(self.lower) <= point) & (point <= _end_term(self.upper)))

    def _mpmath_(self, *_: Any) -> mpmath.mpf:
        return self.value


def enclose(value: object, digits: int = DEFAULT_DIGITS) -> Quantity:
    """Enclose a closed term or a number to so many significant digits, however small it is. Check `reached`."""
    digits, term = checked_digits(digits), measured(value)
    found = _enclosure(term, digits)
    return replace(found, caveats=term.caveats) if term.caveats else found


def _enclosure(term: Term, digits: int) -> Quantity:
    if term.exact is not None:
        return Quantity.of_exact(term.exact, digits)
    first_bits, tie_tried = balls.bits_for(digits), False
    for bits, enclosure in term.refinements(first_bits, 2 * first_bits + MAX_EXTRA_BITS):
        if enclosure.is_zero():
            return Quantity.of_exact(0, digits)
        if balls.sign(enclosure) and enclosure.rel_accuracy_bits() >= first_bits - 48:
            break
        if not tie_tried and bits > first_bits and enclosure.is_finite() and not balls.sign(enclosure):
            tie_tried = True
            if term.vanishes():
                return Quantity.of_exact(0, digits)
    return Quantity.of_ball(enclosure, digits)


def decimal_text(value: mpmath.mpf | Fraction, digits: int, rounding: str = "nearest") -> str:
    """A decimal of at most so many significant digits, rounded `down`, `up` or to the `nearest`."""
    if not isinstance(value, Fraction) and not mpmath.isfinite(value):
        return str(float(value))
    if value == 0:
        return "0"
    scaled, shift = _scaled(value, digits, rounding)
    whole = _ROUND[rounding](scaled)
    figures = str(mpz(abs(whole)))
    point = len(figures) - shift
    figures, sign = figures.rstrip("0"), "-" if whole < 0 else ""
    if not -6 < point <= max(digits, 6):
        return f"{sign}{figures[0]}{'.' * (len(figures) > 1)}{figures[1:]}e{mpz(point - 1)}"
    if point <= 0:
        return f"{sign}0.{'0' * -point}{figures}"
    return sign + figures[:point].ljust(point, "0") + (f".{figures[point:]}" if len(figures) > point else "")


def _scaled(value: mpmath.mpf | Fraction, digits: int, rounding: str) -> tuple[Fraction, int]:
    """value·10^shift, with `digits` figures before the point; or a bound on it, on the side of the rounding."""
    if not isinstance(value, Fraction) and abs(value.exp) <= 4096 + 4 * digits:
        value = Fraction(*map(int, libmp.to_rational(value._mpf_)))
    exponent_bits = 0 if isinstance(value, Fraction) else int(value.exp).bit_length()
    with balls.precision(balls.bits_for(digits) + 2 * exponent_bits):
        point = balls.ball(value) if isinstance(value, Fraction) else _to_ball(value)
        shift = digits - 1 - math.floor(balls.fraction((abs(point).log() / arb(10).log()).upper()))
        if isinstance(value, Fraction):
            exact = value * Fraction(10) ** shift
            return (10 * exact, shift + 1) if abs(exact) < 10 ** (digits - 1) else (exact, shift)
        # A value such as exp(−10¹²) has too many figures to write out.
        scaled = point * arb(10) ** shift
        return balls.fraction(scaled.upper() if rounding == "up" else scaled.lower()), shift


def _to_mpf(point: arb) -> mpmath.mpf:
    return mpmath.mp.make_mpf(libmp.from_man_exp(*map(int, point.man_exp())))


def _to_ball(point: mpmath.mpf) -> arb:
    if not mpmath.isfinite(point):
        return arb(float(point))
    negative, mantissa, exponent, _ = point._mpf_
    return arb((-int(mantissa) if negative else int(mantissa), int(exponent)))


def _end_term(end: mpmath.mpf) -> Term:
    if mpmath.isinf(end):
        return number(float(end))
    negative, mantissa, exponent, _ = end._mpf_
    return (-1) ** negative * int(mantissa) * number(2) ** int(exponent)
