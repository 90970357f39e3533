import math
from fractions import Fraction

import numpy as np
import pytest

from verify import InputError, enclose
from verify.asf import (
    Experiment,
    GreedySearch,
    Resource,
    Satisfactions,
    SearchProblem,
    StopOnSuccess,
    UniformSampling,
    problems,
)

HALF = Fraction(1, 2)


def follow_the_hint(history):
    return None if history.queries else {history.initial: 1}


def test_uniform_sampling():
    run = SearchProblem([0, "1/2", 1.5]).run(UniformSampling(3))
    assert run.averaged == (Fraction(1, 3),) * 3
    assert run.q == run.realised == Fraction(2, 3)


def test_adaptive_stopping_parts_q_from_what_is_realised():
    run = SearchProblem([1, 0]).run(StopOnSuccess(UniformSampling(2), 1))
    assert (run.averaged, run.q, run.realised) == ((HALF, HALF), HALF, Fraction(5, 8))


def test_greedy_search_by_hand():
    # The runs are 0,1,2 and 2,1,2, each with chance 1/3; and 1,0,2 and 1,2,2, each with chance 1/6.
    run = SearchProblem([0, 0, 1], resource=[1, 2, 3]).run(GreedySearch(3))
    assert run.averaged == (Fraction(3, 18), Fraction(6, 18), Fraction(9, 18))
    assert run.q == HALF


def test_a_search_sees_the_resource_and_not_the_satisfaction():
    seen = []

    def search(history):
        seen.append((history.size, history.initial, history.queries, history.evaluations))
        return None if history.queries else [0, 0.5]

    assert SearchProblem([7, 8], Resource([1, 2], initial="hint")).run(search).q == 8
    assert seen == [(2, "hint", (), ()), (2, "hint", (1,), (2,))]


@pytest.mark.parametrize("search", [GreedySearch(3), StopOnSuccess(UniformSampling(3), 2)])
def test_simulation_agrees_with_the_exact_run(search):
    problem = SearchProblem([0, 1, 3, 0, 2])
    exact, estimate = problem.run(search), problem.simulate(search, 1500, seed=1)
    assert abs(estimate.q - exact.q) <= 4 * estimate.q_error + 1e-12 < 0.1
    assert abs(estimate.realised - exact.realised) <= 4 * estimate.realised_error < 0.15
    assert estimate.averaged == pytest.approx(np.array(exact.averaged, dtype=float), abs=0.03)


def test_a_large_simulation_is_seeded():
    problem = SearchProblem(range(20_000))
    first, again, other = (problem.simulate(GreedySearch(10), 20, seed).realised for seed in (3, 3, 4))
    assert first == again != other


@pytest.mark.parametrize("method", ["run", "simulate"])
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "before its first query"),
        (1, "must return 2 weights"),
        ([1], "must return 2 weights"),
        ([0, 0], "not all zero"),
        ({}, "not all zero"),
        (np.array([2, -1]), "negative"),
        (np.array([np.nan, 1]), "weight"),
        ({2: 1}, "outside"),
        ({-1: 1}, "outside"),
        ({0: 1}, "did not stop"),
    ],
)
def test_a_faulty_search_is_named(monkeypatch, method, answer, cause):
    monkeypatch.setattr(problems, "MAX_QUERIES", 50)
    with pytest.raises(InputError, match=cause):
        getattr(SearchProblem([0, 1]), method)(lambda history: answer)


def test_too_many_histories(monkeypatch):
    monkeypatch.setattr(problems, "MAX_EXACT_STEPS", 10_000)
    with pytest.raises(InputError, match="simulate"):
        SearchProblem(range(50)).run(UniformSampling(9))


def test_every_term_for_a_noisy_hint():
    """One target among four; the hint names it with chance 7/10, and each other element with chance 1/10."""
    space = Satisfactions(4, 1)
    joint = [(Fraction(7 if s[x] else 1, 40), s, Resource(initial=x)) for s in space for x in range(4)]
    found = Experiment(space, joint, follow_the_hint).compare(1)
    spread = -0.7 * math.log2(0.7) - 0.3 * math.log2(0.3)
    info = 2 - spread - 0.3 * math.log2(3)
    assert found.success.exact == found.mean.exact == Fraction(7, 10)
    assert (float(found.information), float(found.divergence)) == pytest.approx((info, 0))
    assert float(found.bounds.entropy) == pytest.approx(spread)
    assert float(found.bounds.theorem_5_2) == pytest.approx((info + spread) / math.log2(3))
    assert "7/10" in found.bounds.sharp
    assert "true probability" in found._repr_html_()
    assert found.notes == ()


def test_a_prior_on_part_of_the_vectors():
    rows = [
        ("1/4", [1, 0, 0], [1, 0, 0]),
        ("1/4", [1, 0, 0], [1, 0, 0]),
        (0.5, [0, 1, 0], [0, 1, 0]),
        (0, [0, 0, 1], [5] * 3),
    ]
    experiment = Experiment(Satisfactions(3, 1), rows, UniformSampling())
    assert experiment.law == {0: Fraction(2, 3), 1: Fraction(1, 3)}
    assert float(enclose(experiment.information)) == pytest.approx(math.log(2))
    assert float(enclose(experiment.divergence)) == pytest.approx(math.log(3 / 2))
    assert experiment.budget() == experiment.information + experiment.divergence
    assert experiment.budget("total-variation") == Fraction(2, 3)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("1/2", [1, 0], [0, 0])], "sum to 1"),
        ([(1, [1, 1], [0, 0])], "row 1"),
        ([(1, [HALF, HALF], [0, 0])], "row 1"),
        ([(1, [1, 0], [0])], "1 evaluations"),
        ([(1, [1, 0])], "each row"),
    ],
)
def test_a_bad_joint_law(rows, cause):
    with pytest.raises(InputError, match=cause):
        Experiment(Satisfactions(2, 1), rows, UniformSampling())
