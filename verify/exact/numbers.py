"""Reading and writing exact numbers: 0.1 is 1/10."""

import math
import numbers
import re
import sys
from fractions import Fraction
from typing import Any, TypeAlias

from verify.errors import InputError
from verify.limits import MAX_NUMBER_LENGTH
from verify.notation.literals import decimal
from verify.notation.literals import exact_text as exact_text
from verify.notation.literals import quoted as quoted
from verify.notation.literals import short_text as short_text

# The only floats in an `Extended` are the two infinities.
Extended: TypeAlias = Fraction | float

_TYPED_DIGITS = 14
_NOISY_DIGITS = 2

_INFINITY = re.compile(r"([+-]?)(?:inf|infinity|∞)")


def extended(value: object, what: str = "") -> Extended:
    """Read a rational or ±inf. A float is the decimal that it prints as. `what` names the value in errors."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    try:
        return _read(_printed(value))
    except InputError as error:
        raise InputError(f"{what}: {error}" if what else str(error)) from None


def rational(value: object, what: str = "") -> Fraction:
    """Read a finite number exactly."""
    number = extended(value, what)
    if isinstance(number, float):
        raise InputError(f"{what or 'the number'} must be finite")
    return number


def float_epsilon(value: object) -> float:
    """The relative spacing of the floats of this one's type, or 0 if it is no float."""
    if isinstance(value, float):
        return sys.float_info.epsilon
    numpy = sys.modules.get("numpy")
    return float(numpy.finfo(value.dtype).eps) if numpy and isinstance(value, numpy.floating) else 0.0


def looks_rounded(value: Any) -> bool:
    """Whether it is a float with more digits than anyone would type, as 1/3 and 0.1 + 0.2 are."""
    if isinstance(value, numbers.Rational) or not isinstance(value, numbers.Real) or not math.isfinite(value):
        return False
    digits = round(-math.log10(float_epsilon(value) or sys.float_info.epsilon)) - _NOISY_DIGITS
    return extended(value) != extended(f"{float(value):.{min(max(digits, 2), _TYPED_DIGITS)}g}")


def _printed(value: Any) -> str:
    # An mpmath number prints at the global precision, which may be far below its own.
    if hasattr(value, "_mpf_"):
        from mpmath.libmp import prec_to_dps, to_str

        return to_str(value._mpf_, max(15, prec_to_dps(value._mpf_[3]) + 1))
    # And a numpy number prints by the host's print options.
    if numpy := sys.modules.get("numpy"):
        if isinstance(value, numpy.ndarray) and value.shape == () and not numpy.ma.is_masked(value):
            value = value[()]
        if isinstance(value, numpy.floating):
            return numpy.format_float_scientific(value, trim="-")
    return str(value)


def _read(text: str) -> Extended:
    if len(text) > MAX_NUMBER_LENGTH:
        raise InputError(f"a number may have at most {MAX_NUMBER_LENGTH:,} characters")
    cleaned = text.strip().lower().replace("−", "-")
    if match := _INFINITY.fullmatch(cleaned):
        return -math.inf if match[1] == "-" else math.inf
    numerator, slash, denominator = cleaned.partition("/")
    number = decimal(numerator, text)
    if not slash:
        return number
    divisor = decimal(denominator, text)
    if divisor == 0:
        raise InputError(f"{quoted(text)} divides by zero")
    return number / divisor
