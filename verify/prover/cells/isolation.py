"""Isolating the real roots of a polynomial, by Descartes' rule of signs and bisection.

Arb can do it too, but in one call that takes minutes on close roots, and that nothing can interrupt.
"""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from verify.prover.budget import Budget

_PLUS_ONE = fmpz_poly([1, 1])
_RELATIVE_WIDTH = Fraction(1, 2**16)


def isolating_intervals(coefficients: Sequence[fmpq], budget: Budget) -> list[tuple[Fraction, Fraction]]:
    """An interval around each real root and no other. The polynomial must have no repeated or rational root."""
    whole = fmpq_poly(list(coefficients)).numer().coeffs()
    mirrored = [-value if power % 2 else value for power, value in enumerate(whole)]
    below = [(-high, -low) for low, high in _positive_roots(mirrored, budget)]
    return sorted([*below, *_positive_roots(whole, budget)])


def _positive_roots(coefficients: list[fmpz], budget: Budget) -> Iterator[tuple[Fraction, Fraction]]:
    *others, lead = (value.bit_length() for value in coefficients)
    degree = len(others)
    # Every root is below 2^scale in size, by Fujiwara's bound.
    scale = 2 + max(0, *((bits - lead) // (degree - power) for power, bits in enumerate(others)))
    budget.spend(_steps(degree, scale * degree))
    stretched = fmpz_poly([value << scale * power for power, value in enumerate(coefficients)])
    # Each polynomial is the given one with its interval mapped to (0, 1).
    pending = [(stretched, Fraction(0), Fraction(2**scale))]
    while pending:
        local, low, width = pending.pop()
        budget.spend(_steps(degree, local.height_bits()))
        values = local.coeffs()
        signs = [value > 0 for value in fmpz_poly(values[::-1])(_PLUS_ONE).coeffs() if value]
        changes = sum(first != second for first, second in itertools.pairwise(signs))
        if changes == 1 and width <= low * _RELATIVE_WIDTH:
            yield low, low + width
        elif changes:
            left = fmpz_poly([value << degree - power for power, value in enumerate(values)])
            pending += [(left, low, width / 2), (left(_PLUS_ONE), low + width / 2, width / 2)]


def _steps(degree: int, height: int) -> float:
    """The measured cost of one bisection."""
    return 0.25 + height * degree * (40 + degree) / 1e7
