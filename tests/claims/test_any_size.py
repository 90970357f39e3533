"""Proofs over means of any size accept what holds at every size, and nothing that holds only at small ones."""

import pytest
from verify.proofs.hedging.inputs import MATRICES, POSITIVE_CHANNELS

from verify import claim, generator
from verify.claims.proving import on_symbols

PEARSON = generator("pearson")


def verdict(function):
    """The prover's word alone, with no example to warn it."""
    return on_symbols(claim(channel=POSITIVE_CHANNELS, c=MATRICES)(function), {}).decide(None).verdict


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
