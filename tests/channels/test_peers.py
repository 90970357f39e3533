"""Both solvers against each other and against independent ones."""

import math
import warnings
from fractions import Fraction

import cvxpy as cp
import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import verify
from verify import Problem, solve, solve_fast

# Each generator's perspective q·f(x/q), less terms that sum to zero, for one cell.
PERSPECTIVES = {
    "kl": cp.rel_entr,
    "pearson": lambda x, q: cp.quad_over_lin(x - q, q),
    "hellinger": lambda x, q: x + q - 2 * cp.geo_mean(cp.hstack([x, q])),
    "reverse-kl": lambda x, q: cp.rel_entr(q, x),
    "neyman": lambda x, q: cp.quad_over_lin(x - q, x),
    "total-variation": lambda x, q: cp.abs(x - q) / 2,
    "jensen-shannon": lambda x, q: (cp.rel_entr(x, (x + q) / 2) + cp.rel_entr(q, (x + q) / 2)) / 2,
    "triangular": lambda x, q: cp.quad_over_lin(x - q, x + q),
    "hockey-stick:3/2": lambda x, q: cp.pos(x - 1.5 * q),
    "(r-1)*log(r)": lambda x, q: cp.rel_entr(x, q) + cp.rel_entr(q, x),
    "abs(r-1) + (r-1)^2": lambda x, q: cp.abs(x - q) + cp.quad_over_lin(x - q, q),
}
NAMED = [*list(PERSPECTIVES)[:9], "alpha:3", "alpha:-2"]


def by_cvxpy(problem, generator, beta):
    joint, prior = cp.Variable(problem.shape, nonneg=True), problem.prior_array
    marginal = cp.sum(joint, axis=0)
    information = sum(PERSPECTIVES[generator](joint[s, a], prior[s] * marginal[a]) for s, a in np.ndindex(*joint.shape))
    loss = cp.sum(cp.multiply(problem.loss_array, joint))
    model = cp.Problem(cp.Minimize(loss + information / beta), [cp.sum(joint, axis=1) == prior])
    with warnings.catch_warnings(action="ignore"):
        model.solve("CLARABEL")
    # `model.value` re-evaluates the objective, which is infinite if an unused action's entry is rounded to zero.
    return model.solution.opt_val, loss.value


def by_blahut_arimoto(problem, beta, steps):
    """Bounds on F, and the last marginal and channel."""
    prior = [mpmath.mpf(p.numerator) / p.denominator for p in problem.prior]
    kernel = np.array(
        [[mpmath.exp(-beta * mpmath.mpf(x.numerator) / x.denominator) for x in row] for row in problem.loss]
    )
    marginal = np.full(problem.shape[1], mpmath.mpf(1) / problem.shape[1])
    for _ in range(steps):
        marginal = marginal * ((prior / (kernel @ marginal)) @ kernel)
    partition = kernel @ marginal
    upper = -mpmath.fdot(prior, map(mpmath.log, partition)) / beta
    return upper - mpmath.log(max((prior / partition) @ kernel)) / beta, upper, kernel * marginal / partition[:, None]


def ranges_by_highs(problem, corner, beta, directions):
    """The least and the most of each linear function of the channel, over the optima for f = max(r − corner, 0)."""
    (stimuli, actions), prior = problem.shape, problem.prior_array
    eye = np.eye(stimuli * actions)
    overshoot = np.hstack([eye - corner * np.kron(np.tile(prior, (stimuli, 1)), np.eye(actions)), -eye])
    rows = {"A_eq": np.hstack([np.kron(np.eye(stimuli), np.ones(actions)), eye[:stimuli] * 0]), "b_eq": [1] * stimuli}
    objective, zeros = np.append(prior[:, None] * problem.loss_array, np.repeat(prior, actions) / beta), eye[0] * 0
    least = linprog(objective, overshoot, zeros, **rows).fun
    face = np.vstack([overshoot, objective]), np.append(zeros, least + 1e-11)
    return [[sign * linprog(sign * np.append(it, zeros), *face, **rows).fun for sign in (1, -1)] for it in directions]


def random_problem(seed, stimuli, actions):
    rng = np.random.default_rng(seed)
    return Problem(rng.dirichlet(np.ones(stimuli)), rng.random((stimuli, actions)))


@st.composite
def problems(draw, ordinary=False):
    """Small whole losses make ties likely."""
    stimuli, actions = draw(st.integers(2, 4)), draw(st.integers(2, 4))
    cell = draw(st.sampled_from([st.integers(-1, 2), st.integers(-99, 99).map(lambda n: Fraction(n, 50))]))
    cell = cell if ordinary else st.one_of(cell, cell, cell, cell, st.just(math.inf))
    weights = st.lists(st.integers(int(ordinary), 9), min_size=stimuli, max_size=stimuli).filter(any)
    return Problem(draw(weights), [[draw(cell) for _ in range(actions)] for _ in range(stimuli)])


