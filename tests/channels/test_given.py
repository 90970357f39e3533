from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify import Channel, InputError, enclose

HAMMING = [[0, 1], [1, 0]]
NOISY_BIT = Channel([0.5, 0.5], np.array([[0.75, 0.25], [0.25, 0.75]]))


def test_shannon_information_is_in_nats():
    assert enclose(NOISY_BIT.information("kl"), 20).text() == "0.13081203594113695913"


def test_pearson_by_hand():
    result = NOISY_BIT.evaluate(HAMMING, "pearson", beta=2)
    assert [it.exact for it in (result.loss, result.information, result.certificate)] == [0.25, 0.25, 0.375]
    assert [it.exact for it in (*result.marginal, *result.correction)] == [0.5, 0.5, -0.25, -0.25]
    assert [[it.exact for it in row] for row in result.hedge] == [[0.375, -0.625], [-0.625, 0.375]]


def test_any_precision_as_mpmath_numbers():
    result = NOISY_BIT.evaluate(HAMMING, "kl", "1/3", digits=500)
    with mpmath.workdps(600):
        assert 3 * mpmath.log(1.5) in result.hedge[0][0]
        assert abs(result.hedge[0][0].value - 3 * mpmath.log(1.5)) < mpmath.mpf(10) ** -500


def test_zero_masses_and_forbidden_pairs():
    channel = Channel(["1/2", "1/2", 0], [[1, 0, 0], ["1/2", "1/2", 0], [0, 0, 1]])
    result = channel.evaluate([[0, "inf", 5], [1, 3, "inf"], ["inf"] * 3], "kl", 1)
    assert result.loss.exact == 1 and result.correction[2] is None
    assert [row[2] for row in result.hedge] == [None] * 3 and float(result.hedge[0][1]) == -np.inf
    assert float(channel.evaluate([[0] * 3] * 3, "reverse-kl", 1).certificate) == np.inf


ROWS = st.lists(st.integers(0, 9), min_size=3, max_size=3).filter(any).map(lambda w: [Fraction(x, sum(w)) for x in w])


@given(ROWS, st.tuples(ROWS, ROWS, ROWS), st.tuples(ROWS, ROWS, ROWS))
def test_joint_mean_is_the_plain_double_sum(prior, rows, loss):
    expected = sum(prior[s] * rows[s][a] * loss[s][a] for s in range(3) for a in range(3))
    assert Channel(prior, rows).joint_mean(loss).exact == expected


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Channel([1, 1], HAMMING), "the prior sums to 2"),
        (lambda: Channel([1], [[2, -1]]), "entry 2 of row 1 of the channel is negative"),
        (lambda: Channel([1], HAMMING), "2 rows"),
        (lambda: Channel([1, 0], [[1], [1, 0]]), "differ in length"),
        (lambda: NOISY_BIT.evaluate([[0, "x"], [1, 0]], "kl", 1), "row 1, column 2"),
        (lambda: NOISY_BIT.evaluate([[0, 1]], "kl", 1), "2 rows of 2"),
        (lambda: NOISY_BIT.evaluate(HAMMING, "kl", 0), "positive"),
    ],
)
def test_bad_input_is_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
