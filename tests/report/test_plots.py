import math
from fractions import Fraction

import numpy as np
import pytest

import verify
from verify.report.plots.frontiers import plot_frontiers
from verify.report.plots.generators import plot_generators, plot_tails
from verify.report.plots.hedge import plot_hedge
from verify.report.plots.style import new_figure, plain, render

PEARSON = verify.generator("pearson")


@pytest.mark.parametrize("kind", ["png", "pdf", "svg"])
def test_a_plot_is_the_same_file_each_time_whatever_its_labels(kind):
    def drawn():
        figure, (axes,) = new_figure(size=(3, 2))
        axes.plot([0, 1], label=plain("_$\\nonsense{$ 雨\n"))
        assert len(axes.legend().get_texts()) == 1
        return render(figure, kind)

    assert drawn() == drawn()


def test_generator_and_tail_curves_are_pearsons():
    r, f = plot_generators([PEARSON]).axes[0].lines[0].get_data()
    assert f == pytest.approx((r - 1) ** 2)
    information, upper = plot_tails([PEARSON], Fraction(1, 2), Fraction(1, 5)).axes[0].lines[0].get_data()
    assert upper == pytest.approx(np.minimum(1, (1 + np.sqrt(information)) / 2))


def test_the_plotted_effective_loss_is_level():
    problem = verify.Problem(None, [[0, 1], [1, 0]], ["$a", "b$"])
    figure = plot_hedge(problem, verify.solve_fast(problem, "kl", 2), "title")
    assert np.asarray(figure.axes[3].images[0].get_array()) == pytest.approx(math.log(2 / (1 + math.exp(-2))) / 2)


def test_the_plotted_frontier_is_pearsons():
    traced = verify.frontier(verify.Problem(None, [[0, 1], [1, 0]]), "pearson", points=6)
    information, loss = plot_frontiers([traced]).axes[0].lines[0].get_data()
    assert np.array(loss) == pytest.approx((1 - np.sqrt(information)) / 2, abs=1e-7)


@pytest.mark.parametrize("plot", ["generators", "simplex", "tails", "hedge"])
def test_each_command_writes_its_file(plot, cli, tmp_path):
    cli("example", "triage", "--out", tmp_path)
    arguments = [tmp_path / "triage.csv", "--beta", 1] if plot == "hedge" else ["-log(r)", "total-variation"]
    assert cli("plot", plot, *arguments, "--out", tmp_path / "p.svg").code == 0
    assert "<svg" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize(
    "arguments",
    [("simplex", "--q", "1/2,1/2"), ("simplex", "--q", "1,0,0"), ("tails", "--q", "2"), ("generators", "r^")],
)
def test_bad_input_writes_nothing(arguments, cli, tmp_path):
    assert cli("plot", *arguments, "--out", tmp_path / "p.png").code == 2
    assert not list(tmp_path.iterdir())
