"""Frontiers: loss against information, and against β."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from verify.channels.frontier.tracing import Frontier
from verify.generators.reading import IN_BITS
from verify.report.plots.style import GREY, colour, new_figure, own_style, plain

_RING: dict[str, Any] = {"marker": "o", "markersize": 4.5, "markerfacecolor": "white"}


@own_style()
def plot_frontiers(frontiers: Sequence[Frontier]) -> Figure:
    """The lower and certificate curves of each frontier, with a ring at each transition."""
    figure, (plane, path) = new_figure(1, 2, sharey=True)
    for index, frontier in enumerate(frontiers):
        _draw(plane, frontier, "information", colour(index))
        _draw(path, frontier, "beta", colour(index))
    maximize = frontiers[0].problem.maximize
    plane.set(xlabel=f"information $I$ ({_measure(frontiers)})", ylabel=_mean(frontiers[0]))
    path.set(xlabel=r"$\beta$", xscale="log")
    if np.divide(*path.get_xlim()) > 1e-3:
        path.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        path.xaxis.set_major_formatter("{x:g}")
        path.xaxis.set_minor_formatter(NullFormatter())
    _hide_unbounded_certificates(plane, frontiers)
    keys = [Line2D([], [], color=colour(i), label=_label(it)) for i, it in enumerate(frontiers)]
    keys += [
        Line2D([], [], color=GREY, label="utility $U$" if maximize else "loss $L$"),
        Line2D([], [], color=GREY, linestyle="--", label=rf"certificate ${'U -' if maximize else 'L +'} I/\beta$"),
    ]
    if any(frontier.transitions for frontier in frontiers):
        keys.append(Line2D([], [], color=GREY, linestyle="", label="transition", **_RING))
    figure.legend(handles=keys, loc="outside right center", frameon=False, fontsize=9)
    return figure


def _mean(frontier: Frontier) -> str:
    return "utility" if frontier.problem.maximize else "loss"


def _measure(frontiers: Sequence[Frontier]) -> str:
    names = {frontier.plane.name.removesuffix(IN_BITS) for frontier in frontiers}
    units = {frontier.plane.unit for frontier in frontiers}
    name = plain(*names) if len(names) == 1 else "each generator's own"
    return f"{name}, {units.pop()}" if len(units) == 1 and None not in units else name


def _label(frontier: Frontier) -> str:
    return plain(frontier.generator.name.removesuffix(IN_BITS)) + "\n(convexity assumed)" * frontier.assumed_convex


def _draw(axes: Axes, frontier: Frontier, across: str, shade: str) -> None:
    xs = [getattr(point, across) for point in frontier.points]
    axes.plot(xs, [getattr(point, _mean(frontier)) for point in frontier.points], color=shade, linewidth=1.6)
    axes.plot(xs, [point.certificate for point in frontier.points], color=shade, linewidth=1.1, linestyle="--")
    sides = [side for transition in frontier.transitions or () for side in (transition.before, transition.after)]
    axes.plot(
        [getattr(it, across) for it in sides],
        [getattr(it, _mean(frontier)) for it in sides],
        color=shade,
        linestyle="",
        **_RING,
    )


def _hide_unbounded_certificates(axes: Axes, frontiers: Sequence[Frontier]) -> None:
    """Where forbidden pairs force some information, I/β has no bound as β falls, and would flatten every curve."""
    points = [point for frontier in frontiers for point in frontier.points]
    sign = frontiers[0].problem.sign
    losses = np.array([point.loss for point in points])
    if (span := np.ptp(losses)) > 0 and max(sign * point.certificate for point in points) > losses.max() + 2 * span:
        top = max(losses.max() + span, *(sign * frontier.points[-1].certificate + span for frontier in frontiers))
        axes.set_ylim(*sorted([sign * (losses.min() - span / 20), sign * top]))
