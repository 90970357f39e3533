"""Defaults, and limits on numbers and expressions. Input past one is refused before any work starts."""

from fractions import Fraction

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

# Decision problems and their channels.
MAX_PROBLEM_CELLS = 250_000_000
MAX_MAGNITUDE = 1e100  # of a finite loss
MAX_BETA = 10**40
DEFAULT_FRONTIER_POINTS = 60
MAX_FRONTIER_POINTS = 10_000

# Certified channels and their certificates.
MAX_CERTIFIED_CELLS = 300_000
MAX_CERTIFIED_DIGITS = 10_000
MAX_CERTIFIED_FIGURES = 50_000_000  # cells × digits
LEAST_PROBABILITY = Fraction(1, 10**400)
MAX_LINEAR_SYSTEM_ENTRIES = 20_000_000
# Sums of fractions grow with their common denominator, which a short file could make enormous.
MAX_DENOMINATOR_BITS = 2_000_000
MAX_EXACT_BITS = 4_000_000_000  # those bits × the number of cells


def check_certified_digits(digits: int, cells: int, advice: str = "fewer digits") -> None:
    if digits > MAX_CERTIFIED_DIGITS:
        raise InputError(f"a channel can be certified to at most {MAX_CERTIFIED_DIGITS:,} digits")
    if cells > MAX_CERTIFIED_CELLS or cells * digits > MAX_CERTIFIED_FIGURES:
        raise InputError(
            f"{cells:,} cells to {digits:,} digits is past the limit of {MAX_CERTIFIED_CELLS:,} cells and "
            f"{MAX_CERTIFIED_FIGURES:,} cells × digits; use {advice}"
        )


def checked_digits(digits: int) -> int:
    if not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be between 1 and {MAX_DIGITS:,}, not {digits}")
    return int(digits)
