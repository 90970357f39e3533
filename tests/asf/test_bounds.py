import contextlib
import io
import itertools
import json
import math
from collections import Counter
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from verify import InputError, number
from verify.asf import Satisfactions, bound, least_information
from verify.cli.app import main
from verify.report.plots.asf import plot_bounds

BOUNDS = ("theorem_5_2", "sharp", "theorem_5_3", "sharpened_5_3", "sharp_mean")


@pytest.fixture
def ask(cli):
    def run(options):
        found = cli("asf", "bound", *options.split(), "--json")
        assert found.code == 0, found.err
        values = {
            name: field and float(field["value"]) for name, field in found.json.items() if name not in ("notes", "unit")
        }
        return values | {"notes": " ".join(found.json["notes"])}

    return run


def entropy(masses):
    return -sum(mass * math.log2(mass) for mass in masses if mass)


def marginal(joint, key):
    sums = Counter()
    for cell, mass in joint.items():
        sums[key(*cell)] += mass
    return sums.values()


@settings(max_examples=120)
@given(st.data(), st.integers(1, 4), st.integers(1, 3), st.sampled_from([Fraction(1), Fraction(1, 2)]), st.booleans())
def test_the_command_bounds_the_true_success(data, size, cap, step, give_entropy):
    """Any joint law of S and X is a search, with F = X. Everything here is by brute force, in floats."""
    total = data.draw(st.integers(0, size * cap))
    vectors = [s for s in itertools.product(range(cap + 1), repeat=size) if sum(s) == total]
    threshold = Fraction(data.draw(st.integers(-1, 2 * cap + 2)), 2)
    favour, evenness = data.draw(st.sampled_from([1, 3, 1000])), data.draw(st.sampled_from([0, 1]))
    cells = list(itertools.product(vectors, range(data.draw(st.sampled_from([1, size])))))
    weights = Counter({(s, x): evenness * favour ** s[x] for s, x in cells})
    weights.update(data.draw(st.lists(st.sampled_from(cells), min_size=1 - evenness, max_size=4)))
    joint = {cell: weight / weights.total() for cell, weight in weights.items()}
    prior, queried = entropy(marginal(joint, lambda s, x: s)), entropy(marginal(joint, lambda s, x: x))
    amounts = {"info": prior + queried - entropy(joint.values()), "divergence": math.log2(len(vectors)) - prior}
    if give_entropy:
        amounts["entropy"] = entropy(marginal(joint, lambda s, x: (x, s[x]))) - queried
    options = {"size": size, "total": total * step, "step": step, "cap": cap * step, "threshold": threshold * step}
    options |= {name: value + 1e-12 for name, value in amounts.items()} | {"digits": 15}
    with contextlib.redirect_stdout(io.StringIO()) as out, pytest.raises(SystemExit) as stop:
        main(["asf", "bound", "--json", *(f"--{name}={value}" for name, value in options.items())])
    assert not stop.value.code
    found = json.loads(out.getvalue())
    success = sum(mass for (s, x), mass in joint.items() if s[x] >= threshold)
    mean = sum(mass * s[x] * step for (s, x), mass in joint.items())
    for name in BOUNDS:
        if found[name] is None:
            assert name.endswith(("5_2", "5_3"))
            assert any(f"Theorem 5.{name[-1]} does not apply" in note for note in found["notes"])
        else:
            assert float(found[name]["upper"]) >= max(0, (success if name in BOUNDS[:2] else mean) - 1e-13), name


def test_the_formulas_by_hand(ask):
    # N(3,3) = 7, N(3,2) = 6 and N(3,1) = 3 for the levels 0..2.
    options = "--size 4 --total 3/2 --step 1/2 --cap 1 --threshold 1 --info 0.1 --divergence 0.05"
    found = ask(options)
    assert found["theorem_5_2"] == pytest.approx((0.15 + math.log2(3)) / math.log2(7 / 3))
    assert found["theorem_5_3"] == pytest.approx((0.15 + math.log2(3)) / math.log2(7 / 6))
    assert found["sharpened_5_3"] == pytest.approx(found["theorem_5_3"] / 2)
    assert found["notes"].count("vacuous") == 3
    in_nats = ask(f"{options} --entropy 0.5 --unit nats")
    assert in_nats["theorem_5_2"] == pytest.approx(0.65 / math.log(7 / 3))
    assert "only for a search whose own H(S(X)|X)" in in_nats["notes"]
    p = in_nats["sharp"]
    assert p * math.log(p / (3 / 16)) + (1 - p) * math.log((1 - p) / (13 / 16)) == pytest.approx(0.15)