@pytest.mark.parametrize("generator", PERSPECTIVES)
def test_against_cvxpy(generator):
    problem = random_problem(3, 4, 5)
    solution, (value, loss) = solve(problem, generator, 8), by_cvxpy(problem, generator, 8)
    assert solution.reached and len(solution.support) > 1
    assert float(solution.free_energy) == pytest.approx(value, abs=1e-6)
    assert float(solution.loss) == pytest.approx(loss, abs=1e-3)


@settings(max_examples=40)
@given(problems(ordinary=True), st.sampled_from(NAMED[:9]), st.sampled_from([0.5, 1, 2, 4, 9]))
def test_no_enclosure_misses_cvxpy(problem, generator, beta):
    solution, (value, loss) = solve(problem, generator, beta, digits=12), by_cvxpy(problem, generator, beta)
    assert solution.free_energy.reached and float(solution.free_energy) == pytest.approx(value, abs=1e-5)
    assert solution.loss.lower - 5e-3 <= loss <= solution.loss.upper + 5e-3


@settings(max_examples=60)
@given(problems(ordinary=True), st.sampled_from([("total-variation", 1), ("hockey-stick:3/2", 1.5)]), st.integers(1, 4))
def test_uniqueness_and_the_range_of_the_loss_against_highs(problem, polygon, beta):
    solution, direction = solve(problem, polygon[0], beta), np.random.default_rng(0).normal(size=problem.shape)
    loss, other = ranges_by_highs(
        problem, polygon[1], beta, [problem.prior_array[:, None] * problem.loss_array, direction]
    )
    assert [float(solution.loss.lower), float(solution.loss.upper)] == pytest.approx(loss, abs=1e-6)
    assert solution.unique == (other[1] - other[0] < 1e-5)


@pytest.mark.parametrize("generator", [*NAMED, "(r-1)*log(r)"])
def test_within_a_billionth_of_a_transition(generator):
    problem = Problem([4, 1], [[0, 1], [1, 0]])
    transitions = verify.frontier(problem, generator, points=8, transitions=True).transitions
    assert transitions or generator.startswith("hockey-stick")  # which uses both actions at every β
    for transition in transitions:
        betas = [Fraction(transition.beta.text(25)) + Fraction(side, 10**9) for side in (-1, 1)]
        before, after = (solve(problem, generator, beta) for beta in betas)
        assert (before.support, after.support) == ((0,), (0, 1)) and before.reached and after.reached
        for exact in (before, after):
            fast = solve_fast(problem, generator, exact.beta)
            assert fast.reached and fast.free_energy == pytest.approx(float(exact.free_energy), abs=1e-10)


def test_fifty_digits_of_a_channel_against_blahut_arimoto():
    problem = Problem([5, 3, 2], [[0, 1, 2, 3], [1, 0, 1, 3], [2, 1.5, 0, 3]])
    solution = solve(problem, "kl", 4)
    with mpmath.workdps(100):
        lower, upper, channel = by_blahut_arimoto(problem, 4, 200)
        assert upper - lower < 1e-80 and upper in solution.free_energy
        assert all(channel[s, a] in solution.channel[s][a] for s in range(3) for a in range(3))


@settings(max_examples=25)
@given(problems(ordinary=True), st.sampled_from([1, 3, 20]))
def test_no_enclosure_misses_blahut_arimoto(problem, beta):
    free_energy = solve(problem, "kl", beta, digits=20).free_energy
    with mpmath.workdps(60):
        lower, upper, _ = by_blahut_arimoto(problem, beta, 60)
        assert free_energy.reached and lower - 1e-55 <= free_energy.upper and free_energy.lower <= upper + 1e-55


@settings(max_examples=120)
@given(problems(), st.sampled_from(NAMED), st.sampled_from(["1e-12", "1e-6", "1/2", "2", "4", "30", "1e9"]))
def test_the_solvers_and_the_checker_agree(problem, generator, beta):
    exact, fast = solve(problem, generator, beta, digits=20), solve_fast(problem, generator, beta)
    checked, value = verify.recheck(exact.certificate()), float(exact.free_energy)
    assert checked.ok and checked.free_energy.reached and exact.free_energy.reached
    assert checked.free_energy.lower <= exact.free_energy.upper and exact.free_energy.lower <= checked.free_energy.upper
    assert fast.free_energy == pytest.approx(value, rel=1e-9, abs=fast.gap + 1e-12)
    assert fast.reached or abs(value) > 1e4  # forbidden pairs at a tiny β put F beyond float64's reach
    assert exact.reached or exact.unique is not True


