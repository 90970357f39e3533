from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb, prod

import mpmath
import pytest

from verify import InputError
from verify.learning import LearningProblem

GUESS = [[0, 1], [1, 0]]


def test_samples_are_the_ordered_draws_grouped_by_their_counts():
    masses, loss = [Fraction(1, 6), 0, Fraction(1, 3), Fraction(1, 2)], [[0, 5], [9, 9], [1, 3], [4, 0]]
    learning, law = LearningProblem([1, 0, 2, 3], loss, 3), Counter()
    for draws in product([0, 2, 3], repeat=3):
        counts = tuple(map(draws.count, range(4)))
        law[counts] += prod(masses[outcome] for outcome in draws)
        seen = [Fraction(sum(loss[outcome][a] for outcome in draws), 3) for a in (0, 1)]
        assert learning.distortion[learning.samples.index(counts)] == (
            Fraction(7, 3) - seen[0],
            Fraction(11, 6) - seen[1],
        )
    assert dict(zip(learning.samples, learning.problem.prior, strict=True)) == law


def test_one_toss_of_a_fair_coin():
    solution = LearningProblem([1, 1], GUESS, 1).solve("pearson", 1)
    assert solution.reached
    assert "3/8" in solution.loss and "1/16" in solution.information and "7/16" in solution.certificate
    assert "1/2" in solution.population_loss and "1/8" in solution.mean_distortion and "-1/16" in solution.margin
    assert all("1/16" in deficit for deficit in solution.deficits)


def test_fifty_tosses_to_fifty_digits_against_the_closed_form_for_kl():
    """By symmetry the marginal is even, so λ(s) = −ln(mean of exp(−βnℓ̂))/(βn)."""
    solution = LearningProblem([1, 1], GUESS, 50).solve("kl", 2)
    assert solution.reached
    with mpmath.workdps(120):
        levels = [-mpmath.log((mpmath.exp(-2 * k) + mpmath.exp(-2 * (50 - k))) / 2) / 100 for k in range(51)]
        assert all(0.5 - level in deficit for level, deficit in zip(levels, solution.deficits, strict=True))
        assert sum(comb(50, k) * level for k, level in enumerate(levels)) / 2**50 - 0.5 in solution.margin


def test_a_learner_that_ignores_its_sample_has_no_margin():
    solution = LearningProblem([4, 1], GUESS, 2).solve("kl", "1/10")
    assert solution.reached
    assert 0 in solution.margin and 0 in solution.information


def test_a_tiny_margin_keeps_its_digits():
    """For Pearson, one fair toss has the margin −β/16."""
    margin = LearningProblem([1, 1], [["1e30", 10**30 + 1], [10**30 + 1, "1e30"]], 1).solve("pearson", "1e-6").margin
    assert "-625e-10" in margin
    assert margin.upper - margin.lower < 1e-57


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 1], GUESS, 0), "sample size"),
        (([1, 1], GUESS, 2.5), "sample size"),
        (([1] * 20, [[0, 1]] * 20, 1000), "past the limit"),
        (([1, 1], [[0, "inf"], [1, 0]], 2), "finite"),
        (([1, 1], GUESS, 2, [1, 1, 1]), "3 weights"),
    ],
)
def test_bad_problems_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        LearningProblem(*arguments)
