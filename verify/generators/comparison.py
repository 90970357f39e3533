"""The best constant c with f ≤ c·g, which then gives D_f ≤ c·D_g for any two distributions."""

import math
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from verify.errors import Undecided
from verify.exact import balls
from verify.exact.functions import number, variable
from verify.exact.numbers import Extended
from verify.exact.quantity import decimal_text
from verify.exact.terms import Term
from verify.generators.model import Generator
from verify.prover import decide, limit_at

ENCLOSED_DIGITS = 12
_PLACE_DIGITS = 4
_BITS = 192
_SECTIONS = 100


@dataclass(frozen=True)
class BestConstant:
    """lower ≤ c ≤ upper. They are one term if c is known in closed form, which is infinite if there is no such c.

    f/g tends to c as r tends to `place`; or, if c is only enclosed, it peaks near there.
    """

    lower: Term
    upper: Term
    place: Extended

    @property
    def exact(self) -> bool:
        return self.lower is self.upper


def best_constant(first: Generator, second: Generator) -> BestConstant:
    """The supremum of f/g, for strictly convex generators. A limit or a value bounds it below, and a proof above."""
    r = variable("r")
    f, g = first.f(r), second.f(r)

    def bounds_above(constant: Term) -> bool:
        return decide(f <= constant * g, [r > 0]).verdict == "proved"

    largest = number(0)
    place: Extended = Fraction(0)
    for end in (Fraction(0), math.inf, Fraction(1)):
        if (limit := limit_at(f / g, end)).infinite:
            return BestConstant(limit, limit, end)
        if limit > largest:
            largest, place = limit, end
    with balls.precision(_BITS):
        peak = _peak(first, second)
        height = _ratio(first, second, peak)
        beyond_the_limits = height > largest.ball()
    if not beyond_the_limits and bounds_above(largest):
        return BestConstant(largest, largest, place)
    lower = number(decimal_text(balls.fraction(height.lower()), ENCLOSED_DIGITS, "down"))
    upper = number(decimal_text(balls.fraction(height.upper()), ENCLOSED_DIGITS, "up"))
    if not bounds_above(upper):
        raise Undecided(f"no constant could be proved for {first} against {second}")
    return BestConstant(lower, upper, Fraction(decimal_text(peak, _PLACE_DIGITS)))


def _ratio(first: Generator, second: Generator, at: Fraction) -> arb:
    return (first.f(at) / second.f(at)).ball()


def _peak(first: Generator, second: Generator) -> Fraction:
    """A guess at where f/g is largest: the best point of a grid, refined by trisection if it is not at an end."""

    def height(at: Fraction) -> arb:
        point = balls.ball(at)
        return (first.balls.f(point) / second.balls.f(point)).mid()

    grid = [Fraction(7, 5) * Fraction(2) ** power for power in range(-20, 20)]
    best = max(grid, key=height)
    if best in (grid[0], grid[-1]):
        return best
    low, high = best / 2, best * 2
    for _ in range(_SECTIONS):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (left, high) if height(left) < height(right) else (low, right)
    return (low + high) / 2
