"""From runs on scaled losses to a learner's certificate, β and native information."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from verify.learning import faults
from verify.learning.bootstrap import Interval, interval
from verify.learning.curves import Curve
from verify.learning.faults import HEADLINES, Fault, Inspector
from verify.learning.native import native_path
from verify.learning.runs import Runs

_FEW_REPLICATES = 10


@dataclass(frozen=True)
class Setting:
    """One operating point. What cannot be recovered is None. Intervals are 95% percentile bootstrap intervals."""

    setting: str
    faults: tuple[Fault, ...]
    scales: tuple[float, ...] = field(repr=False)
    losses: tuple[float, ...] = field(repr=False)
    certificate_lower: float | None
    certificate_upper: float | None
    loss: float | None
    loss_interval: Interval | None
    certificate: float | None
    certificate_interval: Interval | None
    gap: float | None
    gap_interval: Interval | None
    beta: float | None
    beta_interval: Interval | None
    information: float | None
    information_interval: Interval | None


@dataclass(frozen=True)
class Recovery:
    """The settings along the path. β is 1 at the first one that has it, which fixes the unit of information."""

    settings: Sequence[Setting]
    notes: Sequence[str]

    @property
    def faults(self) -> list[Fault]:
        return [fault for fault in Fault if any(fault in setting.faults for setting in self.settings)]

    @property
    def admissible(self) -> bool:
        """Whether nothing was found that breaks the method. It does not show that the learner is an optimiser."""
        return not self.faults

    @property
    def verdict(self) -> str:
        if self.admissible:
            widest = max(self.settings, key=lambda it: it.gap or 0)
            return (
                "Nothing in these runs breaks the method. The learner hedges a rise in its loss of up to the gap, "
                f"which is largest at setting {widest.setting}: {widest.gap:.3g} on a loss of {widest.loss:.3g}."
            )
        shown = [fault for fault in self.faults if any(fault in _named(it.faults) for it in self.settings)]
        reasons = "; ".join(HEADLINES[fault] for fault in shown)
        sound = sum(not setting.faults for setting in self.settings)
        if not sound:
            return f"The method means nothing on these runs: {reasons}."
        return f"The method breaks at {len(self.settings) - sound} of {len(self.settings)} settings: {reasons}."

    def to_json(self) -> dict[str, Any]:
        summary = {"admissible": self.admissible, "verdict": self.verdict, "faults": self.faults, "notes": self.notes}
        return summary | {"settings": [asdict(setting) for setting in self.settings]}

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Headings and rows of text, for a terminal or a notebook."""
        rows = [
            [
                it.setting,
                figure(it.loss, it.loss_interval),
                figure(it.certificate, it.certificate_interval),
                f"{figure(it.certificate_lower)} to {figure(it.certificate_upper)}",
                figure(it.gap, it.gap_interval),
                figure(it.beta, it.beta_interval),
                figure(it.information, it.information_interval),
            ]
            for it in self.settings
        ]
        return ["setting", "loss", "certificate", "bracket", "gap", "β", "information"], rows

    def _repr_html_(self) -> str:
        from verify.exact.display import html_table

        return html_table(*self.table(), caption=" ".join([self.verdict, *self.notes]))


def recover(runs: Iterable[Sequence[Any]], seed: int = 0) -> Recovery:
    """Apply the reconstructed equations (23) and (24) to runs `(setting, scale, loss)` or `(…, replicate)`.

    `loss` is the original loss, measured after training on the loss times `scale`. `seed` is the bootstrap's. Settings
    that are numbers are sorted, from the end with the greater loss; others keep the order in which they first come.
    """
    gathered = Runs(runs)
    gathered.sort_settings()
    return recover_with_draws(gathered, seed)[0]


def recover_with_draws(runs: Runs, seed: int) -> tuple[Recovery, list[dict[str, np.ndarray]]]:
    """The recovery, and each setting's statistics with their resamplings."""
    names = list(runs.losses)
    means = [runs.means(name) for name in names]
    inspector = Inspector(means)
    found, statistics = [], []
    for name in names:
        curve = runs.curve(name, seed)
        found.append(inspector.faults(curve))
        statistics.append(_statistics(curve, found[-1]))
    _follow_path(means, statistics, found, inspector.tolerance)
    settings = list(map(_setting, names, means, found, statistics))
    return Recovery(settings, [*_fault_notes(settings), *_cautions(runs, settings), *runs.notes]), statistics


