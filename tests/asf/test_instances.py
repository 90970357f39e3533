"""What the commands print is the proved theorems' own trees, evaluated at a point that meets their hypotheses."""

import random
from fractions import Fraction

import pytest
from claims.theorems import Instance, value_of
from scipy.optimize import brentq
from verify.proofs.asf import bridge, famine, log_concavity, master, repairs, rounding, sharp
from verify.proofs.asf.chain import drawn_chain, shares
from verify.proofs.asf.notation import counted

from verify import asf, enclose, generator

STEP = Fraction(1, 3)
REGULAR = [(4, 2, 2), (4, 3, 3), (5, 1, 1)]  # n, K and M
GAPPED = asf.Satisfactions(3, 6, levels=[0, 1, 4, 5])


def close_to(value):
    return pytest.approx(float(value), rel=1e-9)


def printed_bounds(cli, space_options, terms, threshold):
    """At the information, the divergence and the entropy of an instance."""
    labels = {"info": "I(S;F)", "divergence": "D(𝒟‖𝒰)", "entropy": "H(V|X)"}
    amounts = [f"--{option}={max(terms[label], 0)!r}" for option, label in labels.items()]
    run = cli("asf", "bound", *space_options.split(), *amounts, f"--threshold={threshold}", "--unit=nats", "--json")
    assert run.code == 0, run.err
    return {name: Fraction(it["value"]) for name, it in run.json.items() if isinstance(it, dict)}


@pytest.mark.parametrize("cap", [1, 3])
def test_the_printed_counts_meet_the_recursion_that_defines_n(cli, cap):
    def printed(n, total):
        return int(cli("asf", "count", "--size", n, "--total", total, "--cap", cap, "--json").json["count"])

    table = [[1] + [0] * 7, *([printed(n, total) for total in range(8)] for n in range(1, 6))]
    point = {"n": 5, "K": 7, "M": cap, "i": 3, "j": 3}
    assert Instance(log_concavity.counts_are_log_concave, **point, N=table).meets_the_hypotheses
    table[5][7] += 1
    assert not Instance(log_concavity.counts_are_log_concave, **point, N=table).meets_the_hypotheses


@pytest.mark.parametrize(("n", "K", "M"), REGULAR)
def test_the_printed_theorems_5_2_and_5_3_are_the_repairs(cli, n, K, M):
    chain = drawn_chain(random.Random(n + K), asf.Satisfactions(n, K, cap=M))
    point = {"chain": chain, "K": K, "N": counted(n - 1, K, M)}
    success = Instance(repairs.success_bound_repaired, **point, U=M)
    printed = printed_bounds(cli, f"--size {n} --total {K * STEP} --step {STEP} --cap {M * STEP}", success, M * STEP)
    assert success.sides[1] == close_to(printed["theorem_5_2"])
    assert Instance(repairs.mean_bound_repaired, **point, c=STEP).sides[1] == close_to(printed["theorem_5_3"])
    assert Instance(repairs.mean_bound_sharpened, **point, c=STEP).sides[1] == close_to(printed["sharpened_5_3"])


@pytest.fixture
def with_gaps(cli):
    point = {"chain": drawn_chain(random.Random(5), GAPPED), "pi": shares(GAPPED)}
    # Near the uniform prior, so that neither bound is the top level.
    point["chain"]["P"] = [[(p + Fraction(1, GAPPED.count * len(row))) / 2 for p in row] for row in point["chain"]["P"]]
    terms = Instance(master.master_inequality, **point)
    return point, printed_bounds(cli, "--size 3 --total 6 --levels 0,1,4,5", terms, 4)


def test_the_printed_sharp_bound_is_the_least_that_its_theorem_allows(with_gaps):
    point, printed = with_gaps
    above, below = (printed["sharp"] + Fraction(sign, 10**9) for sign in (1, -1))
    assert Instance(sharp.sharp_success_bound, **point, U=4, b=above).meets_the_hypotheses
    assert not Instance(sharp.sharp_success_bound, **point, U=4, b=below).meets_the_hypotheses


def test_the_printed_sharp_mean_is_that_of_the_tilt_that_spends_the_budget(with_gaps):
    point, printed = with_gaps

    def tilted(theta):
        return Instance(sharp.sharp_mean_bound, **point, c=1, theta=Fraction(theta))

    spending = tilted(brentq(lambda theta: tilted(theta)["D(π_θ‖π)"] - printed["budget"], 1e-3, 2, xtol=1e-13))
    assert spending.meets_the_hypotheses and spending["mean of π_θ"] == close_to(printed["sharp_mean"])


@pytest.mark.parametrize("name", ["kl", "pearson", "total-variation"])
def test_an_experiment_has_the_terms_of_the_bridge_and_the_master_inequality(name):
    space = asf.Satisfactions(3, 2, cap=2)
    chain = drawn_chain(random.Random(0), space)
    joint = [
        (p, s, asf.Resource(initial=f)) for s, row in zip(space, chain["P"], strict=True) for f, p in enumerate(row)
    ]
    experiment = asf.Experiment(space, joint, lambda seen: None if seen.queries else chain["query"][seen.initial])
    divergence = generator(name).binary(experiment.success(1), space.tail(1))
    found = Instance(bridge.bridge, f=name, chain=chain, pi=shares(space), U=1)
    assert [*map(value_of, found.statement.goal.args)] == [
        close_to(enclose(it)) for it in (divergence, experiment.budget(name))
    ]
    numerator = experiment.information + experiment.divergence + experiment.entropy
    assert Instance(master.master_inequality, chain=chain, pi=shares(space)).sides[0] == close_to(enclose(numerator))


def test_the_printed_famine_is_that_of_the_law_on_two_means(cli):
    """On the segment s₁ + s₂ = 2, a search with P̄ = (3/4, 1/4) reaches 5/4 where s₁ ≥ 3/2."""
    means = [[Fraction(7, 4), Fraction(1, 4)], [Fraction(3, 4), Fraction(5, 4)]]
    point = {"Omega": 2, "tau": 2, "s": means, "mu": ["1/4", "3/4"], "P": ["3/4", "1/4"], "k": 2, "q_min": "5/4"}
    printed = cli("asf", "famine", "--weights", "3/4,1/4", "--total", 2, "--threshold", "5/4", "--json").json
    sides = Instance(famine.famine_of_favourable_satisfactions, **point).sides
    assert sides == [close_to(printed[name]["value"]) for name in ("proportion", "theorem_5_1")]


def test_rounding_gives_both_sides_of_its_theorems():
    s, g, P, Q = ["9/10", "3/5", "1/10", 0], "3/5", ["1/2", "1/4", "1/4", 0], ["1/8", "1/4", "1/2", "1/8"]
    found, point = asf.rounding(s, g, P, Q), {"Omega": 4, "s": s, "g": g}
    for instance, sides in [
        (Instance(rounding.rounding_lemma_repaired, **point, w=P), (found.shift, found.lemma_5_4)),
        (Instance(rounding.rounding_theorem_on_the_unit_interval, **point, P=P, Q=Q), (found.gap, found.theorem_5_5)),
        (Instance(rounding.rounding_theorem_sharpened, **point, P=P, Q=Q), (found.gap, found.sharpened)),
    ]:
        assert instance.sides == [*map(close_to, sides)]