@pytest.mark.parametrize(
    ("options", "expected", "note"),
    [
        ("--size 3 --total 2 --cap 1 --threshold 1 --info 0", (None, 2 / 3, None, None, 2 / 3), "is negative"),
        ("--size 2 --total 1 --threshold 1 --info 1", (None, 1, None, None, 1), "is zero"),
        ("--size 3 --total 5 --cap 2 --threshold 2 --info 0", (None, 2 / 3, None, None, 5 / 3), "log of 0"),
        ("--size 1 --total 2 --threshold 1 --info 3", (None, 1, None, None, 2), "log of 0"),
        ("--size 1 --total 0 --cap 1 --threshold 1 --info inf", (0, 0, 0, 0, 0), "is infinite"),
        ("--size 5 --total 0 --threshold 1 --info 1", (None, 0, 0, 0, 0), "top level"),
        ("--size 5 --total 1 --cap 3 --threshold 2 --info inf", (0, 0, math.inf, math.inf, 1), "is infinite"),
        ("--size 5 --total 1 --threshold 1 --info inf", (math.inf, 1, math.inf, math.inf, 1), "vacuous"),
        ("--size 5 --total 1 --threshold 1 --info 0 --divergence inf", (math.inf, 1, math.inf, math.inf, 1), "vacuous"),
        ("--size 5 --total 1 --cap 1 --threshold 2 --info 0", (None, 0, 0.5, 0.5, 0.2), "top level"),
        ("--size 5 --total 1 --threshold 0 --info 0", (None, 1, 0.5, 0.5, 0.2), "0 or less"),
        ("--size 5 --total 1 --threshold -3 --info 0", (None, 1, 0.5, 0.5, 0.2), "0 or less"),
        ("--size 5 --total 1 --threshold 0.01 --info 0", (0.5, 0.2, 0.5, 0.5, 0.2), "rounded up"),
        ("--size 5 --total 1 --threshold 1 --info 0 --entropy 7", (0.5, 0.2, 0.5, 0.5, 0.2), "above its maximum"),
        ("--size 5 --total 1 --threshold 1 --info 0 --entropy inf", (0.5, 0.2, 0.5, 0.5, 0.2), "above its maximum"),
        (
            "--size 4 --total 1 --threshold 1 --info 2",
            (3 / math.log2(3), 1, *[3 / math.log2(3)] * 2, 1),
            "bound on the mean is vacuous",
        ),
        ("--size 3 --total 1 --info 0", (None, None, 1, 1, 1 / 3), "Theorem 5.3 is vacuous"),
    ],
)
def test_edges(ask, options, expected, note):
    found = ask(options)
    assert [found[name] for name in BOUNDS] == pytest.approx(list(expected))
    assert note in found["notes"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--size 2 --total 5 --cap 2 --threshold 1 --info 1", "no such search problem"),
        ("--size 5 --total 1 --threshold 1 --info -1", "info must not be negative"),
        ("--size 5 --total 1 --threshold 1 --info 1 --entropy -1", "entropy must not be negative"),
        ("--size 5 --total 1 --threshold 1 --info 1 --divergence nan", "divergence"),
        ("--size 5 --total 1 --threshold 1", "--info"),
        ("--size 5 --total 1 --success 1/2", "threshold"),
        ("--size 5 --total 1 --threshold 1 --success 2", "probability"),
        ("--size 5 --total 1 --threshold 1 --info 1 --plot bounds.doc", ".png"),
        ("--size 1e12 --total 1e12 --threshold 1 --info 1", "limit"),
    ],
)
def test_bad_input(cli, options, cause):
    run = cli("asf", "bound", *options.split())
    assert (run.code, run.out) == (2, "")
    assert cause in run.err


def test_gaps_leave_only_the_sharp_bounds():
    found = bound(Satisfactions(4, 13, levels=[0, 1, 4, 5]), 1, info=0)
    assert (found.theorem_5_2, found.theorem_5_3, found.sharpened_5_3) == (None, None, None)
    assert (found.sharp.exact, found.sharp_mean.exact) == (Fraction(13, 16), Fraction(13, 4))
    assert "without gaps" in found._repr_html_()


@pytest.mark.parametrize(
    "space", [Satisfactions(5, 6), Satisfactions(4, 9, cap=3), Satisfactions(4, 13, levels=[0, 1, 4, 5])]
)
def test_the_sharp_mean_against_an_optimiser(space):
    values, masses = (np.array(list(part), dtype=float) for part in (space.law().keys(), space.law().values()))
    constraints = [
        {"type": "eq", "fun": lambda p: p.sum() - 1},
        {"type": "ineq", "fun": lambda p: 0.3 - p @ np.log(p / masses)},
    ]
    best = minimize(
        lambda p: -p @ values, masses, bounds=[(1e-12, 1)] * len(masses), constraints=constraints, tol=1e-12
    )
    assert float(bound(space, info=0.3, unit="nats").sharp_mean) == pytest.approx(-best.fun, rel=1e-6)


