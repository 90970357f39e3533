import csv
import math
from fractions import Fraction
from itertools import combinations, pairwise

import mpmath
import numpy as np
import pytest

import verify
from verify import InputError, Problem, frontier

COIN = Problem(["4/5", "1/5"], [[0, 1], [1, 0]])
ERASURE = Problem(["2/5", "3/5"], [[1, 0, "0.3"], [0, 1, "0.3"]], actions=["left", "right", "abstain"])
TWO_ACTIONS = Problem(None, [[0, 2], [1, 0]])
FORBIDDEN = Problem(None, [[0, 1, "inf"], ["inf", 0, 1], [1, "inf", 0]])


@pytest.fixture(autouse=True)
def precision():
    with mpmath.workdps(70):
        yield


def entropy(p):
    return -sum(x * mpmath.log(x) for x in (p, 1 - p) if x)


def holds(quantity, value):
    return quantity.reached and value in quantity


def ends_only(problem, generator):
    return frontier(problem, generator, points=2, transitions=False)


def test_the_kl_curve_of_a_coin_is_shannons():
    traced = frontier(COIN, points=30)
    for point in traced.points:
        error = min(0.2, 1 / (1 + math.exp(point.beta)))
        assert point.loss == pytest.approx(error, abs=1e-7)
        assert point.information == pytest.approx(float(entropy(0.2) - entropy(error)), abs=1e-7)
        assert point.certificate == pytest.approx(point.loss + point.information / point.beta)
    assert traced.points[0].information == 0 and traced.points[-1].loss < 1e-3
    assert max(b.information - a.information for a, b in pairwise(traced.points)) < 0.05
    (transition,) = traced.transitions
    assert holds(transition.beta, mpmath.log(4))
    assert (transition.entering, transition.leaving, transition.jump) == (("a2",), (), False)


def test_the_transitions_of_the_erasure_problem():
    entry, jump = frontier(ERASURE, points=4).transitions
    # With abstention alone λ = 3/10, and the second action enters when Eₛ exp(β(λ − ℓ)) reaches 1.
    assert holds(entry.beta, mpmath.findroot(lambda b: mpmath.exp(3 * b / 10) * (3 + 2 * mpmath.exp(-b)) - 5, 1))
    assert holds(jump.beta, mpmath.findroot(lambda b: 2 * mpmath.exp(-3 * b / 10) - 1 - mpmath.exp(-b), 2))
    assert str(jump.beta) == "1.8010717753885383961"
    assert (jump.jump, jump.description) == (True, "right enters; abstain leaves")
    assert (jump.before.information, jump.after.information) == pytest.approx((0.0594, 0.2649), abs=5e-5)


@pytest.mark.parametrize("name", ["kl", "pearson", "hellinger", "reverse-kl", "neyman", "triangular", "alpha:3"])
def test_an_action_enters_where_its_dual_constraint_binds(name):
    """At the transition, the least of β·E[r·(ℓ₂ − ℓ₁)] + E f(r) with E r = 1, by brute force, is 0."""
    (transition,) = frontier(TWO_ACTIONS, name, points=2).transitions
    f, r = verify.generator(name).floats.f, np.linspace(0, 2, 400_001)
    least = np.min(float(transition.beta) * (2 * r - (2 - r)) + f(r) + f(2 - r))
    assert transition.beta.reached and least == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize("beta", ["8/9", "1", "2", "1000", "1e-3"])
def test_a_transition_at_a_round_number_or_on_a_sample(beta):
    beta = Fraction(beta)
    problem = Problem(None, [[0, 16 / (9 * beta)], [8 / (9 * beta), 0]])
    for options in ({}, {"beta_min": beta / 2, "beta_max": 2 * beta, "points": 3}):
        (transition,) = frontier(problem, "pearson", **{"points": 2} | options).transitions
        assert holds(transition.beta, beta)


