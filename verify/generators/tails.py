"""Tail bounds: the largest, or the smallest, probability P with d_f(P‖q) ≤ I."""

from dataclasses import replace

import mpmath

from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Operand, Term
from verify.generators import reading
from verify.generators.model import Generator
from verify.limits import DEFAULT_DIGITS


def tail(
    generator: str | Generator, q: Operand, info: Operand, lower: bool = False, digits: int = DEFAULT_DIGITS
) -> Quantity:
    """How likely an event of probability at most q can become for `info`: the largest P with d_f(P‖q) ≤ info.

    With `lower`, the smallest such P.
    """
    return enclose_probability(reading.for_result(generator).tail(q, info, lower), digits)


def enclose_probability(probability: Term, digits: int) -> Quantity:
    """An enclosure that does not reach outside [0, 1], as a ball around a value near an end would."""
    found = enclose(probability, digits)
    return replace(found, lower=max(found.lower, mpmath.mpf(0)), upper=min(found.upper, mpmath.mpf(1)))
