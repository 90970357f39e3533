"""Intervals of reals, as the domains of a claim's variables."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass
from fractions import Fraction

from hypothesis import strategies as st

from verify.caching import cached_property
from verify.errors import InputError
from verify.exact.functions import number
from verify.exact.numbers import Extended, extended, short_text
from verify.exact.terms import Statement, Term, refuse_rounded


@dataclass(frozen=True)
class Interval:
    """Real numbers. The claim gets a term: an exact example to test, and a symbol to prove."""

    low: Extended
    high: Extended
    low_open: bool
    high_open: bool

    def describe(self, name: str) -> str:
        low, high = short_text(self.low), short_text(self.high)
        if self.high == math.inf:
            return f"real {name}" if self.low == -math.inf else f"{name} {'>' if self.low_open else '≥'} {low}"
        upper = f"{name} {'<' if self.high_open else '≤'} {high}"
        return upper if self.low == -math.inf else f"{low} {'<' if self.low_open else '≤'} {upper}"

    def admits(self, value: object) -> bool:
        return not number(value).infinite and all(self.constraints(number(value)))

    def constraints(self, x: Term) -> list[Statement]:
        lower = [] if self.low == -math.inf else [x > self.low if self.low_open else x >= self.low]
        upper = [] if self.high == math.inf else [x < self.high if self.high_open else x <= self.high]
        return [*lower, *upper]

    def landmarks(self) -> list[Fraction]:
        """The points at which formulas most often break, and which random draws would rarely combine."""
        candidates = [self.low, self.high, Fraction(0), Fraction(1), Fraction(-1)]
        return [x for x in dict.fromkeys(candidates) if isinstance(x, Fraction) and self.admits(x)]

    def drawn(self, draw: random.Random) -> Fraction:
        if self.low == self.high or (self.landmarks() and draw.random() < 0.15):
            return draw.choice(self.landmarks())
        size = Fraction(draw.randint(1, 12), draw.randint(1, 12)) * Fraction(10) ** draw.choice([0] * 10 + [-2, 1])
        return self._placed(size, negative=draw.random() < 0.5)

    @cached_property
    def strategy(self) -> st.SearchStrategy[Fraction]:
        """Mostly plain fractions; sometimes a landmark, or a point very near an end or very far out."""
        if self.low == self.high:
            return st.just(Fraction(self.low))
        choices = st.sampled_from([None] * 16 + [*self.landmarks()])
        return st.builds(lambda inner, landmark: inner if landmark is None else landmark, self._interior(), choices)

    def _interior(self) -> st.SearchStrategy[Fraction]:
        scales = st.sampled_from([0] * 12 + [1, -1, 2, -2, 3, -3, 6, -6, 12, -12, 30, -30])
        odds = st.builds(lambda p, q, e: Fraction(p, q) * Fraction(10) ** e, *[st.integers(1, 99)] * 2, scales)
        return st.builds(self._placed, odds, negative=st.booleans() if self == REALS else st.just(False))

    def _placed(self, size: Fraction, *, negative: bool) -> Fraction:
        """The point for a positive number: its distance from the one end, or its odds between the two."""
        if self.low == -math.inf and self.high == math.inf:
            return -size if negative else size
        if self.high == math.inf:
            return Fraction(self.low) + size
        if self.low == -math.inf:
            return Fraction(self.high) - size
        return (Fraction(self.low) + Fraction(self.high) * size) / (1 + size)


def interval(low: object = -math.inf, high: object = math.inf, ends: str = "[]") -> Interval:
    """The reals from `low` to `high`. `ends` is "[]", "()", "[)" or "(]"; an infinite end is always open."""
    if ends not in ("[]", "()", "[)", "(]"):
        raise InputError(f"ends must be '[]', '()', '[)' or '(]', not {ends!r}")
    refuse_rounded(low)
    refuse_rounded(high)
    start, stop = extended(low, "low"), extended(high, "high")
    domain = Interval(start, stop, ends[0] == "(" or start == -math.inf, ends[1] == ")" or stop == math.inf)
    if start > stop or (start == stop and (domain.low_open or domain.high_open)):
        raise InputError(f"the interval from {short_text(start)} to {short_text(stop)} is empty")
    return domain


REALS = interval()
POSITIVE = interval(0, ends="()")
NONNEGATIVE = interval(0)
UNIT = interval(0, 1)
OPEN_UNIT = interval(0, 1, "()")
