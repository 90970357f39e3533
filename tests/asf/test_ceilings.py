"""Ceilings, impossible inputs, and numbers typed as formulas."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from verify.asf import Satisfactions, bound, entropy_fast


def ask(cli, options):
    return cli("asf", "bound", *options.split(), "--json").json


def test_a_uniform_prior_seldom_has_a_target_to_find(cli):
    n = 240_000
    found = ask(cli, f"--size {n} --total 1 --step 1/3 --cap 2/3 --threshold 2/3 --info 0.97 --success 0.01")
    assert Fraction(found["ceiling"]["exact"]) == Fraction(n * (n - 1), n * (n - 1) + math.comb(n, 3))
    assert found["ceiling_mean"] is None
    assert "ceiling is lower" in found["notes"][0] and "No search reaches that success" in found["notes"][1]


@pytest.mark.parametrize("levels", [(0, 1, 2, 3), (0, 1, 4, 5), (1, 2, 4)])
@pytest.mark.parametrize(("size", "total"), [(3, 6), (4, 5), (4, 10)])
def test_the_ceilings_are_what_a_search_that_sees_everything_gets(levels, size, total):
    best = [max(vector) for vector in itertools.product(levels, repeat=size) if sum(vector) == total]
    for threshold in range(7):
        found = bound(Satisfactions(size, total, levels=levels), threshold, info="inf")
        assert (found.ceiling or found.sharp).exact == Fraction(sum(it >= threshold for it in best), len(best))
        assert (found.ceiling_mean or found.sharp_mean).exact == Fraction(sum(best), len(best))


def test_a_prior_that_favours_targets_reaches_the_ceiling():
    # Of the 10 vectors of three numbers that sum to 3, three hold a 3. This prior gives them 3/5.
    divergence = "3/5*log(2) + 2/5*log(4/7)"
    found = bound(Satisfactions(3, 3), 3, info=5, divergence=divergence, unit="nats")
    assert "3/5" in found.ceiling


def test_past_many_levels_the_mean_keeps_a_valid_ceiling():
    best = [max(a, b, 90 - a - b) for a in range(91) for b in range(91 - a)]
    assert np.mean(best) <= float(bound(Satisfactions(3, 90), info="inf").ceiling_mean) < 90


@pytest.mark.parametrize(
    ("amounts", "impossible"),
    [
        ("--info 3", False),
        ("--info 3.001", True),
        ("--info 2 --divergence 1.5", True),
        ("--info log(8) --unit nats", False),
        # With no information, H(S(X)|X) is the binary entropy of 1/8, which is 0.5436 bits.
        ("--info 0 --entropy 0.543", True),
        ("--info 0 --entropy 0.544", False),
        ("--info 3 --entropy 0", False),
    ],
)
def test_inputs_that_cannot_occur_are_called_so(cli, amounts, impossible):
    assert ("cannot occur" in " ".join(ask(cli, f"--size 8 --total 1 {amounts}")["notes"])) == impossible


def test_numbers_may_be_formulas(cli):
    assert cli("asf", "count", "--size", "2^64", "--total", "2-1", "--cap", "2^2", "--json").json["count"] == str(2**64)
    found = ask(cli, "--size 2^10 --total 1 --step 2^-1 --threshold 1-1/2 --info log(4) --success 2^-3")
    assert float(found["budget"]["value"]) == pytest.approx(math.log(4))
    assert "natural logarithm" in found["notes"][-1]
    for size, cause in [("sqrt(2)", "rational"), ("n", "not a number"), ("9^9^9", "limit"), ("2^", "size: cannot")]:
        assert cause in cli("asf", "count", "--size", size, "--total", 1).err


def test_levels_may_have_gaps(cli):
    # The vectors are the 12 orders of (0, 4, 4, 5) and the 4 of (1, 4, 4, 4).
    found = ask(cli, "--size 4 --total 13 --levels 0,1,4,5 --threshold 5 --info 0")
    assert (found["sharp"]["exact"], found["theorem_5_2"]) == ("3/16", None)
    assert cli("asf", "count", "--size", 4, "--total", 13, "--levels", "5, 4,1,0", "--json").json["count"] == "16"
    assert "either" in cli("asf", "count", "--size", 4, "--total", 13, "--levels", "0,1", "--cap", 1).err


def test_an_estimate_keeps_a_mask():
    assert entropy_fast(np.ma.masked_less([8, -1], 0), 1).tolist() == [pytest.approx(3), None]
