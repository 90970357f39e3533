"""Numbers as typed, and bits and nats.

Terms are always in nats; what a user gives and gets is in the unit that they name.
"""

from contextlib import suppress
from fractions import Fraction

from verify.errors import InputError, Undecided
from verify.exact.functions import log, number
from verify.exact.numbers import Extended, extended, quoted, rational
from verify.exact.parsing import parse_expression
from verify.exact.terms import Statement, Term


def nats_per(unit: str) -> Term:
    if unit not in ("bits", "nats"):
        raise InputError(f"the unit is bits or nats, not {quoted(str(unit))}")
    return log(2) if unit == "bits" else number(1)


def log_in(unit: str, whole: int) -> Term:
    """The logarithm of a positive whole number in this unit: exact for a power of two in bits."""
    if unit == "bits" and whole.bit_count() == 1:
        return number(whole.bit_length() - 1)
    return log(whole) / nats_per(unit)


def amount(value: object, what: str) -> Term:
    """An amount of information as given: a number, a term or a quantity, from 0 to ∞."""
    term = number(value if isinstance(value, Term) or hasattr(value, "term") else _typed(value, what))
    if term < 0:
        raise InputError(f"{what} must not be negative")
    return term


def exact_or_infinite(value: object, what: str) -> Extended:
    """A number, or a formula with a rational value, such as 2^64."""
    found = _typed(value, what)
    if not isinstance(found, Term):
        return found
    if found.exact is None:
        raise InputError(f"{what} must be a rational number, and {quoted(str(value))} is not known to be one")
    return found.exact


def exact_number(value: object, what: str) -> Fraction:
    return rational(exact_or_infinite(value, what), what)


def _typed(value: object, what: str) -> Extended | Term:
    if not isinstance(value, str):
        return extended(value, what)
    with suppress(InputError):
        return extended(value)
    try:
        formula = parse_expression(value)
    except InputError as error:
        raise InputError(f"{what}: {error}") from None
    if not formula.closed:
        raise InputError(f"{what}: {quoted(value)} is not a number; write it as 0.3, 3/10, 2^64 or log(4)")
    return formula


def surely(statement: Statement) -> bool:
    """Whether it is shown to hold. An amount known only by its enclosure may be too close to call."""
    try:
        return bool(statement)
    except Undecided:
        return False