@pytest.mark.parametrize("info", ["1e-300", "1e-40", "1e-5", "1/2", "1." + "9" * 80])
def test_the_tilt_meets_the_tail_on_two_levels(info):
    found = bound(Satisfactions(8, 2, cap=1), 1, info=info, digits=200)
    assert found.sharp.reached
    assert found.sharp_mean.reached
    assert max(found.sharp.lower, found.sharp_mean.lower) <= min(found.sharp.upper, found.sharp_mean.upper)


@pytest.mark.parametrize(
    ("space", "info"),
    [
        (Satisfactions(10**100, 3), "100"),
        (Satisfactions(2, 3000), "1e-9000"),
        (Satisfactions(5, "3e-900", "1e-900"), "1"),
        (Satisfactions(10**6, 10**3, cap=7), "2"),
        (Satisfactions(10**30, 7 * 10**30 - 9, cap=7), "1e-31"),
    ],
)
def test_extreme_scales_reach_their_digits(space, info):
    found = bound(space, space.step, info=info)
    assert found.sharp.reached
    assert found.sharp_mean.reached
    assert found.blind_mean.lower <= found.sharp_mean.upper


def test_too_many_levels_cost_only_the_sharp_mean():
    found = bound(Satisfactions(3, 1, "1e-9"), "1/2", info=0.1)
    assert found.sharp_mean is None
    assert "too many levels" in found.notes[0]
    assert float(found.blind) == pytest.approx(1 / 4)
    assert bound(Satisfactions(100, 10**5), info=1, digits=5000).sharp_mean is None


@pytest.mark.parametrize("wanted", ["0.3", "0.9", "0." + "9" * 70])
def test_the_least_information_is_the_inverse(wanted):
    space = Satisfactions(12, 4, "1/2", 1)
    wanted_mean = (1 + Fraction(wanted)) / 2
    for_success = least_information(space, 1, success=wanted, divergence="1/100", digits=120)
    for_mean = least_information(space, mean=wanted_mean, divergence="1/100", digits=120)
    assert for_success.reached
    assert for_mean.reached
    assert wanted in bound(space, 1, info=for_success, divergence="1/100", digits=30).sharp
    assert wanted_mean in bound(space, info=for_mean, divergence="1/100", digits=30).sharp_mean


def test_the_least_information_at_its_edges(ask):
    found = ask("--size 240000 --total 1 --step 1/2 --cap 1/2 --threshold 1/2 --success 1/19 --mean 1/38")
    assert found["least_info"] == pytest.approx(0.5906, abs=5e-5)
    assert found["least_info_mean"] == pytest.approx(found["least_info"])
    assert ask("--size 8 --total 1 --threshold 1 --success 1 --mean 1 --divergence 1")["least_info_mean"] == 2
    assert ask("--size 8 --total 1 --threshold 1 --success 1/8")["least_info"] == 0
    assert ask("--size 8 --total 1 --threshold 1 --success 1/2 --divergence inf")["least_info"] == 0
    beyond = ask("--size 8 --total 1 --threshold 2 --success 0.1 --mean 1.1 --divergence inf")
    assert beyond["least_info"] == beyond["least_info_mean"] == math.inf
    assert "No search reaches" in beyond["notes"]
    with pytest.raises(InputError, match="either"):
        least_information(Satisfactions(8, 1), 1)


def test_an_mpmath_number_is_an_amount():
    assert number(bound(Satisfactions(5, 1), 1, info=mpmath.mpf(1)).budget) == 1


def test_the_plot_draws_the_bounds(cli, tmp_path):
    space = Satisfactions(50, 3, cap=2)
    probability, mean = plot_bounds(space, 2).axes
    printed, repaired, sharp, _ = probability.lines
    info = sharp.get_xdata()[10]
    found = bound(space, 2, info=info)
    assert sharp.get_ydata()[10] == pytest.approx(float(found.sharp), rel=1e-3)
    assert repaired.get_ydata()[10] == pytest.approx(float(found.theorem_5_2), rel=1e-3)
    blind = entropy(map(float, space.law().values()))
    assert printed.get_ydata()[10] == pytest.approx((info + blind) / float(found.denominator), rel=1e-3)
    assert len(mean.lines) == 5
    for options in ("--size 1 --total 1 --threshold 9 --info inf", "--size 3 --total 2 --cap 1 --mean 0.9"):
        assert cli("asf", "bound", *options.split(), "--plot", tmp_path / "bounds.svg").code == 0
        assert (tmp_path / "bounds.svg").read_text().startswith("<?xml")
