"""The plots of the report."""

from fractions import Fraction

from matplotlib.figure import Figure

from verify.asf import Satisfactions
from verify.channels.fast import solve_fast
from verify.channels.frontier.tracing import frontier
from verify.examples import example_text
from verify.files.problems import parse_problem
from verify.generators.reading import generator
from verify.report.plots.asf import plot_bounds
from verify.report.plots.frontiers import plot_frontiers
from verify.report.plots.generators import plot_generators, plot_simplex, plot_tails
from verify.report.plots.hedge import plot_hedge

_EXAMPLE = "umbrella.csv"


def gallery() -> list[tuple[str, Figure]]:
    """Each figure, after its caption."""
    usual = [generator(name) for name in ("kl", "pearson", "hellinger", "reverse-kl", "total-variation", "triangular")]
    problem = parse_problem(example_text(_EXAMPLE), _EXAMPLE)
    return [
        ("Generators, their slopes and their conjugates.", plot_generators(usual)),
        (
            "Contours of each divergence from the uniform law on three points.",
            plot_simplex(usual, [Fraction(1, 3)] * 3),
        ),
        ("How far information can move an event's probability.", plot_tails(usual, Fraction(1, 10), Fraction(1, 10))),
        (
            f"Lower and certificate curves of the example {_EXAMPLE}, each in its generator's own plane.",
            plot_frontiers([frontier(problem, each, transitions=False) for each in usual[:3]]),
        ),
        (
            f"The optimal channel of {_EXAMPLE} and its hedge, which evens out the effective loss.",
            plot_hedge(problem, solve_fast(problem, "kl", 2), "β = 2, kl"),
        ),
        (
            "Bounds on a search of 1,000 elements whose satisfactions, from 0 to 3, add up to 12.",
            plot_bounds(Satisfactions(size=1000, total=12, cap=3), 2),
        ),
    ]
