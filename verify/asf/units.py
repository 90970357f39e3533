"""Bits and nats. Terms are always in nats; what a user gives and gets is in the unit that they name."""

from verify.errors import InputError, Undecided
from verify.exact.functions import log, number
from verify.exact.numbers import extended, quoted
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
    term = number(value if isinstance(value, Term) or hasattr(value, "term") else extended(value, what))
    if term < 0:
        raise InputError(f"{what} must not be negative")
    return term


def surely(statement: Statement) -> bool:
    """Whether it is shown to hold. An amount known only by its enclosure may be too close to call."""
    try:
        return bool(statement)
    except Undecided:
        return False
