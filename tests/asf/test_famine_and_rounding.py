import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import beta

from verify import InputError
from verify.asf import famine, rounding, simplex


def test_the_proportion_beside_the_theorem(cli):
    found = cli("asf", "famine", "--weights", "2/5,0.4, 1/5,0", "--total", 10, "--threshold", 3, "--json").json
    assert (found["proportion"]["exact"], found["theorem_5_1"]["exact"]) == ("9/32", "5/6")


def test_the_proportion_against_sampling():
    weights = ["0.3", "0.3", "0.25", "0.1", "0.05", "0"]
    scores = np.random.default_rng(0).dirichlet(np.ones(6), 200_000) @ np.array(weights, dtype=float)
    for t in (0.05, 0.1, 0.2, 0.25):
        assert float(famine(weights, 1, t).proportion) == pytest.approx(np.mean(scores >= t), abs=0.004)


def test_a_hundred_elements():
    n, t = 100, 0.1
    worst = max(float(famine([Fraction(1, j)] * j + [0] * (n - j), 1, t).proportion) for j in range(1, 11))
    assert worst == pytest.approx(max(beta.sf(j * t, j, n - j) for j in range(1, 11)))
    assert worst < n * t * (n * (1 - t) / (n - 1)) ** (n - 1) == pytest.approx(8.0e-4, abs=5e-6)
    assert famine([1] + [0] * 99, 1, t).theorem_5_1.exact == Fraction(1, 10)


def test_a_long_answer_is_enclosed(monkeypatch):
    weights = [Fraction(i * i, 9455) for i in range(1, 31)]
    exact = famine(weights, 1, "0.05").proportion.exact
    monkeypatch.setattr(simplex, "_MAX_EXACT_BITS", 1000)
    enclosed = famine(weights, 1, "0.05").proportion
    assert enclosed.exact is None
    assert enclosed.reached
    assert exact in enclosed


@pytest.mark.parametrize(
    ("weights", "total", "threshold", "proportion", "theorem"),
    [
        (["1/2", "1/2"], 1, "1/2", 1, 1),
        (["1/2", "1/2"], 1, "0.51", 0, Fraction(50, 51)),
        ([1, 0], 1, 1, 0, Fraction(1, 2)),
        ([1], 2, 1, 1, 2),
        ([1, 0], 0, 1, 0, 0),
        ([1, 0], 0, 0, 1, None),
        ([1, 0], 1, -1, 1, None),
    ],
)
def test_famine_edges(weights, total, threshold, proportion, theorem):
    found = famine(weights, total, threshold)
    assert (found.proportion.exact, found.theorem_5_1 and found.theorem_5_1.exact) == (proportion, theorem)
    assert bool(found.notes) == (theorem is None or theorem >= 1)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [("1,1", "sum to 1, not 2"), ("2,-1", "entry 2"), ("1,", "entry 2"), (",".join(["1/5000,0"] * 5000), "limit")],
    ids=range(4),
)
def test_bad_weights(cli, weights, cause):
    run = cli("asf", "famine", "--weights", weights, "--total", 1, "--threshold", "1e-4")
    assert run.code == 2
    assert cause in run.err


def test_rounding_by_hand():
    found = rounding([0.9, 0.6, 0.1], 0.6, [0.5, 0.25, 0.25], [0.25, 0.25, 0.5])
    assert found.target == (1, 1, 0)
    assert (found.shift.exact, found.gap.exact) == (Fraction(1, 8), Fraction(1, 8))
    assert (found.lemma_5_4.exact, found.sharpened.exact) == (Fraction(3, 5), Fraction(7, 10))
    assert float(found.theorem_5_5) == pytest.approx(2 * math.sqrt(math.log(2) / 8) + 0.6)
    assert "vacuous" in found.notes[0]


def test_rounding_edges():
    assert float(rounding([1, 0], "1/2", [1, 0], [0, 1]).theorem_5_5) == math.inf
    assert rounding([0, 0], "1/2", [1, 0], [0, 1]).theorem_5_5.exact == Fraction(1, 2)
    outside = rounding([2], "1/2", [1])
    assert (outside.gap.exact, outside.lemma_5_4, outside.theorem_5_5, outside.sharpened) == (1, None, None, None)
    with pytest.raises(InputError, match="2 entries"):
        rounding([1, 0], "1/2", [1])
