"""Exact numbers as text, and users' text in messages."""

import re
from fractions import Fraction

from gmpy2 import mpz, remove

from verify.errors import InputError
from verify.limits import MAX_EXPONENT

_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?", re.ASCII)


def exact_text(number: Fraction | float) -> str:
    """`7/16`, `3` or `inf`, at any length: `str` refuses integers of more than 4,300 digits."""
    if isinstance(number, float):
        return str(number)
    numerator = str(mpz(number.numerator))
    return numerator if number.denominator == 1 else f"{numerator}/{mpz(number.denominator)}"


def short_text(number: Fraction | float) -> str:
    """As `exact_text`, but `1e-300` where that is much shorter. It is still exact."""
    plain = exact_text(number)
    if isinstance(number, float) or len(plain) < 10:
        return plain
    places = max(remove(number.denominator, prime)[1] for prime in (2, 5))
    scaled = Fraction(number) * 10**places
    if scaled.denominator != 1:
        return plain
    significand, zeros = remove(scaled.numerator, 10)
    return min(plain, f"{significand}e{zeros - places}", key=len)


def quoted(text: str, width: int = 40) -> str:
    """A user's text, cut short and escaped for a message."""
    return repr(text if len(text) <= width else text[: width - 1] + "…")


def decimal(part: str, whole: str) -> Fraction:
    """A decimal in lower case, which is part of the text that a message quotes."""
    match = _DECIMAL.fullmatch(part.strip())
    if not match:
        raise InputError(f"{quoted(whole)} is not a number; write it as 0.3, 3/10, 1e-40 or inf")
    sign, units, decimals, exponent = match.groups("")
    power = int(mpz(exponent.lstrip("+") or 0))
    if abs(power) > MAX_EXPONENT:
        raise InputError(f"the exponent of {quoted(whole)} is past the limit of ±{MAX_EXPONENT:,}")
    magnitude = int(mpz(units + decimals)) * Fraction(10) ** (power - len(decimals))
    return -magnitude if sign == "-" else magnitude
