"""The generators, channels and matrices over which the hedging claims range."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from hypothesis import strategies as st

from verify import POSITIVE, UNIT, Channel, Generator, Statement, Term, each, generator, named, number, sampled

SMOOTH_NAMES = ["kl", "pearson", "hellinger", "reverse-kl", "neyman", "jensen-shannon", "triangular"]
ALPHA_NAMES = ["alpha:1/3", "alpha:3"]
KINKED_NAMES = ["total-variation", "hockey-stick:3/2"]

GENERATORS = each(map(generator, SMOOTH_NAMES + ALPHA_NAMES + KINKED_NAMES))
SMOOTH = each(map(generator, SMOOTH_NAMES + ALPHA_NAMES))
KINKED = each(map(generator, KINKED_NAMES))
WITH_FINITE_F0 = each(it for it in GENERATORS.values if not it.at_zero.infinite)


def weights(size: int, least: int = 0) -> st.SearchStrategy[list[Fraction]]:
    """Probability vectors, now and then with a zero if `least` is 0, or with one mass that dwarfs the rest."""
    counts = st.lists(st.sampled_from([*range(1, 20), 10**12, *[0] * 4 * (least == 0)]), min_size=size, max_size=size)
    return counts.filter(any).map(lambda drawn: [Fraction(count, sum(drawn)) for count in drawn])


def _channels(least: int) -> st.SearchStrategy[Channel]:
    def of_shape(stimuli: int, actions: int) -> st.SearchStrategy[Channel]:
        return st.builds(Channel, weights(stimuli, least), st.tuples(*[weights(actions, least)] * stimuli))

    return st.one_of([of_shape(stimuli, actions) for stimuli in (2, 3) for actions in (2, 3)])


class AnyChannel(Channel):
    """A channel of any size with positive entries, seen through one cell. All that is known of it is Eₛ r = 1."""

    def __init__(self, unknowns: Any) -> None:
        self.stimuli = self.actions = None
        self._over_stimuli, self._over_actions = unknowns.mean_over("s"), unknowns.mean_over("a")
        self.ratios = unknowns.array("r", POSITIVE, over=("s", "a"))
        unknowns.assume_mean("s", self.ratios[0][0], 1)
        self.marginal = unknowns.array("m", POSITIVE, over=("a",))
        self.rows = [[named("W", r * m) for r, m in zip(row, self.marginal, strict=True)] for row in self.ratios]

    def prior_mean(self, values: Sequence[Any]) -> Term:
        return self._over_stimuli(values)

    def marginal_mean(self, values: Sequence[Any]) -> Term:
        return self._over_actions(values)


def _is_positive(channel: Channel) -> bool:
    return all(mass > 0 for masses in (channel.prior, *channel.rows) for mass in masses)


_ANY_SIZE: dict[str, Any] = {"generic": AnyChannel, "generic_description": "any size, with p and W positive"}
CHANNELS = sampled(_channels(0), "2 or 3 stimuli and actions, zero masses included", **_ANY_SIZE)
POSITIVE_CHANNELS = sampled(
    _channels(1), "2 or 3 stimuli and actions, with p and W positive", admits=_is_positive, **_ANY_SIZE
)

_EIGHTHS = [number(Fraction(eighths, 8)) for eighths in sorted(range(-24, 25), key=abs)]


def _rows(entries: list[Term], channel: Channel) -> st.SearchStrategy[Any]:
    return st.tuples(*[st.sampled_from(entries)] * len(channel.marginal))


def _matrices(entries: list[Term], channel: Channel) -> st.SearchStrategy[Any]:
    return st.tuples(*[_rows(entries, channel)] * len(channel.rows))


@cache
def _slopes_of(generator: Generator) -> list[Term]:
    return [entry for entry in _EIGHTHS if entry < generator.slope_at_infinity]


def below_the_edge(generator: Generator, y: Sequence[Sequence[Term]]) -> list[Statement]:
    """Past f′(∞) the penalty f* is infinite, and a bound that holds it is trivial."""
    return [entry < generator.slope_at_infinity for row in y for entry in row]


# These take their shape from the claim's `channel`.
MATRICES = sampled(
    lambda channel: _matrices(_EIGHTHS, channel),
    "entries from −3 to 3",
    generic=lambda unknowns: unknowns.array("c", over=("s", "a")),
    generic_description="any matrix",
)
SLOPES = sampled(
    lambda generator, channel: _matrices(_slopes_of(generator), channel),
    "entries from −3 up to f′(∞)",
    generic=lambda unknowns: unknowns.array("y", over=("s", "a")),
    generic_description="any matrix",
)
SHARES = sampled(
    lambda channel: _matrices([number(0), number(1), number("1/3")], channel),
    "the share of each cell, 0, ⅓ or 1",
    generic=lambda unknowns: unknowns.array("share", UNIT, over=("s", "a")),
    generic_description="any share of each cell",
)
ACTION_VALUES = sampled(
    lambda channel: _rows(_EIGHTHS, channel),
    "entries from −3 to 3",
    generic=lambda unknowns: unknowns.array("mu", over=("a",)),
    generic_description="any number for each action",
)
