"""Where a claim's variables range: an interval, a finite set, or whatever a Hypothesis strategy draws."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from hypothesis import strategies as st

from verify.errors import InputError
from verify.exact.functions import number
from verify.exact.numbers import Extended, extended, rational, short_text
from verify.exact.terms import Statement, Term, refuse_rounded

if TYPE_CHECKING:
    from verify.claims.unknowns import Unknowns

_LISTED_VALUES = 12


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
        if self.low == -math.inf and self.high == math.inf:
            return st.builds(lambda size, negative: -size if negative else size, odds, st.booleans())
        if self.high == math.inf:
            return odds.map(lambda size: Fraction(self.low) + size)
        if self.low == -math.inf:
            return odds.map(lambda size: Fraction(self.high) - size)
        return odds.map(lambda size: (Fraction(self.low) + Fraction(self.high) * size) / (1 + size))


@dataclass(frozen=True, eq=False)
class Each:
    """A finite set. The claim is checked for every value, which it gets as it is."""

    values: tuple[Any, ...]
    description: str | None

    def describe(self, name: str) -> str:
        if self.description:
            return f"{name}: {self.description}"
        shown = [value_text(value) for value in self.values]
        if len(shown) > _LISTED_VALUES:
            return f"{name} in {{{', '.join(shown[:3])}, …, {shown[-1]}}} ({len(shown)} values)"
        return f"{name} in {{{', '.join(shown)}}}"

    def admits(self, value: object) -> bool:
        return value_text(value) in map(value_text, self.values)


@dataclass(frozen=True, eq=False)
class Sampled:
    """Whatever a strategy draws. The claim gets the value as it is."""

    strategy: st.SearchStrategy[Any] | Callable[..., st.SearchStrategy[Any]]
    description: str
    generic: Callable[[Unknowns], Any] | None
    generic_description: str
    admits: Callable[[Any], bool] | None

    def describe(self, name: str) -> str:
        return f"{name}: {self.description}"


Domain: TypeAlias = Interval | Each | Sampled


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


def each(values: Iterable[Any], description: str | None = None) -> Each:
    """Every one of the values. The scope lists them, unless `description` says what they are."""
    listed = tuple(values)
    if not listed:
        raise InputError("each() needs at least one value")
    return Each(listed, description)


def sampled(
    strategy: st.SearchStrategy[Any] | Callable[..., st.SearchStrategy[Any]],
    description: str,
    *,
    generic: Callable[[Unknowns], Any] | None = None,
    generic_description: str = "",
    admits: Callable[[Any], bool] | None = None,
) -> Sampled:
    """Values drawn by Hypothesis. They should be exact, and print as what they are, since a witness is printed.

    `strategy` may be a function of the claim's earlier variables, by name. `generic(unknowns)` builds a value out of
    symbols, for a proof whose scope is `generic_description`. `admits` checks that a pinned witness belongs; without
    it, the witness must be a value that the strategy is seen to draw.
    """
    if generic and not generic_description:
        raise InputError("a generic value needs a generic_description: it is the scope of the proof")
    return Sampled(strategy, description, generic, generic_description, admits)


def distributions(size: int, *, positive: bool = False) -> Sampled:
    """Probability vectors of this length, as lists of terms. Some masses are zero, unless `positive`."""
    weights = st.lists(st.integers(int(positive), 40), min_size=size, max_size=size).filter(any)

    def generic(unknowns: Unknowns) -> list[Term]:
        masses = [unknowns.real("w", POSITIVE if positive else NONNEGATIVE) for _ in range(size)]
        whole = sum(masses[1:], masses[0])
        unknowns.assume(whole > 0)
        return [mass / whole for mass in masses]

    def admits(masses: list[Any]) -> bool:
        exact = [rational(mass.exact if isinstance(mass, Term) else mass) for mass in masses]
        return len(exact) == size and sum(exact) == 1 and (min(exact) > 0 if positive else min(exact) >= 0)

    description = f"distributions on {size} points{', all of positive mass' * positive}"
    strategy = weights.map(lambda drawn: [number(Fraction(weight, sum(drawn))) for weight in drawn])
    return Sampled(strategy, description, generic, description, admits)


def value_text(value: object) -> str:
    """A variable's value, exactly, as a witness prints it."""
    if isinstance(value, Term) and value.exact is not None:
        value = value.exact
    if isinstance(value, (Fraction, int)) and not isinstance(value, bool):
        return short_text(value)
    if isinstance(value, (list, tuple)):
        return f"({', '.join(map(value_text, value))})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{value_text(key)}: {value_text(item)}" for key, item in value.items()) + "}"
    return getattr(value, "__name__", None) or str(value)


REALS = interval()
POSITIVE = interval(0, ends="()")
NONNEGATIVE = interval(0)
UNIT = interval(0, 1)
OPEN_UNIT = interval(0, 1, "()")
