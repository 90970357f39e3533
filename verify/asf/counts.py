"""N(n, K): how many vectors of n whole numbers, each from a set of levels, sum to K.

It is the coefficient of xᴷ in (Σ x^level)ⁿ. The levels 0..M are given as a `range`, and any others as a sorted tuple.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

from flint import fmpz_poly
from gmpy2 import comb, divexact, mpz

from verify.errors import InputError

# Inclusion–exclusion: the bits of all the factors that it multiplies. About ten seconds at the limit.
MAX_FACTOR_BITS = 100_000_000
# A recurrence: the bits that it passes over, and the bits that it holds at one time.
MAX_PASSED_BITS = 100_000_000_000
MAX_HELD_BITS = 2_000_000_000

# Measured costs, in bits passed over: of one interpreted step, and of one bit of a factor or of a polynomial power.
_STEP_COST = 10_000
_FACTOR_COST = MAX_PASSED_BITS // MAX_FACTOR_BITS
_POWER_COST = 500


class Oversized(InputError):
    """The exact answer would take minutes or gigabytes."""

    def __init__(self) -> None:
        super().__init__("the exact count is past the limit on work; use a coarser step, or a smaller size or total")


def count_vectors(size: int, total: int, levels: Sequence[int]) -> int:
    return count_each(size, [total], levels)[0]


def count_each(size: int, totals: Sequence[int], levels: Sequence[int]) -> list[int]:
    """N(size, K) for each K, by the cheapest route."""
    lowest, highest = levels[0], levels[-1]
    spacing = 1 if isinstance(levels, range) else math.gcd(*(level - lowest for level in levels)) or 1
    cap = (highest - lowest) // spacing
    reduced = {
        total: (total - size * lowest) // spacing
        for total in totals
        if size * lowest <= total <= size * highest and (total - size * lowest) % spacing == 0
    }
    if not reduced:
        return [0] * len(totals)
    # Counting down from the top level gives the same numbers, and is shorter past the middle.
    mirrored = min(reduced.values()) + max(reduced.values()) > size * cap
    if mirrored:
        reduced = {total: size * cap - rest for total, rest in reduced.items()}
    wanted = set(reduced.values())
    if size == 0 or wanted == {0}:
        found = {0: mpz(1)}
    elif isinstance(levels, range) or len(levels) == cap + 1:
        found = _without_gaps(size, wanted, cap)
    else:
        heights = sorted((highest - level if mirrored else level - lowest) // spacing for level in levels)
        found = _with_gaps(size, wanted, heights)
    return [int(found[reduced[total]]) if total in reduced else 0 for total in totals]


def count_at_most(size: int, total: int, cap: int) -> int:
    """Σ N(size, K) over K ≤ total, for the levels 0..cap."""
    if total < 0:
        return 0
    total = min(total, size * cap)
    _require(_factor_bits(size + 1, total, cap) <= MAX_FACTOR_BITS)
    return int(_inclusion_exclusion(size, total, cap, size))


def _without_gaps(size: int, totals: set[int], cap: int) -> dict[int, mpz]:
    last = max(totals)
    bits = _count_bits(size, last, cap + 1)
    window = cap + 2 if cap < last else 1
    by_sums = len(totals) * (_FACTOR_COST * _factor_bits(size, last, cap) + _STEP_COST)
    by_recurrence = 3 * last * _step_cost(size, bits) if window * bits <= MAX_HELD_BITS else math.inf
    _require(min(by_sums, by_recurrence) <= MAX_PASSED_BITS and len(totals) * bits <= MAX_HELD_BITS)
    if by_recurrence < by_sums:
        return _picked(_three_term_recurrence(size, cap, window), totals)
    if cap == 1:
        return {total: _binomial(size, total) for total in totals}
    return {total: _inclusion_exclusion(size, total, cap, size - 1) for total in totals}


def _with_gaps(size: int, totals: set[int], levels: Sequence[int]) -> dict[int, mpz]:
    last = max(totals)
    levels = [level for level in levels if level <= last]
    bits = _count_bits(size, last, len(levels))
    by_recurrence = last * len(levels) * _step_cost(size, bits)
    # FLINT's products take about ten times the memory of their result.
    by_power = _POWER_COST * last * (bits + 64) if 10 * last * (bits + 64) <= MAX_HELD_BITS else math.inf
    _require(min(by_recurrence, by_power) <= MAX_PASSED_BITS and (levels[-1] + len(totals)) * bits <= MAX_HELD_BITS)
    if by_recurrence <= by_power or size.bit_length() > 62:
        return _picked(_miller_recurrence(size, levels), totals)
    base = fmpz_poly()
    for level in reversed(levels):
        base[level] = 1
    power = base.pow_trunc(size, last + 1)
    return {total: mpz(int(power[total])) for total in totals}


def _inclusion_exclusion(size: int, total: int, cap: int, order: int) -> mpz:
    """Σⱼ (−1)ʲ C(size, j) C(total − j(cap+1) + order, order), where j elements are made to pass the cap."""
    width = cap + 1
    last = min(size, total // width)
    if last == 0 or order <= 4 * width:
        terms = (_binomial(size, j) * _binomial(total - j * width + order, order) for j in range(last + 1))
        return sum((-term if j % 2 else term for j, term in enumerate(terms)), mpz(0))

    def split(first: int, stop: int) -> tuple[mpz, mpz, mpz]:
        """Binary splitting over the ratios of successive terms: their product P/Q, and T/Q for the partial products."""
        if stop - first == 1:
            rest = total - first * width
            top = (first - size) * comb(rest, width)
            return top, stop * comb(rest + order, width), top
        middle = (first + stop) // 2
        (p1, q1, t1), (p2, q2, t2) = split(first, middle), split(middle, stop)
        return p1 * p2, q1 * q2, t1 * q2 + p1 * t2

    _, bottom, top = split(0, last)
    return divexact(_binomial(total + order, order) * (bottom + top), bottom)


def _three_term_recurrence(size: int, cap: int, window: int) -> Iterator[mpz]:
    """N(size, 0), N(size, 1), …, from the differential equation of ((1 − x^(cap+1)) / (1 − x))^size."""
    recent = deque([mpz(0), mpz(1)], maxlen=window)
    total = 0
    while True:
        yield recent[-1]
        total += 1
        scaled = (size + total - 1) * recent[-1]
        if (past := total - cap - 1) >= 0:
            scaled += (past - size * (cap + 1)) * recent[1] + (size * cap - past + 1) * recent[0]
        recent.append(divexact(scaled, total))


def _miller_recurrence(size: int, levels: Sequence[int]) -> Iterator[mpz]:
    """N(size, 0), N(size, 1), …, by J. C. P. Miller's rule for a power of a series. The first level is 0."""
    recent = {0: mpz(1)}
    total = 0
    while True:
        yield recent[total]
        total += 1
        terms = ((level * (size + 1) - total) * recent[total - level] for level in levels[1:] if level <= total)
        recent[total] = divexact(sum(terms, mpz(0)), total)
        recent.pop(total - levels[-1] - 1, None)


def _picked(counts: Iterator[mpz], totals: set[int]) -> dict[int, mpz]:
    return {total: count for total, count in enumerate(islice(counts, max(totals) + 1)) if total in totals}


def _binomial(top: int, bottom: int) -> mpz:
    return comb(top, min(bottom, top - bottom)) if bottom <= top else mpz(0)


def _factor_bits(size: int, total: int, cap: int) -> int:
    if cap == 1 and total <= size:
        return total * size.bit_length()
    terms = min(size, total // (cap + 1)) + 1
    return min(total + terms, terms * size) * (size + total).bit_length()


def _count_bits(size: int, total: int, level_count: int) -> int:
    """An upper bound on the length of the count."""
    shorter = max(1, min(size, total))
    return min(size * level_count.bit_length(), shorter * (((size + total) // shorter).bit_length() + 2))


def _step_cost(size: int, bits: int) -> int:
    """Of multiplying a count by a number about as long as the size."""
    return bits * (1 + size.bit_length() // 64) + _STEP_COST


def _require(within_limits: bool) -> None:
    if not within_limits:
        raise Oversized
