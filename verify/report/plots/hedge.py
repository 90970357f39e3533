"""The hedge: how the optimum's costs ℓ + C* come to be level across the actions that it uses."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from verify.channels.fast import FastSolution
from verify.channels.problem import Problem
from verify.report.plots.fonts import font_for
from verify.report.plots.style import DIVERGING, GREY, SEQUENTIAL, new_figure, own_style, plain

_MOST_PRINTED = 8
_MOST_TICKS = 30
_LONGEST_NAME = 24
# Beyond this many rows or columns, cells are averaged, so that none falls between two pixels.
_MOST_PIXELS = 500


@own_style()
def plot_hedge(problem: Problem, solution: FastSolution, title: str) -> Figure:
    """The loss, the optimal channel, its hedge and the effective loss. Grey cells are infinite or undefined."""
    rows, columns = np.arange(problem.shape[0]), _shown_actions(solution)
    small = len(columns) <= _MOST_PRINTED
    height = float(np.clip(0.17 * len(rows), 2.6, 4.6)) + 1
    figure, panels = new_figure(
        *((1, 4) if small else (2, 2)), size=(13, height * (1 if small else 2)), sharex=True, sharey=True
    )
    loss, hedge = problem.loss_array[:, columns], solution.hedge[:, columns]
    hedge = np.where(np.isfinite(hedge), hedge, np.nan)
    reach = np.nan_to_num(np.abs(hedge)).max() or 1
    name, effective = (
        ("utility $u$", "utility $u - C^*$") if problem.maximize else (r"loss $\ell$", r"loss $\ell + C^*$")
    )
    _heat_map(panels[0], problem.sign * loss, name, SEQUENTIAL)
    _heat_map(panels[1], solution.channel[:, columns], "channel $W$", SEQUENTIAL, (0, None))
    _heat_map(panels[2], hedge, "hedge $C^*$", DIVERGING, (-reach, reach))
    _heat_map(panels[3], problem.sign * (loss + hedge), f"effective {effective}", SEQUENTIAL)
    for axes in panels:
        _name_ticks(
            axes.xaxis, problem.actions, columns, rotation=35 if small else 60, ha="right", rotation_mode="anchor"
        )
        _name_ticks(axes.yaxis, problem.stimuli, rows)
    figure.suptitle(plain(title), fontsize=11)
    if notes := [*hedge_notes(solution), *solution.generator.notes]:
        figure.supxlabel("\n".join(notes).replace("$", r"\$"), fontsize=8, color=GREY)
    return figure


@own_style()
def hedge_notes(solution: FastSolution) -> list[str]:
    """What the plot leaves out."""
    problem, columns = solution.problem, _shown_actions(solution)
    ticks = [(problem.actions, columns), (problem.stimuli, np.arange(problem.shape[0]))]
    notes = [f"only the {len(columns):,} actions in use, of {problem.shape[1]:,}, are drawn"] * (
        len(columns) < problem.shape[1]
    )
    if any(font_for(_short(names[index])) is None for names, shown in ticks for index in shown[_ticks(shown)]):
        notes.append("no installed font has the characters of some names, so they are numbered in the table's order")
    return notes


def _shown_actions(solution: FastSolution) -> np.ndarray:
    """An unused action has no hedge. Among many, it would only squeeze the others."""
    count = solution.problem.shape[1]
    return np.array(solution.support) if count > _MOST_PRINTED and solution.support else np.arange(count)


def _heat_map(
    axes: Axes, values: np.ndarray, title: str, shades: str, limits: tuple[float | None, float | None] = (None, None)
) -> None:
    colours = colormaps[shades].with_extremes(bad="#DDDDDD")
    image = axes.imshow(
        values,
        colours,
        aspect="auto",
        interpolation="nearest" if max(values.shape) <= _MOST_PIXELS else "auto",
        vmin=limits[0],
        vmax=limits[1],
    )
    axes.grid(False)
    axes.set_title(title, fontsize=10)
    if values.shape[1] > _MOST_PRINTED or len(values) > 2 * _MOST_PRINTED:
        axes.figure.colorbar(image, ax=axes)
        return
    noise = 1e-9 * np.abs(values[np.isfinite(values)]).max(initial=0)
    for row, column in product(*map(range, values.shape)):
        value = values[row, column]
        text = "—" if np.isnan(value) else "∞" if np.isinf(value) else f"{value if abs(value) > noise else 0:.3g}"
        dark = np.isfinite(value) and np.dot(colours(image.norm(value))[:3], (0.3, 0.59, 0.11)) < 0.5
        axes.text(column, row, text, ha="center", va="center", fontsize=8, color="white" if dark else "black")


def _name_ticks(axis: Axis, names: Sequence[str], shown: np.ndarray, **style: Any) -> None:
    places = _ticks(shown)
    fonts = {index: font_for(_short(names[index])) for index in shown[places]}
    axis.set_ticks(
        places, [_short(names[index]) if font else f"#{index + 1}" for index, font in fonts.items()], **style
    )
    for label, font in zip(axis.get_ticklabels(), fonts.values(), strict=False):
        if font:
            label.set_fontproperties(font)
        label.set_fontsize(9 if len(places) <= _MOST_TICKS / 2 else 7)


def _ticks(shown: np.ndarray) -> np.ndarray:
    return np.arange(0, len(shown), math.ceil(len(shown) / _MOST_TICKS))


def _short(name: str) -> str:
    """Long names often differ only at their ends, so the middle is what is cut."""
    half = _LONGEST_NAME // 2
    return plain(name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}")
