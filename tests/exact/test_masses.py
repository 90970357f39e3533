"""Floats that sum to 1 within their rounding are a distribution, wherever one is taken."""

import math
from fractions import Fraction

import numpy as np
import pytest

import verify


@pytest.mark.parametrize("thirds", [np.ones(3) / 3, [1 / 3] * 3, np.ones(3, np.float32) / 3, [1 / 3, "1/3", 1 / 3]])
def test_rounded_thirds_are_thirds(thirds):
    assert verify.divergence("pearson", [1, 0, 0], thirds).exact == 2
    channel = verify.Channel(thirds, [thirds] * 3)
    assert [mass.exact for mass in (*channel.prior, *channel.marginal)] == [Fraction(1, 3)] * 6


@pytest.mark.parametrize("size", [2, 7, 300])
def test_normalised_arrays_are_taken(size):
    p, q = np.random.default_rng(size).dirichlet(np.ones(size), 2)
    assert float(verify.divergence("kl", p, q, digits=15)) == pytest.approx(np.sum(p * np.log(p / q)), rel=1e-12)


@pytest.mark.parametrize(
    "masses", [[0.333] * 3, [0.5, 0.5 + 1e-12], ["0.3333333333333333"] * 3, [1.0, -1e-17], [math.nan, 1.0]]
)
def test_more_than_rounding_is_refused(masses):
    with pytest.raises(verify.InputError):
        verify.divergence("kl", masses, masses)
    with pytest.raises(verify.InputError):
        verify.Channel([1], [masses])