def figure(value: float | None, bounds: Interval | None = None) -> str:
    if value is None:
        return "–"
    return f"{value:.4g}" if bounds is None else f"{value:.4g} [{bounds[0]:.4g}, {bounds[1]:.4g}]"


def estimate(name: str, statistic: np.ndarray | None) -> dict[str, Any]:
    """The fields `name` and `name_interval`."""
    if statistic is None or not np.isfinite(statistic[0]):
        return {name: None, f"{name}_interval": None}
    return {name: float(statistic[0]), f"{name}_interval": interval(statistic)}


def _statistics(curve: Curve, found: Sequence[Fault]) -> dict[str, np.ndarray]:
    loss = curve.losses[:, -1].copy()
    if not curve.complete:
        return {"loss": loss} if curve.scales[-1] == 1 else {}
    certificate = loss if Fault.BLIND in found else curve.certificate()
    return {"loss": loss, "certificate": certificate, "gap": certificate - loss}


def _follow_path(
    curves: list[Curve], statistics: list[dict[str, np.ndarray]], found: list[list[Fault]], tolerance: float
) -> None:
    """Add β and the information to the settings that have no fault, or mark those where the path turns back."""

    def stacked(name: str, indices: list[int]) -> np.ndarray:
        return np.column_stack([statistics[index][name] for index in indices])

    path = [index for index, it in enumerate(statistics) if "gap" in it and Fault.RISING_LOSS not in found[index]]
    turns = faults.reversals(stacked("loss", path), stacked("certificate", path), tolerance) if path else []
    for turn in turns:
        found[path[turn]].append(Fault.NOT_MONOTONE)
    sound = [index for index in path if not found[index]]
    if sound and not turns:
        betas, informations = native_path(
            stacked("loss", sound), stacked("certificate", sound), [curves[index] for index in sound]
        )
        for index, beta, information in zip(sound, betas.T, informations.T, strict=True):
            statistics[index] |= {"beta": beta, "information": information}


def _setting(name: str, curve: Curve, found: list[Fault], statistics: dict[str, np.ndarray]) -> Setting:
    fields: dict[str, Any] = {}
    for key in ("loss", "certificate", "gap", "beta", "information"):
        fields |= estimate(key, statistics.get(key))
    # A blind learner's certificate is its loss, which jitter can leave just outside the sums.
    ends = (*curve.bracket(), fields["certificate"]) if curve.complete else ()
    points = tuple(curve.scales.tolist()), tuple(curve.losses[0].tolist())
    return Setting(name, tuple(found), *points, min(ends, default=None), max(ends, default=None), **fields)


def _named(found: Sequence[Fault]) -> list[Fault]:
    """Blindness already says that the gap is zero."""
    return [fault for fault in found if not (fault is Fault.ZERO_GAP and Fault.BLIND in found)]


def _fault_notes(settings: Sequence[Setting]) -> list[str]:
    where = {fault: [it.setting for it in settings if fault in _named(it.faults)] for fault in Fault}
    return [faults.note(fault, names, len(settings)) for fault, names in where.items() if names]


def _cautions(runs: Runs, settings: Sequence[Setting]) -> list[str]:
    notes = []
    coarse = [
        it.setting for it in settings if not it.faults and np.ptp(runs.means(it.setting).bracket()) > (it.gap or 0)
    ]
    if coarse:
        notes.append(
            f"The bracket is wider than the gap at {faults.places(coarse, len(settings))}, so the gap there rests on "
            "interpolation. Add scales where the loss falls fastest, which is usually near 0."
        )
    replicates = max(len(cell) for cells in runs.losses.values() for cell in cells.values())
    if 1 < replicates < _FEW_REPLICATES:
        notes.append(f"With only {replicates} replicates the bootstrap intervals are too narrow; use 20 or more.")
    return notes
