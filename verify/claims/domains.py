"""Where a claim's variables range: an interval, a finite set, or whatever a Hypothesis strategy draws."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from hypothesis import strategies as st

from verify.claims.intervals import NONNEGATIVE, POSITIVE, Interval
from verify.claims.symbols import ALPHABET, Arrays, Symbolic
from verify.errors import InputError
from verify.exact.functions import number
from verify.exact.numbers import rational, short_text
from verify.exact.terms import Term

if TYPE_CHECKING:
    from verify.claims.unknowns import Unknowns

_LISTED_VALUES = 12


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


Domain: TypeAlias = Interval | Each | Sampled | Symbolic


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


def distributions(
    size: int | None = None, *, positive: bool = False, over: str = ALPHABET, given: str | Sequence[str] = ()
) -> Sampled | Arrays:
    """Probability vectors. Some masses are zero, unless `positive`.

    With a `size`, the claim gets a list of terms. With none, it gets a function on a set of any size: the earlier
    variable that `over` names, or one shared alphabet. With `given` sets it is a channel, called as W(given…, outcome).
    """
    if size is None:
        sets = (given, over) if isinstance(given, str) else (*given, over)
        return Arrays(sets, POSITIVE if positive else NONNEGATIVE, normalized=True)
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