def test_a_piecewise_linear_frontier_is_exact():
    # Always guessing 0 loses 1/5. Copying the coin loses nothing, and costs the total variation 2·(4/5)·(1/5).
    traced = frontier(COIN, "total-variation", points=4)
    assert [it.beta.exact for it in traced.transitions] == [Fraction(8, 5)]
    assert [(it.information, it.loss) for it in traced.points if it.beta == 1.6] == [(0, 0.2), (0.32, 0)]
    assert traced.least_loss("0.08").loss.exact == Fraction(3, 20)
    assert traced.least_information("0.15").information.exact == Fraction(2, 25)


@pytest.mark.parametrize("name", ["kl", "pearson", "hellinger", "total-variation"])
def test_the_support_changes_only_at_the_transitions(name):
    random = np.random.default_rng(5)
    problem = Problem(random.integers(1, 9, 4), random.integers(0, 1000, (4, 4)) + 400 - 400 * np.eye(4, dtype=int))
    traced = frontier(problem, name, points=20)
    assert traced.reached and traced.transitions
    for beta in np.geomspace(traced.points[0].beta, traced.points[-1].beta, 40):
        support = set(traced.points[0].support)
        for it in traced.transitions:
            support = support - set(it.leaving) | set(it.entering) if float(it.beta) < beta else support
        assert support == {problem.actions[a] for a in verify.solve_fast(problem, name, beta).support}


def test_duplicates_and_unseen_stimuli_change_nothing():
    traced = frontier(Problem([4, 1, 0], [[0, 1, 1, 5], [1, 0, 0, 5], [1, 2, 3, 0]]), points=2)
    assert [holds(it.beta, mpmath.log(4)) for it in traced.transitions] == [True]
    assert "left out, since another action is never worse: 'a3', 'a4'" in traced.notes


def test_a_dominated_action_that_ties_where_it_would_be_used():
    traced = frontier(Problem([5, 4], [[-1, -1, 1], [3, 2, -1]]), "pearson", points=8)
    assert traced.reached and traced.points[-1].support == ("a2", "a3")


@pytest.mark.parametrize("loss", [[[3]], [[0, 1], [0, 2]], [[1, 1], [1, 1]]])
def test_where_information_buys_nothing(loss):
    traced = frontier(Problem(None, loss), points=5)
    assert traced.transitions == () and {it.information for it in traced.points} == {0}
    assert traced.least_loss(0).loss.exact == loss[0][0]


def test_a_projection_recomputes_the_information():
    for point in frontier(Problem(None, COIN.loss), "pearson", plane="kl", points=8).points:
        assert point.information == pytest.approx(float(mpmath.log(2) - entropy(point.loss)), abs=1e-8)
        assert point.native_information == pytest.approx((1 - 2 * point.loss) ** 2, abs=1e-8)


@pytest.mark.parametrize("loss", ["0.1", "0.19999", "1e-9"])
def test_targets_on_shannons_curve(loss):
    traced, error = ends_only(COIN, "kl"), mpmath.mpf(loss)
    information = entropy(mpmath.mpf(1) / 5) - entropy(error)
    target = traced.least_information(loss)
    assert holds(target.information, information)
    assert target.beta == pytest.approx(float(mpmath.log(1 / error - 1)))
    assert holds(traced.least_loss(information, 30).loss, error)


def test_a_target_inside_a_jump_lies_on_its_chord():
    beta = mpmath.findroot(lambda b: 2 * mpmath.exp(-3 * b / 10) - 1 - mpmath.exp(-b), 2)
    error = 1 / (1 + mpmath.exp(beta))
    line = error + (entropy(mpmath.mpf(2) / 5) - entropy(error) - mpmath.mpf("0.15")) / beta
    assert holds(ends_only(ERASURE, "kl").least_loss("0.15").loss, line)


