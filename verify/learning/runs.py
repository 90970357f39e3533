"""Runs of a learner, checked and gathered into one curve for each setting."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.exact.numbers import quoted
from verify.learning import bootstrap
from verify.learning.curves import Curve
from verify.learning.ordering import along_path

MAX_RUNS = 500_000
MAX_SETTINGS = 1_000
MAX_SCALES = 2_000
MAX_REPLICATES = 10_000
MAX_LOSS = 1e100
MIN_SCALE = 1e-30

# A last scale such as 0.9999999999999999, left by adding 0.1 ten times, is 1.
_SCALE_ROUNDING = 1e-12


class Runs:
    """Losses by setting, scale and replicate. Settings keep the order in which they first come."""

    def __init__(self, runs: Iterable[Sequence[Any]]) -> None:
        self.losses: dict[str, dict[float, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        self.notes: list[str] = []
        self._repeated = self._past_one = 0
        for count, run in enumerate(runs, 1):
            if count > MAX_RUNS:
                raise InputError(f"there are more than the limit of {MAX_RUNS:,} runs")
            if isinstance(run, str) or len(run) not in (3, 4):
                raise InputError(f"run {count} must be (setting, scale, loss) or (setting, scale, loss, replicate)")
            self._add(*run)
        if not self.losses:
            raise InputError("there is no run with a scale between 0 and 1")
        if self._past_one:
            self.notes.append(f"Runs with a scale above 1 are not used ({self._past_one:,} of them).")
        if self._repeated:
            self.notes.append("Runs that repeat a setting and a scale are taken as replicates, in the order given.")
        self.replicated = any(len(cell) > 1 for cells in self.losses.values() for cell in cells.values())

    def _add(self, setting: object, scale: Any, loss: Any, replicate: object = None) -> None:
        try:
            scale, loss = float(scale), float(loss)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"{_place(setting, scale)}: the scale and the loss must be numbers") from None
        if not (scale == 0 or MIN_SCALE <= scale < math.inf):
            raise InputError(f"{_place(setting, scale)}: a scale must be 0, or between {MIN_SCALE:g} and 1")
        if not abs(loss) <= MAX_LOSS:
            raise InputError(f"{_place(setting, scale)}: the loss {loss} must be finite, and within ±{MAX_LOSS:g}")
        scale = 1.0 if abs(scale - 1) <= _SCALE_ROUNDING else scale
        if scale > 1:
            self._past_one += 1
            return
        cells = self.losses[str(setting)]
        cell = cells[scale]
        self._repeated += replicate is None and bool(cell)
        label = f"#{len(cell)}" if replicate is None else str(replicate)
        if label in cell:
            raise InputError(f"{_place(setting, scale)}: replicate {quoted(label)} is there twice")
        cell[label] = loss
        if len(self.losses) > MAX_SETTINGS or len(cells) > MAX_SCALES or len(cell) > MAX_REPLICATES:
            raise InputError(
                f"{_place(setting, scale)}: past the limit of {MAX_SETTINGS:,} settings, "
                f"{MAX_SCALES:,} scales for each, or {MAX_REPLICATES:,} replicates"
            )

    def sort_settings(self) -> None:
        """Put numeric settings in an order that the order of the runs has no part in."""
        names = list(self.losses)
        order = along_path(names, [self.means(name).losses[0, -1] for name in names])
        self.losses = {names[index]: self.losses[names[index]] for index in order}

    def means(self, setting: str) -> Curve:
        """The setting's curve without its resamplings."""
        scales, cells = zip(*sorted(self.losses[setting].items()), strict=True)
        return Curve(np.array(scales), np.array([[math.fsum(cell.values()) / len(cell) for cell in cells]]))

    def curve(self, setting: str, seed: int) -> Curve:
        """The setting's curve, resampled if any setting has replicates."""
        if not self.replicated:
            return self.means(setting)
        scales, cells = zip(*sorted(self.losses[setting].items()), strict=True)
        return Curve(np.array(scales), np.column_stack([bootstrap.mean(cell, seed) for cell in cells]))


def _place(setting: object, scale: object) -> str:
    return f"setting {quoted(str(setting))}, scale {scale}"
