"""The hedge: how the optimum's costs ℓ + C* come to be level across the actions that it uses."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.channels.fast import FastSolution
from verify.channels.problem import Problem
from verify.report.plots.style import DIVERGING, SEQUENTIAL, new_figure, own_style, plain

_MOST_PRINTED = 8
_MOST_TICKS = 12


@own_style()
def plot_hedge(problem: Problem, solution: FastSolution, title: str) -> Figure:
    """The loss, the optimal channel, its hedge and the effective loss. Grey cells are infinite or undefined."""
    figure, panels = new_figure(1, 4, size=(13, 3.6), sharey=True)
    hedge = np.where(np.isfinite(solution.hedge), solution.hedge, np.nan)
    reach = np.nan_to_num(np.abs(hedge)).max() or 1
    _heat_map(panels[0], problem.loss_array, r"loss $\ell$", SEQUENTIAL)
    _heat_map(panels[1], solution.channel, "channel $W$", SEQUENTIAL, (0, None))
    _heat_map(panels[2], hedge, "hedge $C^*$", DIVERGING, (-reach, reach))
    _heat_map(panels[3], problem.loss_array + hedge, r"effective loss $\ell + C^*$", SEQUENTIAL)
    for axes in panels:
        axes.set_xticks(*_ticks(problem.actions), rotation=35, ha="right", rotation_mode="anchor")
    panels[0].set_yticks(*_ticks(problem.stimuli))
    figure.suptitle(plain(title), fontsize=11)
    return figure


def _heat_map(
    axes: Axes, values: np.ndarray, title: str, shades: str, limits: tuple[float | None, float | None] = (None, None)
) -> None:
    colours = colormaps[shades].with_extremes(bad="#DDDDDD")
    image = axes.imshow(values, colours, aspect="auto", interpolation="nearest", vmin=limits[0], vmax=limits[1])
    axes.grid(False)
    axes.set_title(title, fontsize=10)
    if max(values.shape) > _MOST_PRINTED:
        axes.figure.colorbar(image, ax=axes)
        return
    noise = 1e-9 * np.abs(values[np.isfinite(values)]).max(initial=0)
    for row, column in product(*map(range, values.shape)):
        value = values[row, column]
        text = "—" if np.isnan(value) else "∞" if np.isinf(value) else f"{value if abs(value) > noise else 0:.3g}"
        dark = np.isfinite(value) and np.dot(colours(image.norm(value))[:3], (0.3, 0.59, 0.11)) < 0.5
        axes.text(column, row, text, ha="center", va="center", fontsize=8, color="white" if dark else "black")


def _ticks(names: Sequence[str]) -> tuple[range, list[str]]:
    places = range(0, len(names), -(-len(names) // _MOST_TICKS))
    return places, [plain(names[place]) for place in places]
