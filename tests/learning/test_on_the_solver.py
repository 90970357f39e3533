"""The black-box methods, with an exact optimiser as the black box."""

import numpy as np
import pytest
from scipy.special import softmax

from verify import InputError, Problem, solve_fast
from verify.learning import local_hedge, recover

ERASURE = Problem([2, 3], [[1, 0, 0.3], [0, 1, 0.3]])
COIN = Problem([4, 1], [[0, 1], [1, 0]])
SMOOTH = ["kl", "pearson", "hellinger", "reverse-kl", "neyman", "jensen-shannon", "triangular"]


@pytest.mark.parametrize(
    ("problem", "generator", "first_beta"),
    [(COIN, "kl", 1.4), (COIN, "pearson", 4), (ERASURE, "kl", 1.6)],
    ids=["just past a transition", "beyond KL", "across a jump"],
)
def test_recover_finds_the_certificate_and_beta_of_an_optimiser(problem, generator, first_beta):
    betas, guess = first_beta * 1.1 ** np.arange(4), problem.prior_array @ problem.loss_array.mean(axis=1)
    scales = np.linspace(0, 1, 65)
    recovery = recover(
        (b, t, solve_fast(problem, generator, b * t).loss if t else guess) for b in betas for t in scales
    )
    assert recovery.admissible
    for beta, setting in zip(betas, recovery.settings, strict=True):
        optimum = solve_fast(problem, generator, beta)
        assert setting.certificate_lower <= optimum.free_energy <= setting.certificate_upper
        assert setting.beta == pytest.approx(beta / first_beta, rel=0.02)
        assert setting.information == pytest.approx(optimum.information / first_beta, rel=0.03)


def optimiser(generator, beta, problem=ERASURE):
    return lambda loss: solve_fast(Problem(problem.prior, loss), generator, beta).channel


@pytest.mark.parametrize("generator", SMOOTH)
def test_the_local_hedge_names_the_generator_and_is_the_true_hedge_up_to_constants(generator):
    found, optimum = local_hedge(optimiser(generator, 3), ERASURE), solve_fast(ERASURE, generator, 3)
    assert found.generator == generator
    assert found.ranking[0].beta == pytest.approx(3)
    assert found.gap == pytest.approx(optimum.information / 3, abs=0.004)
    assert ERASURE.prior_array @ np.nansum(found.channel * found.hedge, axis=1) == pytest.approx(found.gap)
    difference = found.hedge - optimum.hedge
    assert np.nanmax(difference, axis=1) == pytest.approx(np.nanmin(difference, axis=1), abs=1e-7)


@pytest.mark.parametrize(
    "box",
    [lambda loss: softmax(-3 * loss, axis=1), lambda loss: softmax(3 * loss, axis=1), optimiser("alpha:3", 1)],
    ids=["a fixed reference for the marginal", "seeks loss", "not a candidate"],
)
def test_it_says_when_no_generator_fits(box):
    found = local_hedge(box, ERASURE)
    assert found.generator is None
    assert found.verdict.startswith("No candidate fits")


def test_it_names_none_of_two_generators_that_behave_alike():
    found = local_hedge(optimiser("pearson", 3), ERASURE, ["pearson", "alpha:2", "kl"])
    assert found.generator is None
    assert "cannot be told apart" in found._repr_html_()


def test_a_box_that_hardly_ever_mixes_is_not_taken_for_another_generator():
    assert local_hedge(optimiser("alpha:3", 3), ERASURE, ["pearson"]).generator is None


def test_a_box_that_does_not_respond_has_no_generator():
    found = local_hedge(lambda _: [[1, 0], [1, 0]], COIN)
    assert (found.generator, found.gap, found.ranking) == (None, 0, [])


@pytest.mark.parametrize(
    ("box", "candidates", "message"),
    [
        (lambda loss: loss, None, "sum to 1"),
        (lambda _: [1, 0], None, "shape"),
        (lambda _: object(), None, "as an array"),
        (lambda _: np.eye(2), ["total-variation"], "kink"),
    ],
)
def test_bad_boxes_and_candidates_are_refused(box, candidates, message):
    with pytest.raises(InputError, match=message):
        local_hedge(box, COIN, candidates)
