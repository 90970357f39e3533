"""Plots of a recovered path: its two frontiers, its loss-scaling curves, and its margins."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.learning.faults import HEADLINES
from verify.learning.recovery import Recovery, Setting
from verify.report.plots.style import GREY, SEQUENTIAL, colour, new_figure, own_style, plain

if TYPE_CHECKING:  # these load scikit-learn, which would slow `recover`
    from verify.learning.experiment import Experiment
    from verify.learning.margins import Margins

_LINES = {"loss": "training loss", "certificate": "certificate", "held_out_loss": "held-out loss"}
_MOST_LABELS = 8


@own_style()
def recovery_figure(recovery: Recovery) -> Figure:
    figure, (curves, frontiers) = new_figure(1, 2)
    _scaling_curves(curves, recovery.settings)
    _frontiers(frontiers, recovery, "setting")
    return figure


@own_style()
def audit_figure(audit: "Margins") -> Figure:
    figure, (curves, frontiers, margins, shannon) = new_figure(2, 2)
    figure.suptitle(plain(audit.learner))
    _scaling_curves(curves, audit.settings, audit.control)
    _frontiers(frontiers, audit, audit.control)
    _margins(margins, audit)
    _shannon_projection(shannon, audit)
    return figure


@own_style()
def experiment_figure(experiment: "Experiment") -> Figure:
    count = len(experiment.learners)
    figure, panels = new_figure(3, count, size=(4.0 * count, 9.0))
    figure.suptitle("The hedging paper's Appendix C, with constants of our own")
    for column, result in enumerate(experiment.learners):
        curves, frontiers, shannon = panels[column::count]
        _scaling_curves(curves, result.settings, result.control)
        curves.set_title(result.learner, fontweight="bold")
        _frontiers(frontiers, result, result.control)
        _shannon_projection(shannon, result)
    return figure


def _scaling_curves(axes: Axes, settings: Sequence[Setting], control: str = "setting") -> None:
    shades = matplotlib.colormaps[SEQUENTIAL](np.linspace(0, 0.9, len(settings)))
    labelled = _labelled(len(settings))
    for index, (setting, shade) in enumerate(zip(settings, shades, strict=True)):
        label = plain(setting.setting) if index in labelled else None
        axes.plot(setting.scales, setting.losses, ".-", color=shade, markersize=3, linewidth=1, label=label)
    smallest = min((scale for setting in settings for scale in setting.scales if scale), default=1)
    if smallest < 0.01:
        axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(smallest)), linscale=0.5)
        axes.set_xlim(0, 1.3)
    axes.set(title="Loss as it is scaled", xlabel="scale t", ylabel="original loss L(t)")
    axes.legend(title=control, fontsize=7, title_fontsize=8, ncols=2)


def _frontiers(axes: Axes, recovery: Recovery, control: str) -> None:
    """Against native information, or against the settings if that could not be recovered."""
    native = [setting for setting in recovery.settings if setting.information is not None]
    if len(native) > 1 or len(native) == len(recovery.settings):
        _losses(axes, [setting.information for setting in native], native)
        left_out = len(recovery.settings) - len(native)
        axes.set_title("Both frontiers" + f" ({left_out} of the settings left out)" * bool(left_out))
        axes.set_xlabel("native information (its unit is arbitrary)")
    else:
        _losses(axes, range(len(recovery.settings)), recovery.settings)
        _setting_ticks(axes, recovery.settings, control)
        axes.set_title(f"The native coordinate cannot be recovered:\n{HEADLINES[recovery.faults[0]]}", fontsize=10)


def _shannon_projection(axes: Axes, margins: "Margins") -> None:
    _losses(axes, [setting.shannon_information for setting in margins.settings], margins.settings)
    axes.set(title="Shannon projection", xlabel="I(sample; codeword) (nats)")


def _margins(axes: Axes, margins: "Margins") -> None:
    axes.axhline(0, color=GREY, linewidth=1)
    _line(axes, range(len(margins.settings)), margins.settings, "margin", color=colour(3))
    _setting_ticks(axes, margins.settings, margins.control)
    axes.set(title="Margin", ylabel="certificate − held-out loss")


def _losses(axes: Axes, positions: Sequence[Any], settings: Sequence[Setting]) -> None:
    for index, (name, label) in enumerate(_LINES.items()):
        if hasattr(settings[0], name):
            _line(axes, positions, settings, name, color=colour(index), label=label, linestyle=("-", "--", "-.")[index])
    bracket = _values(settings, "certificate_lower"), _values(settings, "certificate_upper")
    axes.fill_between(positions, *bracket, color=colour(1), alpha=0.15, linewidth=0, label="Riemann bracket")
    axes.set_ylabel("loss")
    axes.legend(fontsize=8)


def _line(axes: Axes, positions: Sequence[Any], settings: Sequence[Setting], name: str, **style: Any) -> None:
    """A statistic, with a bar for each bootstrap interval."""
    axes.plot(positions, _values(settings, name), marker="o", markersize=3.5, **style)
    bars = np.array([getattr(setting, f"{name}_interval") or (np.nan, np.nan) for setting in settings])
    axes.vlines(positions, *bars.T, color=style["color"], linewidth=1)


def _values(settings: Sequence[Setting], name: str) -> np.ndarray:
    return np.array([getattr(setting, name) for setting in settings], dtype=float)


def _setting_ticks(axes: Axes, settings: Sequence[Setting], control: str) -> None:
    shown = _labelled(len(settings))
    labels = [plain(settings[index].setting) for index in shown]
    axes.set_xticks(shown, labels, rotation=30 * (max(map(len, labels)) > 6))
    axes.set_xlabel(control)


def _labelled(count: int) -> list[int]:
    return np.linspace(0, count - 1, min(count, _MOST_LABELS)).round().astype(int).tolist()
