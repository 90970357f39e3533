"""Sampled channels and matrices with a generic form, as a user might write them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st
from verify.proofs.hedging.inputs import weights

from verify import POSITIVE, Channel, Term, named, number, sampled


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
POSITIVE_CHANNELS = sampled(
    _channels(1), "2 or 3 stimuli and actions, with p and W positive", admits=_is_positive, **_ANY_SIZE
)

_EIGHTHS = [number(Fraction(eighths, 8)) for eighths in sorted(range(-24, 25), key=abs)]


def _rows(entries: list[Term], channel: Channel) -> st.SearchStrategy[Any]:
    return st.tuples(*[st.sampled_from(entries)] * len(channel.marginal))


def _matrices(entries: list[Term], channel: Channel) -> st.SearchStrategy[Any]:
    return st.tuples(*[_rows(entries, channel)] * len(channel.rows))


# It takes its shape from the claim's `channel`.
MATRICES = sampled(
    lambda channel: _matrices(_EIGHTHS, channel),
    "entries from −3 to 3",
    generic=lambda unknowns: unknowns.array("c", over=("s", "a")),
    generic_description="any matrix",
)
