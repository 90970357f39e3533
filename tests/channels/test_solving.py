"""The certified solver against published values, closed forms and exact reasoning."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import verify
from verify import InputError, Problem, solve
from verify.channels.search import barrier

COIN = Problem(["4/5", "1/5"], [[0, 1], [1, 0]])
ERASURE = Problem(["2/5", "3/5"], [[1, 0, 0.3], [0, 1, 0.3]])
FAIR = Problem(None, [[0, 1], [1, 0]])


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(120):
        yield


def rounds_to(quantity, printed):
    return abs(quantity.value / mpmath.mpf(printed) - 1) < 1e-19


def entropy(p):
    return -p * mpmath.log(p) - (1 - p) * mpmath.log1p(-p)


@pytest.mark.parametrize(
    ("generator", "value"),
    [
        ("kl", "0.27304182798314196978"),
        ("pearson", Fraction(359, 1200)),
        ("hellinger", "0.19356774169262984297"),
        ("reverse-kl", "0.28997647688089061968"),
        ("neyman", Fraction(3, 10)),
        ("total-variation", Fraction(6, 25)),
        ("jensen-shannon", "0.10254682926456583404"),
        ("triangular", "0.27628425861822494481"),
        ("hockey-stick:3/2", Fraction(11, 100)),
        ("alpha:3", "0.25854229336719217669"),
    ],
)
def test_the_erasure_problem(generator, value):
    solution = solve(ERASURE, generator, 2)
    assert solution.reached and solution.unique
    assert value in solution.free_energy if isinstance(value, Fraction) else rounds_to(solution.free_energy, value)
    if solution.generator.piecewise_linear:
        assert solution.free_energy.exact == value == solution.loss.exact + solution.information.exact / 2


def test_the_coin_at_tiny_and_huge_beta_and_past_its_transition():
    tiny, huge, past = (solve(COIN, "kl", beta) for beta in ("1e-12", 10**9, "7/5"))
    assert (tiny.free_energy.exact, tiny.information.exact, tiny.support) == (Fraction(1, 5), 0, (0,))
    assert rounds_to(huge.free_energy, "5.0040242353818787953e-10")
    assert rounds_to(past.free_energy, "0.19998929544266925209")
    assert rounds_to(past.information, "0.0030424576017514003444")


@pytest.mark.parametrize(
    ("beta", "digits"), [("1.3862943611198906188345", 50), ("1.386294362", 50), ("3", 100), ("1e9", 50), ("3", 3)]
)
def test_every_number_against_the_binary_rate_distortion_function(beta, digits):
    solution, rate, p = solve(COIN, "kl", beta, digits), mpmath.mpf(beta), mpmath.mpf(1) / 5
    distortion = 1 / (1 + mpmath.exp(rate))
    mass = (p - distortion) / (1 - 2 * distortion)
    error = mass * distortion / (1 - p)
    assert solution.reached and solution.unique
    for quantity, value in [
        (solution.loss, distortion),
        (solution.information, entropy(p) - entropy(distortion)),
        (solution.marginal[1], mass),
        (solution.channel[0][1], error),
        (solution.hedge[0][1], mpmath.log(error / mass) / rate),
        (solution.multipliers[0], 1 + mpmath.log(error / mass) / rate),
    ]:
        assert value in quantity and quantity.reached and not quantity.lower <= 0 <= quantity.upper


def test_tiny_information_keeps_its_relative_digits():
    information = solve(FAIR, "pearson", "1e-12").information
    assert Fraction(1, 16 * 10**24) in information and information.reached and information.lower > 0


def test_both_sides_of_a_jump():
    before, after = (solve(ERASURE, "kl", beta) for beta in ("1.8010717753885383960", "1.8010717753885383962"))
    assert before.unique and after.unique and before.reached and after.reached
    assert [round(float(it.information), 4) for it in (before, after)] == [0.0594, 0.2649]


def test_at_a_jump_the_loss_is_its_whole_interval():
    solution = solve(FAIR, "total-variation", 1)
    assert (solution.free_energy.exact, solution.unique, solution.reached) == (Fraction(1, 2), False, True)
    assert [end.exact for end in (*solution.loss_ends, *solution.information_ends)] == [0, 0.5, 0, 0.5]
    assert (solution.loss.lower, solution.loss.upper) == (0, 0.5)
    assert (solution.information.lower, solution.information.upper) == (0, 0.5)


def test_a_smooth_generator_at_a_jump():
    # Guessing has F = 1/2 − β/16 under Pearson, which at β = 2 is the cost of abstaining.
    solution = solve(Problem(None, [[0, 1, "3/8"], [1, 0, "3/8"]]), "pearson", 2, digits=20)
    assert Fraction(3, 8) in solution.free_energy and solution.free_energy.reached
    assert Fraction(1, 4) in solution.loss and Fraction(3, 8) in solution.loss
    assert solution.loss.upper - solution.loss.lower < 0.125 + 1e-15
    assert solution.unique is not True and not solution.reached


def test_exactly_at_a_continuous_transition():
    solution = solve(Problem(None, [[0, 2], [1, 0]]), "pearson", "8/9")
    assert solution.reached and solution.unique
    assert Fraction(1, 2) in solution.loss and 0 in solution.information and 1 in solution.channel[1][0]


def test_actions_that_differ_only_where_they_are_not_played():
    solution = solve(Problem(None, [[0, 0, 1], [1, 2, 0]]), "pearson", 100, digits=20)
    assert solution.unique is not True and "not unique" in solution.notes[0]
    assert 0 in solution.loss and 1 in solution.information and solution.reached


def test_duplicate_and_dominated_actions_and_unseen_stimuli_change_nothing():
    padded = Problem([2, 3, 0], [[1, 0, 0.3, 1, 2], [0, 1, 0.3, 0, 1], ["inf", 5, 1, 7, 0]])
    solution = solve(padded, "hellinger", 2)
    assert rounds_to(solution.free_energy, "0.19356774169262984297")
    assert solution.unique is False and solution.reached and solution.support == (0, 1)
    assert solution.feasible_channel[2] == (0, 1, 0, 0, 0)
    assert solution.hedge[0][4] is None and solution.multipliers[2] is None


def test_a_shift_of_the_loss_shifts_the_free_energy():
    shifted = solve(Problem(["2/5", "3/5"], [[-9, -10, -9.7], [-10, -9, -9.7]]), "pearson", 2)
    assert Fraction(359, 1200) - 10 in shifted.free_energy


def test_forbidden_pairs():
    forced = Problem(None, [[0, "inf"], ["inf", 0]])
    solution = solve(forced, "kl", 2)
    assert mpmath.log(2) / 2 in solution.free_energy and solution.hedge[0][1].upper == -math.inf
    for impossible in (solve(forced, "reverse-kl", 2), solve(Problem(None, [[0], ["inf"]]), "kl", 2)):
        assert float(impossible.free_energy) == math.inf and impossible.channel is None
        assert verify.recheck(impossible.certificate()).ok


@pytest.mark.parametrize(
    ("prior", "loss", "generator", "beta", "least_mean"),
    [
        ([7, 1], [[0, "inf", 0], [1, 0, 0]], "hellinger", "1e-6", Fraction(0)),
        ([1, 50], [[1, "inf", 1, 2], [1, 1, "inf", 2]], "hellinger", "1e-6", Fraction(1)),
        ([8, 1], [["inf", 0, 0], [2, 1, -1]], "alpha:1/3", "1e-5", Fraction(-1, 9)),
        ([50, 8], [[2, "inf", -1], [2, 0, 2]], "kl", "1e-6", Fraction(-17, 29)),
        ([2, 10_000, 9], [[1, -1, -1], [1, "inf", 2], [2, "inf", 0]], "jensen-shannon", "1e-7", Fraction(10020, 10011)),
    ],
)
def test_at_a_tiny_beta_forbidden_pairs_leave_the_best_constant_action(prior, loss, generator, beta, least_mean):
    solution = solve(Problem(prior, loss), generator, beta)
    assert solution.reached and least_mean in solution.free_energy and 0 in solution.information


@pytest.mark.parametrize(
    "generator", ["abs(r-1) + (r-1)^2", "max(abs(r-1)/2, (r-1)^2)", "(r-1)*log(r)", "(r-1)^2 + r*log(r) + exp(r-1) - 1"]
)
@pytest.mark.parametrize("beta", [3, 5])
def test_a_users_generator_against_a_search_over_symmetric_channels(generator, beta):
    solution, f = solve(FAIR, generator, beta, digits=30), verify.generator(generator).floats.f
    flips = np.linspace(0, 0.5, 200_001)
    values = flips + (f(2 * flips) + f(2 - 2 * flips)) / (2 * beta)
    assert solution.reached
    assert float(solution.free_energy) == pytest.approx(values.min(), abs=1e-9)
    assert float(solution.loss) == pytest.approx(flips[values.argmin()], abs=1e-5)


@pytest.mark.parametrize("generator", ["kl", "pearson", "hellinger"])
def test_squared_loss_on_a_fine_grid(generator):
    grid = np.arange(-24, 25)
    solution = solve(Problem(600 - grid**2, np.subtract.outer(grid, grid) ** 2), generator, "1/100")
    assert solution.reached and solution.unique
    assert all(a.lower <= b.upper for a, b in zip(solution.marginal, reversed(solution.marginal), strict=True))
    assert verify.recheck(solution.certificate()).free_energy.reached


def test_a_warm_start_gives_the_same_answer():
    for start in (solve(ERASURE, "kl", 1), verify.solve_fast(ERASURE, "kl", "2.1")):
        assert rounds_to(solve(ERASURE, "kl", 2, start=start).free_energy, "0.27304182798314196978")
        assert verify.solve_fast(ERASURE, "kl", 2, start=start).free_energy == pytest.approx(0.273041827983142, 1e-12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((COIN, "kl", 0), "positive"),
        ((COIN, "kl", "inf"), "finite"),
        ((COIN, "kl", "1e99"), "between"),
        (([[0]], "kl", 1), "Problem"),
        ((COIN, "kl", 1, 20_000), "10,000 digits"),
        ((COIN, "kl", 1, 50, 3), "earlier solution"),
        ((Problem(None, np.zeros((600, 600))), "kl", 1), "fast solver"),
        ((Problem([1, "1e-500"], [[0], [1]]), "kl", 1), "1e-400"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        solve(*arguments)


@pytest.mark.parametrize("solver", [solve, verify.solve_fast])
def test_a_notebook_shows_the_channel_with_its_labels_escaped(solver):
    problem = Problem([1, 1, 0], [[0, 1, 9], [1, 0, 9], ["inf", "inf", 0]], ["<i>", "s", "t"], ["<b>", "a&b", "spare"])
    html = solver(problem, "pearson", 2)._repr_html_()
    assert all(text in html for text in ("&lt;i&gt;", "&lt;b&gt;", "a&amp;b", "spare", ">0.75<", "normalised"))
    assert "<i>" not in html and "<b>" not in html
    assert "infinite" in solver(Problem(None, [["inf"]]), "kl", 1)._repr_html_()


@pytest.mark.parametrize("solver", [solve, verify.solve_fast])
def test_a_small_problem_gets_one_thread_and_gives_the_rest_back(solver, monkeypatch):
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    seen, directions = [], barrier.directions
    monkeypatch.setattr(barrier, "directions", lambda *given: seen.extend(threads()) or directions(*given))
    with threadpool_limits(2):
        before = threads()
        solver(ERASURE, "kl", 2)
        assert set(seen) <= {1} and threads() == before


def test_a_stimulus_too_rare_for_floats():
    # The first two stimuli are told apart at no loss, with I = 4/9.
    solution = solve(Problem([1, 2, "1e-150"], [[0, 1, 0.4], [1, 0, 0.7], [3, 2, 0]]), "total-variation", 4)
    assert solution.reached and 0 < abs(solution.free_energy.exact - Fraction(1, 9)) < 1e-149
