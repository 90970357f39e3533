"""The printed, repaired and sharp bounds on a search, against its information."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.asf.bounds import Bounds, bound
from verify.asf.counts import Oversized
from verify.asf.space import Satisfactions
from verify.asf.units import amount, nats_per
from verify.errors import InputError
from verify.exact import balls
from verify.exact.functions import log
from verify.exact.numbers import short_text
from verify.exact.quantity import enclose
from verify.parallel import progress
from verify.report.plots.style import GREY, colour, new_figure, own_style, plain

_POINTS = 41
_DIGITS = 4
_SMALLEST, _LARGEST = Fraction(1, 10**100), Fraction(10**100)
_LABELS = {
    "theorem_5_2": "Theorem 5.2, repaired",
    "theorem_5_3": "Theorem 5.3, repaired",
    "sharpened_5_3": "Theorem 5.3, sharpened",
    "sharp": "sharp",
    "sharp_mean": "sharp",
}


@own_style()
def plot_bounds(
    space: Satisfactions, threshold: object = None, *, info: object = None, divergence: object = 0, unit: str = "bits"
) -> Figure:
    """The bounds on Pr(S(X) ≥ threshold) and on the mean, up to the information that makes the best level certain.

    The printed curve is the paper's formula as its example evaluates it, with H(S(X)|X) from a blind search. The
    repaired ones take the largest H(S(X)|X), and are left out where their hypotheses fail. `info` is marked.
    """
    if not _SMALLEST < space.highest < _LARGEST:
        raise InputError("a plot needs a largest satisfaction between 1e-100 and 1e100")
    scale = float(enclose(nats_per(unit)))
    reach = float(enclose(-log(space.tail(space.highest)), _DIGITS)) / scale or 1.0
    blind_entropy = _blind_entropy(space)
    # The sharp bounds start as a square root does, so the points crowd near zero.
    infos = 1.05 * reach * np.linspace(0, 1, _POINTS) ** 2
    found = [
        bound(space, threshold, info=value, divergence=divergence, unit=unit, digits=_DIGITS)
        for value in progress(infos.tolist(), "Plotting")
    ]
    numerators = np.array([float(it.budget) for it in found]) * scale + blind_entropy
    figure, panels = new_figure(1, 1 if threshold is None else 2)
    if (level := found[0].threshold) is not None:
        _printed(panels[0], infos, numerators, space, -(-level // space.step) * space.step, 1)
        _curves(panels[0], infos, found, {"theorem_5_2": 0, "sharp": 2}, "blind")
        panels[0].set(ylabel=f"Pr(S(X) ≥ {plain(short_text(level))})", ylim=(0, 1.1))
    _printed(panels[-1], infos, numerators, space, space.step, float(min(space.cap, _LARGEST)))
    _curves(panels[-1], infos, found, {"theorem_5_3": 0, "sharpened_5_3": 3, "sharp_mean": 2}, "blind_mean")
    panels[-1].set(ylabel="mean satisfaction q", ylim=(0, 1.1 * float(space.highest)))
    for axes in panels:
        axes.set(xlabel=f"information I(S;F) ({unit})", xlim=(0, infos[-1]))
        if info is not None:
            axes.axvline(float(enclose(amount(info, "info"))), color=GREY, linewidth=0.8, label="given I")
        axes.legend(frameon=False, fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)
    figure.set_figheight(4.4)
    figure.suptitle(str(space)[:100], fontsize=10)
    return figure


def _curves(axes: Axes, infos: np.ndarray, found: Sequence[Bounds], colours: dict[str, int], blind: str) -> None:
    for name, index in colours.items():
        if getattr(found[0], name) is None:
            _absent(axes, f"{_LABELS[name]}: does not apply")
        else:
            axes.plot(infos, [float(getattr(it, name)) for it in found], color=colour(index), label=_LABELS[name])
    axes.axhline(float(getattr(found[0], blind)), color=GREY, linestyle=":", label="blind query")


def _printed(
    axes: Axes, infos: np.ndarray, numerators: np.ndarray, space: Satisfactions, level: Fraction, factor: float
) -> None:
    if space.completions(0) > space.completions(level) > 0 and np.isfinite(numerators).all():
        values = factor * numerators / float(enclose(space.denominator(level), _DIGITS))
        axes.plot(infos, values, color=colour(1), linestyle="--", label="as printed, with blind H: not a bound")
    else:
        _absent(axes, "as printed: no positive, finite value")


def _absent(axes: Axes, label: str) -> None:
    axes.plot([], [], " ", label=label)


def _blind_entropy(space: Satisfactions) -> float:
    try:
        with balls.precision(128):
            return -sum(float(mass * mass.log()) for mass in space.law_balls().values())
    except Oversized:
        raise InputError("there are too many levels to plot; use a coarser step") from None
