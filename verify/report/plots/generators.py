"""Generators: their shapes, their contours on the simplex, and the tail bounds that they give."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.errors import InputError
from verify.generators.model import Generator
from verify.report.plots.style import GREY, SEQUENTIAL, colour, new_figure, own_style, plain

_CORNERS = np.array([[0, 0], [1, 0], [0.5, math.sqrt(3) / 2]])
_SIMPLEX_STEPS = 180
_SIMPLEX_COLUMNS = 3
_LEVELS = (0.01, 0.03, 0.1, 0.2, 0.4, 0.8)


@own_style()
def plot_generators(generators: Sequence[Generator]) -> Figure:
    """f, its slope f′, which shapes the hedge, and its conjugate f*."""
    figure, (values, slopes, conjugates) = new_figure(1, 3, size=(11, 3.3))
    ratios, levels = np.linspace(0, 4, 1601), np.linspace(-3, 2, 2001)
    for generator in generators:
        values.plot(ratios, generator.floats.f(ratios), label=plain(generator.name))
        slopes.plot(ratios, generator.floats.derivative(ratios))
        conjugates.plot(levels, generator.floats.conjugate(levels))
    values.set(xlabel="likelihood ratio $r$", ylabel=f"$f(r)${_unit(generators)}", ylim=(-0.1, 3))
    slopes.set(xlabel="likelihood ratio $r$", ylabel="$f'(r)$", ylim=(-3, 3))
    conjugates.set(xlabel="$y$", ylabel="$f^*(y)$", ylim=(-2, 3))
    figure.legend(loc="outside right center", frameon=False, fontsize=9)
    return figure


@own_style()
def plot_simplex(generators: Sequence[Generator], reference: Sequence[Fraction]) -> Figure:
    """Contours of D_f(P‖Q) over all distributions P on three outcomes, for the reference Q."""
    if len(reference) != 3 or min(reference) < Fraction(1, 10**12) or sum(reference) != 1:
        raise InputError("Q must be three masses of at least 1e-12 that sum to 1, such as 1/2,1/4,1/4")
    columns = min(len(generators), _SIMPLEX_COLUMNS)
    rows = math.ceil(len(generators) / columns)
    figure, panels = new_figure(rows, columns, size=(1.1 + 3.2 * columns, 3.1 * rows))
    steps = range(_SIMPLEX_STEPS + 1)
    masses = np.array([(i, j, _SIMPLEX_STEPS - i - j) for i in steps for j in steps[: len(steps) - i]]) / _SIMPLEX_STEPS
    q, (across, up) = np.array(reference, dtype=float), (masses @ _CORNERS).T
    for axes in panels:
        axes.set(aspect="equal", xlim=(-0.08, 1.08), ylim=(-0.1, 0.95))
        axes.set_axis_off()
    for axes, generator in zip(panels, generators, strict=False):
        divergences = np.clip(generator.floats.f(masses / q) @ q, 0, 10 * _LEVELS[-1])
        filled = axes.tricontourf(
            across,
            up,
            divergences,
            levels=(0, *_LEVELS),
            colors=colormaps[SEQUENTIAL](np.linspace(0, 1, len(_LEVELS) + 1)),
            extend="max",
        )
        _frame_simplex(axes, q, plain(generator.name))
    figure.colorbar(
        filled, ax=panels, shrink=0.8 / rows**0.5, label=r"$D_f(P\,\Vert\,Q)$" + _unit(generators), format="%g"
    )
    return figure


def _unit(generators: Sequence[Generator]) -> str:
    """For an axis, if all of them are measured in the same one."""
    unit, *others = {generator.unit for generator in generators}
    return f" ({unit})" if unit and not others else ""


def _frame_simplex(axes: Axes, reference: np.ndarray, title: str) -> None:
    axes.plot(*_CORNERS[[0, 1, 2, 0]].T, color=GREY, linewidth=0.8)
    axes.plot(*reference @ _CORNERS, marker="+", color="white")
    for outcome, (corner, shift) in enumerate(zip(_CORNERS, [(-5, -7), (5, -7), (0, 7)], strict=True), 1):
        axes.annotate(str(outcome), corner, shift, textcoords="offset points", ha="center", va="center", fontsize=9)
    axes.set_title(title, fontsize=10)


@own_style()
def plot_tails(generators: Sequence[Generator], q: Fraction, information: Fraction) -> Figure:
    """The upper and lower tails of (15): against the information at this q, and against q at this information."""
    from verify.generators.fast_tails import tail_fast

    if not 0 <= q <= 1:
        raise InputError("q must be between 0 and 1")
    if not Fraction(1, 10**100) <= information <= 10**100:
        raise InputError("the information must be between 1e-100 and 1e100")
    figure, (by_information, by_probability) = new_figure(1, 2, sharey=True)
    # Tails rise as square roots from both origins, so the grids are densest there.
    budgets = 10 * float(information) * np.linspace(0, 1, 300) ** 2
    probabilities = np.sin(np.linspace(0, math.pi / 2, 300)) ** 2
    for index, generator in enumerate(generators):
        for lower, dashes in ((False, "-"), (True, "--")):
            style: dict[str, Any] = {"color": colour(index), "linestyle": dashes, "linewidth": 1.1 if lower else 1.6}
            label = None if lower else plain(generator.name)
            by_information.plot(budgets, tail_fast(generator, float(q), budgets, lower=lower), label=label, **style)
            by_probability.plot(
                probabilities, tail_fast(generator, probabilities, float(information), lower=lower), **style
            )
    by_information.plot([], [], color=GREY, label="upper tail")
    by_information.plot([], [], color=GREY, linestyle="--", label="lower tail")
    by_probability.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=0.8)
    by_information.set(
        xlabel=f"information $I${_unit(generators)}, at $q$ = {float(q):.4g}", ylabel="joint probability $P$"
    )
    by_probability.set(xlabel=f"product probability $q$, at $I$ = {float(information):.4g}{_unit(generators)}")
    figure.legend(loc="outside right center", frameon=False, fontsize=9)
    return figure
