"""τ_k: the satisfaction vectors of one length and one total, on a set of levels."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from flint import arb, ctx
from gmpy2 import mpq

from verify.asf.counts import Oversized, count_at_most, count_each, count_vectors
from verify.asf.units import exact_number, exact_or_infinite, log_in, nats_per
from verify.caching import cached_property
from verify.errors import InputError, Undefined
from verify.exact.functions import computed, log, named, number
from verify.exact.numbers import rational, short_text
from verify.exact.quantity import Quantity, enclose
from verify.exact.terms import Term
from verify.limits import DEFAULT_DIGITS

MAX_LAW_LEVELS = 200_000
# The levels, times the working precision.
MAX_LAW_BITS = 80_000_000
MAX_LISTED_ENTRIES = 10_000_000

# Python's own gcd is quadratic, so a longer ratio is carried as an enclosure.
_MAX_RATIO_BITS = 1 << 14


class Satisfactions:
    """The vectors of `size` satisfactions that sum to `total`.

    The levels are the multiples of `step` from 0 up to `cap`, or else any set of `levels`. The attributes `step`, `cap`
    and `total` are satisfactions; the paper's c, cₘ and k.
    """

    def __init__(
        self, size: object, total: object, step: object = 1, cap: object = None, levels: Iterable[object] | None = None
    ) -> None:
        length, self.total = exact_number(size, "size"), exact_number(total, "total")
        if length < 1 or length.denominator != 1:
            raise InputError("size must be a whole number, at least 1")
        if self.total < 0:
            raise InputError("total must not be negative")
        self.size = int(length)
        if levels is None:
            self.step, self._levels = _even_levels(self.total, step, cap)
        elif cap is not None or exact_number(step, "step") != 1:
            raise InputError("give either levels, or a step and a cap")
        else:
            self.step, self._levels = _listed_levels(self.total, levels)
        self.cap = self._levels[-1] * self.step
        self._total = int(self.total / self.step)
        self._others: dict[int, int] = {}
        self._tails: dict[int, Term] = {}
        self._best_tails: dict[int, Term] = {}

    @property
    def regular(self) -> bool:
        """Whether the levels are exactly 0, c, …, Mc, as the repaired Theorems 5.2 and 5.3 need."""
        return isinstance(self._levels, range)

    @cached_property
    def count(self) -> int:
        """|τ_k|, exactly."""
        return count_vectors(self.size, self._total, self._levels)

    def entropy(self, unit: str = "bits", digits: int = DEFAULT_DIGITS) -> Quantity | None:
        """log |τ_k|, the entropy of the uniform law on τ_k; None if τ_k is empty."""
        nats_per(unit)
        return enclose(log_in(unit, self.count), digits) if self.count else None

    def completions(self, value: object) -> int:
        """N(n−1, K−v): the ways to fill the other elements when one holds `value`."""
        steps = rational(value, "satisfaction") / self.step
        if steps.denominator != 1:
            return 0
        if int(steps) not in self._others:
            self._others[int(steps)] = count_vectors(self.size - 1, self._total - int(steps), self._levels)
        return self._others[int(steps)]

    def denominator(self, threshold: object) -> Term:
        """Δ(u) = log N(n−1, K) − log N(n−1, K−U), in nats. It may be negative, infinite or undefined."""
        whole, reduced = self.completions(0), self.completions(threshold)
        if not whole and not reduced:
            raise Undefined("Δ is undefined: both of its counts are zero")
        value = log(_ratio(whole, reduced)) if whole and reduced else number(math.inf if whole else -math.inf)
        return named("Δ", value, rational(threshold))

    def law(self) -> dict[Fraction, Fraction]:
        """π: the law of one element's satisfaction when the vector is uniform on τ_k, on the levels that occur."""
        return {steps * self.step: Fraction(ways, self.count) for steps, ways in self._ways.items()}

    def tail(self, threshold: object) -> Term:
        """π(V ≥ u): the chance that a blind query reaches the threshold."""
        first = math.ceil(exact_number(threshold, "threshold") / self.step)
        if first not in self._tails:
            self._tails[first] = _ratio(self._ways_from(first), self.count)
        return named("π(V ≥ u)", self._tails[first], latex=r"\pi(V \ge u)")

    def best_tail(self, threshold: Fraction) -> Term:
        """The chance that some element of a uniform vector reaches the threshold; past long counts, a union bound."""
        first = math.ceil(threshold / self.step)
        if not self._least_best < first <= self._span[1]:
            return number(int(first <= self._least_best))
        if first not in self._best_tails:
            reaching = min(self.count, self.size * self._ways_from(first))
            # Two elements cannot both hold more than half, so the union bound is then exact.
            if 2 * first <= self._total and self.count.bit_length() <= _MAX_RATIO_BITS:
                lower = range(first) if self.regular else tuple(steps for steps in self._levels if steps < first)
                with suppress(Oversized):
                    reaching = self.count - (count_vectors(self.size, self._total, lower) if lower else 0)
            self._best_tails[first] = _ratio(reaching, self.count)
        return self._best_tails[first]

    def best_levels(self, most: int) -> list[Fraction]:
        """The lowest levels that a vector's best element might have, and at most so many."""
        if self.regular:
            levels: Sequence[int] = range(self._least_best, self._span[1] + 1)
        else:
            levels = [steps for steps in self._ways if steps >= self._least_best]
        return [steps * self.step for steps in levels[:most]]

    @property
    def _least_best(self) -> int:
        return -(-self._total // self.size)

    @property
    def highest(self) -> Fraction:
        """The largest satisfaction that occurs in τ_k."""
        return self._span[1] * self.step

    @property
    def level_count(self) -> int:
        """How many levels occur in τ_k."""
        return self._span[1] - self._span[0] + 1 if self.regular else len(self._ways)

    def law_balls(self) -> dict[int, arb]:
        """π at the working precision, by the number of steps."""
        if self.level_count * ctx.prec > MAX_LAW_BITS:
            raise Oversized
        if not (self.regular and self.cap >= self.total and self.size > 1):
            count = arb(self.count)
            return {steps: arb(ways) / count for steps, ways in self._ways.items()}
        # Without a cap, successive masses have a simple ratio, and the long counts are not needed.
        masses = [arb(self.size - 1) / (self.size - 1 + self._total)]
        for rest in range(self._total, 0, -1):
            masses.append(masses[-1] * rest / (self.size - 2 + rest))
        return dict(enumerate(masses))

    def require_vectors(self) -> None:
        if not self.count:
            raise InputError(f"there is no such search problem: no vector has {self}")

    def __iter__(self) -> Iterator[tuple[Fraction, ...]]:
        if self.count * self.size > MAX_LISTED_ENTRIES:
            raise InputError(f"τ_k is too large to list: the limit is {MAX_LISTED_ENTRIES:,} entries")
        stack: list[tuple[tuple[Fraction, ...], int]] = [((), self._total)] if self.count else []
        while stack:
            start, rest = stack.pop()
            left = self.size - len(start)
            if rest == 0 and (left == 0 or self._levels[0] == 0):
                yield start + (Fraction(0),) * left
                continue
            for steps in reversed(self._candidates(left, rest)):
                if self.regular or count_vectors(left - 1, rest - steps, self._levels):
                    stack.append(((*start, steps * self.step), rest - steps))

    def __contains__(self, vector: Iterable[object]) -> bool:
        steps = [rational(value, "satisfaction") / self.step for value in vector]
        on_levels = all(value.denominator == 1 and int(value) in self._levels for value in steps)
        return on_levels and len(steps) == self.size and sum(steps) == self._total

    def __str__(self) -> str:
        shown = [short_text(steps * self.step) for steps in self._levels[: 5 if self.regular else 12]]
        if self._levels[len(shown) :]:
            shown[2:] = ["…", short_text(self.cap)]
        return f"size {short_text(self.size)}, total {short_text(self.total)}, levels {{{', '.join(shown)}}}"

    def __repr__(self) -> str:
        return f"Satisfactions({self})"

    def _candidates(self, size: int, total: int) -> Sequence[int]:
        """The levels that the first of `size` elements might hold. If the levels are regular, each of them can."""
        least = total - (size - 1) * self._levels[-1]
        if self.regular:
            return range(max(0, least), min(total, self._levels[-1]) + 1)
        return [steps for steps in self._levels if least <= steps <= total]

    def _ways_from(self, first: int) -> int:
        """The vectors whose first element has at least so many steps."""
        lowest, highest = self._span
        if not lowest < first <= highest:
            return self.count if first <= lowest else 0
        if not self.regular:
            return sum(ways for steps, ways in self._ways.items() if steps >= first)
        # The other elements hold from K − highest to K − first. Mirrored, that is the shorter sum past the middle.
        others, cap = self.size - 1, self._levels[-1]
        least, most = self._total - highest, self._total - first
        if least + most > others * cap:
            least, most = others * cap - most, others * cap - least
        return count_at_most(others, most, cap) - count_at_most(others, least - 1, cap)

    @cached_property
    def _ways(self) -> dict[int, int]:
        self.require_vectors()
        if self.regular and self.level_count > MAX_LAW_LEVELS:
            raise Oversized
        levels = self._candidates(self.size, self._total)
        counts = count_each(self.size - 1, [self._total - steps for steps in levels], self._levels)
        return {steps: ways for steps, ways in zip(levels, counts, strict=True) if ways}

    @cached_property
    def _span(self) -> tuple[int, int]:
        self.require_vectors()
        levels = self._candidates(self.size, self._total) if self.regular else list(self._ways)
        return levels[0], levels[-1]


def _ratio(top: int, bottom: int) -> Term:
    """A ratio of counts: exact if it is short in lowest terms, and otherwise an enclosure at any precision."""
    reduced = mpq(top, bottom)
    top, bottom = int(reduced.numerator), int(reduced.denominator)
    if max(top, bottom).bit_length() <= _MAX_RATIO_BITS:
        return number(Fraction(top, bottom))
    return computed(lambda: arb(top) / arb(bottom))


def _even_levels(total: Fraction, step: object, cap: object) -> tuple[Fraction, Sequence[int]]:
    spacing = exact_number(step, "step")
    if spacing <= 0:
        raise InputError("step must be positive")
    if total % spacing:
        raise InputError(f"the total {short_text(total)} is not a multiple of the step {short_text(spacing)}")
    top = math.inf if cap is None else exact_or_infinite(cap, "cap")
    if top < 0:
        raise InputError("cap must not be negative")
    return spacing, range(int((total if top == math.inf else top) // spacing) + 1)


def _listed_levels(total: Fraction, levels: Iterable[object]) -> tuple[Fraction, Sequence[int]]:
    values = sorted({exact_number(level, "level") for level in levels})
    if not values or values[0] < 0:
        raise InputError("levels must be one or more numbers, none of them negative")
    scale = math.lcm(*(value.denominator for value in [*values, total]))
    spacing = Fraction(math.gcd(*(int(value * scale) for value in [*values, total])) or scale, scale)
    steps = tuple(int(value / spacing) for value in values)
    return spacing, range(len(steps)) if steps[-1] == len(steps) - 1 else steps
