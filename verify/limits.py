"""Defaults, and limits on numbers and expressions. Input past one is refused before any work starts."""

from verify.errors import InputError

DEFAULT_DIGITS = 50
DEFAULT_EXAMPLES = 100
DEFAULT_PROOF_SECONDS = 30.0

MAX_DIGITS = 100_000
MAX_EXPONENT = 10_000
MAX_NUMBER_LENGTH = 200_000
MAX_EXPRESSION_LENGTH = 10_000
MAX_NESTING = 100

# Enough to see a difference as small as the square of the smallest number that can be typed.
MAX_EXTRA_BITS = 1 << 17


def checked_digits(digits: int) -> int:
    if not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be between 1 and {MAX_DIGITS:,}, not {digits}")
    return int(digits)
