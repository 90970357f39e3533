"""Theorem 5.1: the share of the satisfaction vectors s ≥ 0 with total k on which a search does well."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb
from gmpy2 import mpq

from verify.asf.results import Result, distribution
from verify.asf.units import exact_number
from verify.errors import InputError
from verify.exact import balls
from verify.exact.functions import computed, number
from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Term
from verify.limits import DEFAULT_DIGITS, checked_digits

# The weights above q_min/k, times those below it, times the 64-bit words of the precision.
MAX_STEP_WORDS = 40_000_000

# With distinct weights the exact answer has about n² digits. Past this much work it is enclosed instead.
_MAX_EXACT_BITS = 50_000_000


@dataclass(frozen=True, repr=False)
class Famine(Result):
    """The exact proportion of favourable satisfaction vectors, and the bound p/q_min on it."""

    proportion: Quantity
    theorem_5_1: Quantity | None
    notes: tuple[str, ...]

    def fields(self) -> list[tuple[str, object]]:
        return [("exact proportion", self.proportion), ("Theorem 5.1", self.theorem_5_1)]


def famine(weights: Iterable[object], total: object, threshold: object, digits: int = DEFAULT_DIGITS) -> Famine:
    """The proportion of {s ≥ 0, Σs = total} on which sᵀP̄ ≥ threshold, for the averaged distribution P̄ = `weights`."""
    masses = distribution(weights, "the weights")
    whole, least, digits = exact_number(total, "total"), exact_number(threshold, "threshold"), checked_digits(digits)
    if whole < 0:
        raise InputError("total must not be negative")
    proportion = enclose(_share_at_least_zero([whole * mass - least for mass in masses], digits), digits)
    if least <= 0:
        return Famine(proportion, None, ("Theorem 5.1 does not apply: it needs a positive threshold.",))
    markov = whole / len(masses) / least
    notes = ("Theorem 5.1 is vacuous: uniform sampling already reaches the threshold.",) if markov >= 1 else ()
    return Famine(proportion, enclose(markov, digits), notes)


def _share_at_least_zero(heights: Sequence[Fraction], digits: int) -> Term:
    """The share of a simplex on which the linear function with these heights at its vertices is at least zero."""
    above, below = [h for h in heights if h > 0], [-h for h in heights if h < 0]
    if not above or not below:
        return number(0 if below else 1)
    if len(above) * len(below) * (balls.bits_for(digits) // 64 + 1) > MAX_STEP_WORDS:
        raise InputError("the proportion is past the limit on work; give fewer weights, or ask for fewer digits")
    exact, work = [mpq(1)] * len(above), 0
    rises = list(map(mpq, above))
    for depth in below:
        for share in _varsi_row(exact, rises, mpq(depth)):
            if (work := work + 256 + share.denominator.bit_length()) > _MAX_EXACT_BITS:
                return computed(lambda: _enclosed_share(above, below))
    return number(Fraction(int(exact[-1].numerator), int(exact[-1].denominator)))


def _enclosed_share(above: Sequence[Fraction], below: Sequence[Fraction]) -> arb:
    shares, rises = [arb(1)] * len(above), list(map(balls.ball, above))
    for depth in below:
        *_, last = _varsi_row(shares, rises, balls.ball(depth))
    return last


def _varsi_row(shares: list[Any], rises: Sequence[Any], depth: Any) -> Iterable[Any]:
    """Add a vertex below zero, in place. `shares[j]` is for the first j + 1 of the vertices above zero.

    Each step of Varsi's recursion is a convex combination, so repeated weights need no care and nothing cancels.
    """
    previous = 0
    for index, rise in enumerate(rises):
        previous = shares[index] = (rise * shares[index] + depth * previous) / (rise + depth)
        yield previous
