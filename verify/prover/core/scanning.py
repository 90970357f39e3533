"""Choosing points along a line: plain numbers, grids that crowd towards the ends, and local minima."""

import itertools
from collections.abc import Callable, Iterator
from typing import TypeAlias

from flint import arb, fmpq, fmpz

from verify.exact import balls
from verify.prover.core.samples import BITS

End: TypeAlias = fmpq | None  # None is an infinite end
Curve: TypeAlias = Callable[[fmpq, int], arb]  # the value at a point, with so many bits

_PLAIN_HEIGHT = 100
_MAX_EXPONENT = 1 << 14
_EVEN_POINTS = 16
_DISTANCES = [fmpq(*it) for it in ((1, 10), (1, 4), (1, 2), (3, 4), (1, 1), (3, 2), (2, 1), (3, 1), (4, 1), (6, 1))]
_DISTANCES += map(fmpq, (10, 20, 50))
_MAX_ITERATIONS = 30


def rational(value: arb) -> fmpq | None:
    """The middle of a ball, unless it is too long to write out."""
    if not value.is_finite() or abs(value.mid().man_exp()[1]) > _MAX_EXPONENT:
        return None
    return value.mid().fmpq()


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The fraction of least denominator strictly between the two, by continued fractions."""
    if high <= 0:
        return -simplest_between(-high, -low)
    if low < 0:
        return fmpq(0)
    top, bottom, old_top, old_bottom = map(fmpz, (1, 0, 0, 1))
    end: End = high
    while end is not None and (whole := low.floor()) + 1 >= end:
        top, bottom, old_top, old_bottom = whole * top + old_top, whole * bottom + old_bottom, top, bottom
        low, end = 1 / (end - whole), 1 / (low - whole) if low > whole else None
    return fmpq((low.floor() + 1) * top + old_top, (low.floor() + 1) * bottom + old_bottom)


def plain_between(low: fmpq, high: fmpq) -> fmpq:
    """A small fraction strictly between the two, or else a short decimal."""
    width = high - low
    if width * _PLAIN_HEIGHT**2 > 1 and (simplest := simplest_between(low, high)).height_bits() < 7:
        return simplest
    unit = fmpq(10) ** ((width.p.bit_length() - width.q.bit_length()) * 3 // 10 + 3)
    while (decimal := ((low / unit).floor() + 1) * unit) >= high:
        unit /= 10
    return decimal


def middle(low: fmpq, high: fmpq) -> fmpq:
    """A plain number near the middle."""
    return plain_between((5 * low + 3 * high) / 8, (3 * low + 5 * high) / 8)


def powers_of_ten(depth: int) -> Iterator[fmpq]:
    """100, 1000, 10⁴, 10⁸, 10¹⁶ and so on."""
    return (fmpq(10) ** exponent for exponent in (2, 3, *(1 << it for it in range(2, depth + 1))))


def grid(low: End, high: End, depth: int = 5) -> list[fmpq]:
    """Rising points strictly between the ends. The nearest is 10^−2^depth of the way from each."""
    if low is not None and high is not None:
        near = [1 / it for it in (fmpq(40), *powers_of_ten(depth))]
        shares = [*reversed(near), *(fmpq(it, _EVEN_POINTS) for it in range(1, _EVEN_POINTS)), *(1 - it for it in near)]
        return [low + share * (high - low) for share in shares] if low < high else []
    if low is not None:
        far = list(powers_of_ten(depth))
        return [low + distance for distance in (*(1 / it for it in reversed(far)), *_DISTANCES, *far)]
    if high is not None:
        return [-it for it in reversed(grid(-high, None, depth))]
    half = [*_DISTANCES, *powers_of_ten(depth)]
    return [*(-it for it in reversed(half)), fmpq(0), *half]


def resolved(curve: Curve, point: fmpq, most_bits: int) -> arb:
    """With as many bits as it takes to tell the sign."""
    bits = BITS
    while not abs(value := curve(point, bits)) > 0 and bits < most_bits:
        bits *= 4
    return value


def dips(points: list[fmpq], values: list[arb]) -> list[tuple[fmpq, fmpq]]:
    """Brackets around the local minima, the lowest first."""
    places = [it for it in range(1, len(points) - 1) if values[it - 1] > values[it] and not values[it] > values[it + 1]]
    places = [it for it in places if values[it].is_finite()]
    return [(points[it - 1], points[it + 1]) for it in sorted(places, key=lambda it: values[it].mid())]


def zero_between(curve: Curve, low: fmpq, high: fmpq, bits: int = BITS) -> fmpq | None:
    """Close to a change of sign, by Ridders' method."""
    at_low, at_high, guess = curve(low, bits), curve(high, bits), None
    for _ in range(_MAX_ITERATIONS):
        if not at_low * at_high < 0:
            break
        centre, previous = (low + high) / 2, guess
        at_centre = curve(centre, bits)
        with balls.precision(bits):
            step = at_centre / (at_centre * at_centre - at_low * at_high).sqrt() * (1 if at_low > 0 else -1)
            guess = rational(centre + (centre - low) * step)
        if guess is None or not low <= guess <= high:
            guess = centre
        at_guess = curve(guess, bits)
        if not abs(at_guess) > 0 or guess == previous:
            break
        known = sorted({low: at_low, centre: at_centre, guess: at_guess, high: at_high}.items())
        changes = (pair for pair in itertools.pairwise(known) if not pair[0][1] * pair[1][1] > 0)
        (low, at_low), (high, at_high) = next(changes)
    return guess


def recognised(value: fmpq) -> fmpq | None:
    """The short fraction of which this seems to be an approximation."""
    tolerance = fmpq(1, 10**20)
    simplest = simplest_between(value - tolerance, value + tolerance)
    return simplest if simplest.q < 10**7 else None