@pytest.mark.parametrize("generator", NAMED)
@pytest.mark.parametrize("shape", [(40, 30), (150, 8), (4, 300)])
def test_the_fast_channel_is_the_exact_one(generator, shape):
    problem = random_problem(0, *shape)
    exact, fast = solve(problem, generator, 8, digits=12), solve_fast(problem, generator, 8)
    assert exact.reached and fast.gap <= 1e-10 and fast.support == exact.support
    assert fast.free_energy == pytest.approx(float(exact.free_energy), abs=1e-11)
    assert fast.channel == pytest.approx(np.array(exact.channel, dtype=float), abs=1e-4)
    if exact.generator.smooth:
        assert fast.hedge == pytest.approx(np.array(exact.hedge, dtype=float), abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("generator", ["kl", "pearson", "hellinger", "total-variation", "hockey-stick:2"])
def test_the_fast_gap_is_kept_at_extreme_beta_and_with_rare_stimuli(generator):
    for beta in (1e-12, 1e-8, 1e9):
        assert solve_fast(random_problem(1, 20, 20), generator, beta).gap <= 1e-10
        assert solve_fast(Problem(None, 1 - np.eye(3)), generator, beta).gap <= 1e-10
    grid = np.linspace(-8, 8, 30)
    assert solve_fast(Problem(np.exp(-(grid**2) / 2), np.subtract.outer(grid, grid) ** 2), generator, 2).reached


@pytest.mark.parametrize(
    ("generator", "beta"), [("neyman", 2), ("neyman", 30), ("triangular", 2), ("abs(r-1) - log(r) + r - 1", 0.5)]
)
def test_the_fast_gap_is_kept_when_actions_serve_only_rare_stimuli(generator, beta):
    grid = np.linspace(-8, 8, 37)
    assert solve_fast(Problem(np.exp(-(grid**2) / 2), np.subtract.outer(grid, grid) ** 2), generator, beta).reached


@pytest.mark.parametrize(
    ("generator", "beta", "spread"), [("hockey-stick:3/2", 0.5, 5), ("neyman", 8, 5), ("reverse-kl", 8, 0)]
)
def test_the_fast_gap_is_kept_on_a_fine_grid(generator, beta, spread):
    grid = np.linspace(-spread, spread or 4, 200)
    prior = np.exp(-(grid**2) / 2) if spread else None
    assert solve_fast(Problem(prior, np.subtract.outer(grid, grid) ** 2), generator, beta).reached


@pytest.mark.parametrize("beta", ["1e-12", "1e-9"])
def test_the_fast_gap_is_kept_where_f_is_flat_on_both_sides_of_one(beta):
    # Ratios from 1/2 to 2 are free, so a fair coin is guessed wrong a quarter of the time.
    flat = "max(r-2, 0) + max(1/2-r, 0)"
    assert solve_fast(Problem(None, 1 - np.eye(2)), flat, beta).free_energy == pytest.approx(0.25, abs=1e-10)
    assert solve_fast(random_problem(1, 20, 20), flat, beta).gap <= 1e-10


@pytest.mark.parametrize(
    ("prior", "loss", "beta"),
    [
        ([10**8, 1, 10**4, 9], [["inf", -1, 2], [-1, "inf", 0], [2, 2, -1], [0, 2, 2]], "1e-7"),
        ([10**4, 9, 10**8, 2], [[1, -1, 2, 2], [1, 1, -1, -1], [0, 2, "inf", 1], ["inf", 1, "inf", 0]], "1e-5"),
    ],
)
def test_the_fast_gap_covers_the_rounding_that_a_tiny_beta_magnifies(prior, loss, beta):
    exact, fast = (solver(Problem(prior, loss), "total-variation", beta) for solver in (solve, solve_fast))
    assert abs(fast.free_energy - exact.free_energy.exact) <= fast.gap < 1e-8


@pytest.mark.parametrize(
    ("prior", "loss", "least_mean"),
    [
        ([1, 1, 2], [[0, "inf", 2, 1], [-1, 0, -1, 0], [2, 1, 1, 1]], 3 / 4),
        ([5, 1, 7], [[0, 1, 1, -1], [2, 1, "inf", 0], [0, 2, 2, 1]], 2 / 13),
        ([2, 2, 2], [["inf", 1, 0, 0], [0, -1, 0, 2], [2, 0, 0, 0]], 0),
    ],
)
def test_in_a_tie_at_a_tiny_beta_the_fast_solver_keeps_the_channel_free_of_rounding(prior, loss, least_mean):
    fast = solve_fast(Problem(prior, loss), "total-variation", "1e-6")
    assert fast.reached and fast.information == 0 and fast.free_energy == pytest.approx(least_mean, abs=1e-15)


def test_an_iterate_that_uses_no_action_is_not_taken_for_a_channel():
    problem = Problem([5, 1, 8], [[0, "inf", "inf"], ["inf", 1, 0], [-1, 0, 0]])
    exact, fast = (solver(problem, "total-variation", "1e-12") for solver in (solve, solve_fast))
    assert fast.channel.sum(axis=1) == pytest.approx(1) and not fast.channel[np.isinf(problem.loss_array)].any()
    assert fast.free_energy - fast.gap <= float(exact.free_energy) <= fast.free_energy * (1 + 1e-12)
