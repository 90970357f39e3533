"""Proofs over means of any size accept what holds at every size, and nothing that holds only at small ones."""

import pytest
from claims.cellwise import MATRICES, POSITIVE_CHANNELS

from verify import check, claim, generator, number, total
from verify.claims.evenness import treats_cells_alike
from verify.claims.formal import on_symbols
from verify.errors import Undecided
from verify.prover.settling import settle

PEARSON = generator("pearson")


def verdict(function, where=None):
    """The prover's word alone, with none of the claim's own examples to warn it."""
    try:
        formal = on_symbols(claim(channel=POSITIVE_CHANNELS, c=MATRICES, where=where)(function), {})
    except Undecided:
        return "undecided"
    found = settle(formal.statement, effort=5000).verdict if treats_cells_alike(formal) else None
    return "proved" if found and found.proof else "undecided"


def mean(channel, function, c):
    return channel.product_mean(function, c)


@pytest.mark.parametrize(
    "function",
    [
        lambda channel, c: mean(channel, lambda r, x: 3 * r - 1, c) == 2,
        lambda channel, c: mean(channel, lambda r, x: 2 * r * x, c) <= mean(channel, lambda r, x: r * r + x * x, c),
        lambda channel, c: channel.joint_mean(c) == mean(channel, lambda r, x: x * (r - 1) + x, c),
    ],
)
def test_true_at_every_size(function):
    assert verdict(function) == "proved"


@pytest.mark.parametrize(
    "function",
    [
        lambda channel, c: channel.joint_mean(c) == mean(channel, lambda r, x: x, c),
        lambda channel, c: mean(channel, lambda r, x: x * x, c) == mean(channel, lambda r, x: x, c) ** 2,
        lambda channel, c: mean(channel, lambda r, x: 1 / r, c) == 1,
        lambda channel, c: channel.information(PEARSON) <= 2,
        lambda channel, c: channel.marginal_mean(channel.ratios[0]) == channel.ratios[0][0],
        lambda channel, c: mean(channel, lambda r, x: r / x, c) == mean(channel, lambda r, x: r / x, c),
        lambda channel, c: mean(channel, lambda r, x: r + 1, c) != mean(channel, lambda r, x: 2 * r, c),
    ],
)
def test_false_or_undefined_at_some_size(function):
    assert verdict(function) == "undecided"


@pytest.mark.parametrize(
    "function",
    [
        lambda channel, c: number(len(c)) == 1,
        lambda channel, c: channel.joint_mean(channel.cells(lambda r: r * 0 + 1)) + len(channel.rows) // 6 <= 1,
        lambda channel, c: number(sum(1 for _ in c) // 1000) == 0,
        lambda channel, c: [number(place // 50) == 0 for place, _ in enumerate(c)],
        lambda channel, c: [x == x + 1 for row in c[20:] for x in row] + [c[0][0] == c[0][0]],
        lambda channel, c: c[0][0] == c[-1][-1],
        lambda channel, c: total(c[0]) == c[0][0],
        lambda channel, c: [x == row[0] for row in c for x in row],
        lambda channel, c: mean(channel, lambda r, x: r / len(c), c) == 1,
    ],
)
def test_true_of_one_cell_alone(function):
    assert verdict(function) == "undecided"


def test_a_hypothesis_on_one_cell_is_not_one_on_all():
    def verdict_where(hypothesis):
        return verdict(lambda channel, c: [x >= 0 for row in c for x in row], hypothesis)

    assert verdict_where(lambda c: [x >= 1 for row in c for x in row]) == "proved"
    assert verdict_where(lambda c: c[0][0] >= 1) == "undecided"


def test_two_channels_do_not_share_their_prior():
    def same_mean(one, other, c):
        return one.product_mean(lambda r, x: x, c) == other.product_mean(lambda r, x: x, c)

    with pytest.raises(Undecided, match="weights of their own"):
        on_symbols(claim(one=POSITIVE_CHANNELS, other=POSITIVE_CHANNELS, c=MATRICES)(same_mean), {})


def test_hypotheses_that_no_channel_meets_prove_nothing():
    @claim(channel=POSITIVE_CHANNELS, where=lambda channel: [r > 2 for row in channel.ratios for r in row])
    def every_ratio_is_large(channel):
        return [r > 1 for row in channel.ratios for r in row]

    assert check(every_ratio_is_large).verdict == "undecided"
