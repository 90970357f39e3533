"""pandas objects are matched by label. The reference is the same problem, typed in one order as plain lists."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from verify import Channel, InputError, Problem, solve

WEATHER = pd.DataFrame([[0, 4], [2, 0]], index=["rain", "dry"], columns=["umbrella", "none"])
PRIOR = pd.Series({"dry": 0.7, "rain": 0.3})
PLAIN = Problem([0.3, 0.7], [[0, 4], [2, 0]], ["rain", "dry"], ["umbrella", "none"]).to_json()
ROWS = [pd.Series({"umbrella": 0, "none": 4}), pd.Series({"none": 0, "umbrella": 2})]


@pytest.mark.parametrize(
    "arguments",
    [
        (PRIOR, WEATHER),
        ([0.3, 0.7], WEATHER),
        (pd.Series([0.3, 0.7]), WEATHER),
        (PRIOR, WEATHER.iloc[::-1, ::-1], ["rain", "dry"], ["umbrella", "none"]),
        (PRIOR, WEATHER.to_numpy(), ["rain", "dry"], ["umbrella", "none"]),
        (PRIOR, WEATHER.astype({"none": float})),
        (PRIOR, WEATHER.astype("Int64")),
        (PRIOR[::-1], ROWS),
    ],
)
def test_labels_name_and_align(arguments):
    assert Problem(*arguments).to_json() == PLAIN


def test_the_answer_is_that_of_the_binary_closed_form():
    # With both actions in use under KL, the weights x = p/u solve Kᵀx = 1.
    prior = np.array([0.3, 0.7])
    weights = np.linalg.solve(np.exp(-WEATHER.to_numpy()).T, [1, 1])
    assert float(solve(Problem(PRIOR, WEATHER), "kl", 1).free_energy) == pytest.approx(prior @ np.log(weights / prior))


def test_a_sorted_series_follows_a_frame_that_only_counts_its_rows():
    problem = Problem(pd.Series([7, 3]).sort_values(), pd.DataFrame([[0, 1], [2, 3]]))
    assert problem.prior == (Fraction(7, 10), Fraction(3, 10)) and problem.loss == ((0, 1), (2, 3))
    assert Problem(pd.Series([7, 3]), pd.DataFrame([[0], [2]], index=[1, 0])).prior[0] == Fraction(3, 10)


def test_new_names_rename_a_frame_after_the_prior_is_aligned():
    problem = Problem(PRIOR, WEATHER, ["wet", "fine"])
    assert (problem.stimuli, problem.prior[0]) == (("wet", "fine"), Fraction(3, 10))


def test_columns_of_several_types_keep_their_numbers():
    frame = pd.DataFrame({"a": [2**62 + 1], "b": np.float32([0.1]), "c": [0.5]})
    assert Problem(None, frame).loss == ((2**62 + 1, Fraction(1, 10), Fraction(1, 2)),)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((pd.Series({"dry": 7, "Rain": 3}), WEATHER), "has 'Rain' and lacks 'rain'"),
        ((pd.Series({"dry": 7}), WEATHER), "lacks 'rain'"),
        ((pd.Series([1, 2], index=["dry", "dry"]), WEATHER), "named 'dry'"),
        ((PRIOR, WEATHER.reset_index(drop=True)), "has 'dry', 'rain' and lacks '0', '1'"),
        ((PRIOR, [[0], [1]], ["Rain", "Dry"]), "labels of the prior"),
        ((None, WEATHER, None, ["none", "coat"]), "has 'umbrella' and lacks 'coat'"),
        ((None, [ROWS[0], pd.Series({"none": 0, "coat": 2})]), "row 2"),
        ((np.ma.masked_equal([1, 2], 2), WEATHER), "masked"),
        ((None, [np.ma.masked_equal([1, 2], 2)]), "masked"),
    ],
)
def test_what_cannot_be_matched_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Problem(*arguments)


def test_a_channel_aligns_its_prior_and_its_loss():
    channel = Channel(PRIOR, pd.DataFrame([[0.9, 0.1], [0.2, 0.8]], WEATHER.index, WEATHER.columns))
    by_hand, shuffled = Fraction(3 * 1 * 4 + 7 * 2 * 2, 100), WEATHER.iloc[::-1, ::-1]
    assert channel.evaluate(shuffled, "kl", 1).loss.exact == channel.joint_mean(shuffled).exact == by_hand
    assert channel.prior_mean(pd.Series({"dry": 0, "rain": 1})).exact == Fraction(3, 10)
    with pytest.raises(InputError, match="lacks 'none'"):
        channel.evaluate(WEATHER.rename(columns={"none": "coat"}), "kl", 1)


def test_a_channel_without_labels_takes_a_frame_by_its_rows():
    channel = Channel([0.3, 0.7], pd.DataFrame([[0, 1], [1, 0]]))
    assert channel.evaluate(WEATHER, "kl", 1).loss.exact == Fraction(26, 10)
