"""What the commands print is the proved theorems' own trees, evaluated at a point."""

import json
from fractions import Fraction

import pytest
from claims.theorems import Instance, value_of
from verify.proofs.hedging import divergences, hedge, saddle, tails
from verify.proofs.hedging.conjugates import with_conjugate
from verify.proofs.hedging.inputs import GENERATORS, SMOOTH

from verify import enclose, generator
from verify.kernel.evaluation import decided
from verify.kernel.meaning import reading
from verify.lemmas.any_generator import convex
from verify.lemmas.conjugates import CONJUGATED_PEARSON

NAMES = [it.name for it in GENERATORS.values]
PRIOR, LOSS, BETA = ["1/2", "3/10", "1/5"], [[0, "4/5", "3/5"], [1, 0, "1/2"], ["7/5", "9/10", "-1/10"]], 3
WITH_ZEROS = {"S": 3, "A": 3, "p": ["2/5", "3/5", 0], "W": [["1/4", "3/4", 0], ["2/3", "1/3", 0], [0, 0, 1]]}


def printed(field):
    return Fraction(field.get("exact") or field["value"])


def is_true(formula):
    return decided(reading(formula).true, 64)


def close_to(field):
    return pytest.approx(float(printed(field)), rel=1e-11, abs=1e-13)


@pytest.fixture
def solved(cli, tmp_path):
    """What `verify solve` prints, and its channel as a point, with each row made to sum to 1."""

    def solve(name, prior=PRIOR, loss=LOSS, beta=BETA):
        (path := tmp_path / "problem.json").write_text(json.dumps({"prior": prior, "loss": loss}))
        answer = cli("solve", path, "--generator", name, "--beta", beta, "--digits", 20, "--json").json
        rows = [[*map(printed, row)] for row in answer["channel"]]
        channel = [[mass / sum(row) for mass in row] for row in rows]
        return answer, {"S": len(prior), "A": len(loss[0]), "p": prior, "W": channel}

    return solve


@pytest.mark.parametrize("name", NAMES)
def test_the_information_of_an_optimum_is_beta_times_its_mean_hedge(name, solved):
    answer, channel = solved(name)
    instance = Instance(hedge.average_hedge_with_zero_masses, f=convex(name), beta=BETA, **channel)
    assert instance["I"] == close_to(answer["information"])
    assert BETA * instance["⟨C*⟩"] == close_to(answer["information"])


@pytest.mark.parametrize("name", [it.name for it in SMOOTH.values])
def test_each_printed_hedge_is_an_entry_of_the_gradient(name, solved):
    answer, channel = solved(name)
    cells = [(s, a) for s in range(3) for a in range(3) if channel["W"][s][a] > 0]
    assert len(cells) > 3
    for s, a in cells:
        one_cell = [[int((row, column) == (s, a)) for column in range(3)] for row in range(3)]
        point = channel | {"f": convex(name), "D": one_cell, "beta": BETA, "t": 0}
        rate = Instance(hedge.hedge_is_the_gradient_of_the_information_cost, **point).statement.goal.args[-1]
        assert value_of(rate.args[1]) / Fraction(PRIOR[s]) == close_to(answer["hedge"][s][a])


def test_an_exact_optimum_with_an_unused_action_meets_the_condition_that_proves_it_optimal(solved):
    loss = [[0, 1, 2], [1, 0, 2]]
    answer, channel = solved("pearson", ["1/2", "1/2"], loss, 1)
    assert [row[2] for row in channel["W"]] == [0, 0]
    slopes = [[2 * (2 * mass - 1) for mass in row] for row in channel["W"]]
    levels = [row[0] + printed(hedges[0]) for row, hedges in zip(loss, answer["hedge"], strict=True)]
    point = channel | {"f": CONJUGATED_PEARSON, "loss": loss, "beta": 1, "y": slopes, "mu": [0] * 3, "V": channel["W"]}
    instance = Instance(saddle.level_effective_loss_is_enough, level=levels, **point)
    assert instance["F"] == close_to(answer["free_energy"])
    *_, is_level, passes_the_test = instance.statement.hypotheses
    assert is_true(is_level) and is_true(passes_the_test)
    assert not is_true(Instance(saddle.level_effective_loss_is_enough, level=[0, 0], **point).statement.hypotheses[-2])


@pytest.mark.parametrize("name", NAMES)
def test_the_divergence_of_the_joint_law_from_the_product_is_the_information(name, cli):
    joint, product = "1/10,3/10,0,2/5,1/5,0", "1/5,1/5,0,3/10,3/10,0"
    answer = cli("divergence", name, "--p", joint, "--q", product, "--json").json
    instance = Instance(divergences.information_is_the_mean_divergence, f=convex(name), **WITH_ZEROS)
    for label in ("I", "Eₛ D_f(W‖m)", "D_f(pW‖pm)"):
        assert instance[label] == close_to(answer["divergence"])


@pytest.mark.parametrize("name", NAMES)
def test_the_printed_tail_is_where_the_transfer_is_tight(name, cli):
    """A fair bit is copied with probability 9/10, and the event is that the copy is right."""
    channel = {"S": 2, "A": 2, "p": ["1/2", "1/2"], "W": [["9/10", "1/10"], ["1/10", "9/10"]]}
    instance = Instance(tails.tail_transfer, f=convex(name), event=[[1, 0], [0, 1]], bound="1/2", **channel)
    assert instance["d_f"] == pytest.approx(instance["I"])
    answer = cli("tail", name, "--q", "1/2", "--info", repr(instance["I"]), "--json").json
    assert instance["P"] == close_to(answer["bound"])


@pytest.mark.parametrize("name", ["kl", "pearson", "hellinger", "total-variation", "triangular"])
def test_the_product_tail_is_the_bound_of_the_product_law_step(name):
    scaled_cost, level = [["1/4", "-1/2", 0], ["1/3", "1/5", 0], [0, 0, 0]], Fraction(1, 4)
    f = with_conjugate(generator(name))
    instance = Instance(tails.product_law_step, f=f, y=scaled_cost, level=level, **WITH_ZEROS)
    assert is_true(instance.statement.goal)
    left, right = map(value_of, instance.statement.goal.args[0].args[1].args)
    bound = generator(name).product_tail(Fraction(instance["Φ"]), level)
    assert float(enclose(bound, 15).value) == pytest.approx(instance["Pr⊗(y ≥ level)"] * right / left)
