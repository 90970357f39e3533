"""Working sets and the simplex method, against methods that carry every action."""

from fractions import Fraction

import numpy as np
import pytest

import verify
from verify import Problem, solve, solve_fast
from verify.channels.certify import linear
from verify.channels.frontier import tracing
from verify.channels.program.dual import float_program
from verify.channels.search import working_set
from verify.channels.search.estimates import best_estimate


def gaussian(points, width):
    grid = np.linspace(-width, width, points)
    return Problem(np.exp(-(grid**2) / 2), np.subtract.outer(grid, grid) ** 2)


def sparse(seed, shape, forbidden=0.0):
    rng = np.random.default_rng(seed)
    return Problem(rng.dirichlet(np.ones(shape[0])), np.where(rng.random(shape) < forbidden, np.inf, rng.random(shape)))


@pytest.mark.parametrize(
    ("problem", "beta"),
    [(sparse(0, (300, 200)), 8), (sparse(1, (80, 80), 0.5), 3), (sparse(2, (60, 60)), 1e4), (gaussian(150, 9), 2)],
)
def test_the_kl_gap_holds_when_it_is_recomputed_from_the_marginal(problem, beta):
    found, least = solve_fast(problem, "kl", beta), problem.loss_array.min(axis=1)
    kernel, prior = np.exp(-beta * (problem.loss_array - least[:, None])), problem.prior_array
    likelihoods = kernel @ found.marginal
    assert found.reached and np.log(((prior / likelihoods) @ kernel).max()) / beta < 1e-10
    assert found.free_energy == pytest.approx(prior @ (least - np.log(likelihoods) / beta), abs=1e-12)


@pytest.mark.parametrize("spec", ["pearson", "hellinger", "reverse-kl", "alpha:3", "total-variation"])
@pytest.mark.parametrize("problem", [sparse(0, (30, 300)), sparse(1, (30, 300), 0.02), gaussian(90, 2)])
def test_a_working_set_finds_the_optimum_of_the_whole(spec, problem, monkeypatch):
    monkeypatch.setattr(working_set, "_LEAST_CELLS", 0)
    monkeypatch.setattr(working_set, "_LARGEST_SHARE", 2)
    generator, loss = verify.generator(spec), problem.loss_array
    loss = loss[:, np.isfinite(loss).all(axis=0)] if generator.at_zero.infinite else loss
    program = float_program(problem.prior_array, loss - loss.min(axis=1, keepdims=True), generator, 1.5)
    found, whole = working_set.estimate_on_working_set(program), best_estimate(program, None)
    assert found.gap < 1e-9 and abs(found.upper.value - whole.upper.value) <= found.gap + whole.gap


@pytest.mark.parametrize("seed", range(40))
def test_the_fast_gap_is_never_smaller_than_the_error(seed):
    rng = np.random.default_rng(seed)
    loss = np.round(rng.random((3, 4)), 2) + rng.choice([0, 1e9])
    loss[rng.integers(3, size=4), np.arange(4) % rng.choice([2, 4])] = np.inf
    spec = ["kl", "pearson", "hellinger", "total-variation", "hockey-stick:3/2"][seed % 5]
    problem, beta = Problem(rng.choice([1, 7, 1e8], 3), loss), rng.choice([1e-12, 1e-6, 2e-3, 3, 1e9])
    exact, fast = solve(problem, spec, beta, 20).free_energy, solve_fast(problem, spec, beta)
    assert fast.reached and (fast.free_energy == exact.value or abs(fast.free_energy - exact.value) <= fast.gap)


@pytest.mark.parametrize("spec", ["total-variation", "hockey-stick:3/2", "max(r-2, 0) + max(1/2-r, 0)"])
@pytest.mark.parametrize("seed", range(8))
def test_the_simplex_method_agrees_with_the_central_path(spec, seed, monkeypatch):
    rng = np.random.default_rng(seed)
    loss = np.where(rng.random((4, 4)) < 0.15 * (seed % 2), np.inf, rng.integers(0, 3, (4, 4)))
    arguments = Problem(rng.integers(1, 4, 4), loss), spec, int(rng.integers(1, 3))
    by_path = solve(*arguments)
    monkeypatch.setattr(linear, "_SIMPLEX_CELLS", 0)
    monkeypatch.setattr(linear, "_FAINTEST", 2)
    monkeypatch.setattr(linear, "prove_linear", None)
    found = solve(*arguments)
    assert (found.free_energy, found.loss, found.information) == (
        by_path.free_energy,
        by_path.loss,
        by_path.information,
    )
    assert found.unique in (by_path.unique, None) and verify.recheck(found.certificate())


def test_total_variation_with_stimuli_of_every_rarity():
    problem = gaussian(21, 10)
    exact = solve(problem, "total-variation", Fraction(1, 3))
    assert exact.reached and verify.recheck(exact.certificate()).free_energy.exact == exact.free_energy.exact
    assert float(exact.free_energy) == pytest.approx(
        solve_fast(problem, "total-variation", 1 / 3).free_energy, abs=1e-9
    )


def test_a_frontier_stops_seeking_transitions_and_says_so(monkeypatch):
    monkeypatch.setattr(tracing, "TRANSITION_SECONDS", 0.05)
    traced = verify.frontier(gaussian(32, 4), points=12)
    assert traced.reached and not traced.transitions_complete and len(traced.points) >= 12
    assert "the search stopped" in traced.notes[-1]


@pytest.mark.parametrize("seed", [2, 3, 9])
@pytest.mark.parametrize("spec", ["kl", "pearson", "total-variation", "hockey-stick:3/2"])
def test_forbidden_pairs_at_a_tiny_beta_need_no_certified_solver(spec, seed, monkeypatch):
    monkeypatch.setattr("verify.channels.fast._RESCUED_CELLS", 0)
    problem = sparse(seed, (8, 12), 0.3)
    exact, fast = solve(problem, spec, "1e-12", 20), solve_fast(problem, spec, "1e-12")
    assert fast.reached and abs(fast.free_energy - exact.free_energy.value) <= fast.gap


@pytest.mark.parametrize("spec", ["kl", "neyman", "total-variation"])
@pytest.mark.parametrize("loss", [[[0], [1]], [[0, 0], [1, 1]], [[0, 2], [1, 1]]])
def test_an_action_that_is_always_best_at_a_tiny_beta(spec, loss):
    fast = solve_fast(Problem(None, loss), spec, "1e-12")
    assert fast.reached and fast.free_energy == 0.5 and fast.gap < 1e-13