def test_targets_at_the_ends():
    traced = ends_only(COIN, "kl")
    assert traced.least_loss(0).loss.exact == Fraction(1, 5)
    assert traced.least_loss(1).loss.exact == traced.least_loss("inf").loss.exact == 0
    assert traced.least_information("0.2").information.exact == 0
    assert holds(traced.least_information(0).information, entropy(mpmath.mpf(1) / 5))
    assert ends_only(COIN, "reverse-kl").least_information(0).information.lower == mpmath.inf
    # No ratio above 2 is charged, and a copy of a fair bit has none.
    assert ends_only(Problem(None, COIN.loss), "hockey-stick:2").least_loss(0).loss.exact == 0
    with pytest.raises(InputError, match="the least is 0"):
        traced.least_information(-1)
    with pytest.raises(InputError, match="negative"):
        traced.least_loss(-1)


def test_forbidden_pairs_need_some_information():
    traced = ends_only(FORBIDDEN, "kl")
    assert traced.points[0].information == pytest.approx(math.log(3 / 2), abs=1e-4)
    assert holds(traced.least_information("0.9", 20).information, mpmath.log(1.5))
    assert holds(traced.least_information("0.25", 20).information, mpmath.log(3) - entropy(mpmath.mpf(0.25)))
    with pytest.raises(InputError, match=r"need 0\.40546"):
        traced.least_loss("0.4")
    with pytest.raises(InputError, match="no action is left for 's1'"):
        frontier(FORBIDDEN, "reverse-kl")


@pytest.mark.parametrize(
    "options",
    [{"points": 1}, {"points": 10**9}, {"beta_min": 0}, {"beta_min": 2, "beta_max": 1}, {"beta_max": "1e999"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        frontier(COIN, **options)


def test_a_change_that_cannot_be_proved_is_not_reported_as_a_transition():
    """Six actions that each suit two of four stimuli enter together, and can be mixed in many optimal ways."""
    pairs = [[int(s not in pair) for pair in combinations(range(4), 2)] + ["0.45"] for s in range(4)]
    traced = frontier(Problem(None, pairs), points=2, beta_min="0.3", beta_max="0.5")
    assert (traced.reached, traced.transitions) == (False, ())
    assert "between β = 0.3 and 0.5" in traced.notes[-1]


def test_labels_are_text_in_a_notebook():
    page = frontier(Problem([4, 1], COIN.loss, actions=["a", "<b>"]), points=2)._repr_html_()
    assert "&lt;b&gt; enters" in page and "<b>" not in page


@pytest.fixture
def coin(tmp_path):
    (tmp_path / "coin.csv").write_text("stimulus;prior;=A1;$b$\nx;80%;0;1\ny;20%;1;0\n")
    return tmp_path / "coin.csv"


def test_the_command_writes_json_csv_and_a_plot(cli, coin, tmp_path):
    outputs = ("--csv", tmp_path / "f.csv", "--plot", tmp_path / "f.svg")
    generators = ("--generator", "kl", "--generator", "pearson", "--plane", "reverse-kl")
    fields = cli("frontier", coin, *generators, "--points", 5, "--loss", "0.1", *outputs, "--json").json
    assert fields["transitions"][0]["beta"]["value"].startswith("1.3862943611198906188")
    assert fields["points"][-1]["information"] == "inf"
    assert fields["targets"][0]["information"]["value"].startswith("0.17531945014673964")
    rows = list(csv.DictReader((tmp_path / "f.csv").read_text().splitlines()))
    assert [float(row["loss"]) for row in rows] == [point["loss"] for point in fields["points"]]
    assert rows[0]["support"] == "'=A1"
    assert "<svg" in (tmp_path / "f.svg").read_text()


def test_the_command_prints_for_people(cli, coin):
    out = cli("frontier", coin, "--points", 3, "--information", 0).out
    assert all(text in out for text in ("nats", "1.3862943611198906188", "$b$ enters", "1/5"))


def test_the_command_refuses_bad_outputs_before_writing(cli, coin, tmp_path):
    before = coin.read_text()
    assert "the input itself" in cli("frontier", coin, "--csv", coin).err
    assert ".png" in cli("frontier", coin, "--csv", tmp_path / "f.csv", "--plot", tmp_path / "f.jpg").err
    assert coin.read_text() == before and list(tmp_path.iterdir()) == [coin]
