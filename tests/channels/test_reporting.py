"""Utilities, units, assumptions and labels, as the results of the solvers state them."""

import json
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import verify
from verify import InputError, Problem, frontier, solve, solve_fast
from verify.report.plots import hedge

COIN = Problem([4, 1], [[0, 1], [1, 0]], ["heads", "tails"], ["H", "T"])


def bits(p):
    return -(p * mpmath.log(p, 2) + (1 - p) * mpmath.log(1 - p, 2))


@pytest.fixture
def write(tmp_path):
    def written(content, name="p.json"):
        (path := tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return written


def test_the_rate_distortion_function_of_a_biased_coin_in_bits():
    # At β = 3 per bit, the distortion is 1/(1 + 2³).
    with mpmath.workdps(80):
        rate = bits(mpmath.mpf(1) / 5) - bits(mpmath.mpf(1) / 9)
        exact, fast = (solver(COIN, "kl", 3, unit="bits") for solver in (solve, solve_fast))
        assert exact.reached and Fraction(1, 9) in exact.loss and rate in exact.information and "bits" in repr(exact)
        assert (fast.loss, fast.information) == pytest.approx((1 / 9, float(rate)), abs=1e-9)
        assert rate / 3 + mpmath.mpf(1) / 9 in verify.recheck(exact.certificate()).free_energy
        traced = frontier(COIN, unit="bits", points=2)
        assert 2 in traced.transitions[0].beta and rate in traced.least_information("1/9", 20).information


@pytest.mark.parametrize(
    ("spec", "unit"),
    [("jensen-shannon", "nats"), ("(r-1)*log(r)", "nats"), ("r*log(r)/log(2)", "bits"), ("r*log(r)+(r-1)^2", None)],
)
def test_only_a_divergence_of_logarithms_has_a_unit(spec, unit):
    assert verify.generator(spec).unit == unit


@pytest.mark.parametrize(
    "command", [("solve", "--beta", 3), ("solve", "--beta", 3, "--fast"), ("frontier", "--info", 0.1)]
)
def test_total_variation_is_not_in_nats(command, cli, write):
    arguments = command[0], write(COIN.to_json()), *command[1:], "--generator", "total-variation"
    assert "nats" not in cli(*arguments).out and cli(*arguments, "--json").json["unit"] is None
    assert "not measured in nats" in cli(*arguments, "--unit", "bits").err


@pytest.mark.parametrize("flags", [(), ("--fast",)])
def test_utilities_with_a_forbidden_pair(flags, cli, write):
    # Each state has one action left, so U = 3/2 and I is one bit.
    path = write("state,prior,a,b\nx,0.5,1,-inf\ny,0.5,-inf,2\n", "u.csv")
    fields = cli("solve", path, "--maximize", "--beta", 4, "--unit", "bits", *flags, "--json").json
    assert float(fields["free_energy"]["lower"]) <= 1.25 <= float(fields["free_energy"]["upper"]) < 1.25 + 1e-9
    assert (float(fields["utility"]["value"]), fields["unit"], fields["generator"]) == (1.5, "bits", "kl")
    assert (
        "cannot" not in cli("solve", path, "--beta", 4, "--maximize").err and cli("solve", path, "--beta", 4).code == 2
    )


def test_a_certificate_of_utilities_states_their_free_energy():
    solution = solve(Problem(None, np.array([[1, 0], [0, 1]]), maximize=True), "pearson", 2)
    certificate = solution.certificate()
    assert Fraction(5, 8) in solution.free_energy and Fraction(5, 8) in verify.recheck(certificate).free_energy
    certificate["problem"]["loss"] = certificate["problem"].pop("utility")
    assert not verify.recheck(certificate)


def test_a_frontier_of_utilities(cli, write):
    path = write({"prior": [4, 1], "utility": [[1, 0], [0, 1]]})
    fields = cli("frontier", path, "--maximize", "--points", 5, "--utility", "0.9", "--json").json
    for point in fields["points"]:
        assert point["utility"] == pytest.approx(max(0.8, 1 / (1 + math.exp(-point["beta"]))), abs=1e-7)
        assert point["certificate"] == pytest.approx(point["utility"] - point["information"] / point["beta"])
    assert float(fields["targets"][0]["information"]["value"]) == pytest.approx((bits(0.2) - bits(0.1)) * math.log(2))
    assert "the most is 1" in cli("frontier", path, "--maximize", "--utility", 2).err
    assert "--maximize" in cli("frontier", path).err


def test_nothing_that_rests_on_an_assumption_is_certified(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr("verify.generators.derivation.prove_convex", lambda *_: False)
    path, proof = write(COIN.to_json()), tmp_path / "proof.json"
    fields = cli("solve", path, "--generator", "(r-1)^2*11", "--beta", "50", "--certificate", proof, "--json").json
    assert (fields["certified"], fields["assumed_convex"], fields["unique"]) == (False, True, None)
    assert "assuming" in fields["free_energy"]["note"] and "convexity is assumed" in " ".join(fields["notes"])
    assert "accepted, assuming that f is convex" in cli("recheck", proof).out


def test_a_frontier_names_its_assumption_in_every_form(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr("verify.generators.derivation.prove_convex", lambda *_: False)
    doubtful, table = "(r-1)^2*11", tmp_path / "points.csv"
    command = "frontier", write(COIN.to_json()), "--generator", doubtful, "--generator", "kl", "--points", 3
    fields = cli(*command, "--loss", "0.1", "--digits", 10, "--csv", table, "--json").json
    assert fields["assumed_convex"] and not fields["transitions_complete"]
    assert {(it["generator"], it["assumed_convex"]) for it in fields["points"]} == {(doubtful, True), ("kl", False)}
    assert "assuming" in fields["targets"][0]["information"]["note"]
    assert "assuming" in fields["transitions"][0]["beta"]["note"]
    assert table.read_text().splitlines()[0].endswith(",assumed_convex")
    assert f"3 points; assuming that the generator '{doubtful}' is convex" in cli(*command, "--no-transitions").out
    for result in (frontier(COIN, doubtful, points=2, transitions=False), solve_fast(COIN, doubtful, 50)):
        assert "assuming" in repr(result)
        with pytest.warns(UserWarning, match="convexity is assumed"):
            result.to_pandas()


def test_a_target_may_have_more_digits_than_python_reads_as_an_integer():
    fair = frontier(Problem(None, [[0, 1], [1, 0]]), "pearson", points=2, transitions=False)
    found = fair.least_information("1/3", 4400).information
    with mpmath.workdps(4500):  # I = (1 − 2L)² for a fair coin
        assert found.reached and found.lower <= 1 / mpmath.mpf(9) <= found.upper


def test_a_tie_is_an_answer(cli, write):
    path = write({"prior": [1, 1], "loss": [[0, 1, 0.5], [1, 0, 0.5]]})
    run = cli("solve", path, "--generator", "total-variation", "--beta", 1, "--json")
    assert run.code == 0 and [end["exact"] for end in run.json["loss_ends"]] == ["0", "1/2"]
    assert cli("frontier", path, "--generator", "total-variation", "--beta-min", 1, "--loss", "1/4").code == 0


def test_the_frontier_states_its_limit_on_digits_as_the_user_counts_them(monkeypatch):
    monkeypatch.setattr("verify.limits.MAX_CERTIFIED_DIGITS", 30)
    traced = frontier(COIN, points=2, transitions=False)
    assert traced.least_information("0.1", 30).information.reached
    with pytest.raises(InputError, match="at most 30 digits"):
        traced.least_information("0.1", 31)


@pytest.mark.parametrize("solver", [solve, solve_fast])
def test_results_convert_to_pandas(solver):
    solution, distortion = solver(COIN, "kl", 3), 1 / (1 + math.exp(3))
    mass = (0.2 - distortion) / (1 - 2 * distortion)
    assert solution.to_pandas("marginal")["T"] == pytest.approx(mass)
    assert solution.to_pandas().loc["heads", "T"] == pytest.approx(mass * distortion / 0.8)
    assert solver(COIN, "kl", 1).to_pandas("hedge")["T"].isna().all()
    assert list(frontier(COIN, points=3, transitions=False).to_pandas()["support"])[-1] == ("H", "T")


def test_the_hedge_plot_keeps_to_the_actions_in_use_and_numbers_what_no_font_can_draw():
    loss = np.hstack([np.ones((2, 40)), 1 - np.eye(2)])
    problem = Problem(None, loss, actions=[*map(str, range(40)), "солнце", "\U00016ad0\U00010300\U0001e900"])
    figure = hedge.plot_hedge(problem, solve_fast(problem, "kl", 2), "")
    assert [label.get_text() for label in figure.axes[0].get_xticklabels()] == ["солнце", "#42"]
    assert "2 actions in use, of 42" in figure.get_supxlabel() and "no installed font" in figure.get_supxlabel()
