"""What breaks the loss-scaling method: finding it in the curves, and saying it in plain words."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from verify.learning.bootstrap import exceeds_noise
from verify.learning.curves import Curve

# Many pairs of losses are searched for a reversal, so one has to stand well clear of the noise.
_REVERSAL_ERRORS = 4
_RESPONSE_ERRORS = 2
# A response to the scale is negligible beside these fractions of the fall from scale 0, or of the fall along the path.
_OF_OWN_FALL = 1e-3
_OF_PATH_FALL = 1e-2
# Wobbles up to this fraction of the fall from scale 0 are taken for the jitter of training.
_JITTER = 0.1
_NAMES_SHOWN = 6


class Fault(StrEnum):
    NO_SCALE_ZERO = "missing-scale-0"
    NO_SCALE_ONE = "missing-scale-1"
    TOO_FEW_SCALES = "too-few-scales"
    RISING_LOSS = "rising-loss"
    BLIND = "blind-to-scale"
    ZERO_GAP = "zero-gap"
    NOT_MONOTONE = "not-monotone"


HEADLINES = {
    Fault.NO_SCALE_ZERO: "scale 0 is missing",
    Fault.NO_SCALE_ONE: "scale 1 is missing",
    Fault.TOO_FEW_SCALES: "there is no scale between 0 and 1",
    Fault.RISING_LOSS: "the loss rises with the scale",
    Fault.BLIND: "the learner is blind to the scale",
    Fault.ZERO_GAP: "there is a zero gap",
    Fault.NOT_MONOTONE: "the path is not monotone",
}
_EXPLANATIONS = {
    Fault.NO_SCALE_ZERO: "The certificate is an integral from scale 0 to scale 1. Add the loss of the untrained model.",
    Fault.NO_SCALE_ONE: "The loss and the certificate both need an ordinary run, on the unscaled loss. Add one.",
    Fault.TOO_FEW_SCALES: "The certificate may lie anywhere in its bracket, and the true gap may be zero. Add some.",
    Fault.RISING_LOSS: "A learner that trades loss against a fixed cost never does worse when the loss counts for "
    "more, so the certificate there means nothing. Check that the file holds the original loss, not the scaled one, "
    "and that training is stable.",
    Fault.BLIND: "Its loss is the same at every positive scale, so it has a zero gap and its certificate is only "
    "its training loss; the drop from scale 0 is no hedge. Adam behaves so. If the learner does respond below your "
    "smallest scale, add smaller ones.",
    Fault.ZERO_GAP: "The certificate cannot be told from the loss, so nothing is hedged, and β and the native "
    "information cannot be recovered there.",
    Fault.NOT_MONOTONE: "Along the settings, the loss and the certificate must both fall, or both rise. They do not, "
    "so these settings are not one trade-off curve, and β and the native information are left out.",
}


def note(fault: Fault, settings: Sequence[str], out_of: int) -> str:
    return f"{HEADLINES[fault].capitalize()} at {places(settings, out_of)}. {_EXPLANATIONS[fault]}"


def places(settings: Sequence[str], out_of: int) -> str:
    if len(settings) == out_of > 1:
        return "every setting"
    more = f" and {len(settings) - _NAMES_SHOWN} more" if len(settings) > _NAMES_SHOWN else ""
    return f"setting{'s' * (len(settings) > 1)} {', '.join(settings[:_NAMES_SHOWN])}{more}"


def rises(sequence: np.ndarray, tolerance: float) -> list[int]:
    """The columns that lie above the lowest one before them."""
    found, lowest = [], 0
    for index in range(1, sequence.shape[1]):
        if sequence[0, index] <= sequence[0, lowest]:
            lowest = index
        elif exceeds_noise(sequence[:, index] - sequence[:, lowest], tolerance, _REVERSAL_ERRORS):
            found.append(index)
    return found


def reversals(losses: np.ndarray, certificates: np.ndarray, tolerance: float) -> list[int]:
    """The settings at which the path turns back, whichever way it runs."""
    up, down = (sorted({*rises(way * losses, tolerance), *rises(way * certificates, tolerance)}) for way in (1, -1))
    return up if len(up) <= len(down) else down


class Inspector:
    """Finds the faults of one setting's curve, against the background of all of them."""

    def __init__(self, curves: Sequence[Curve]) -> None:
        losses = np.concatenate([curve.losses[0] for curve in curves])
        # Smaller differences are put down to the arithmetic of whatever produced the losses.
        self.tolerance = float(1e-6 * np.ptp(losses) + 1e-12 * np.abs(losses).max())
        self._worst_trained = max(map(_worst_trained, curves))
        # An optimiser that does not yet use its data is flat too, but does no better than any of its other settings.
        self._idle_loss = max((_worst_trained(it) for it in curves if not self._is_flat(it)), default=np.inf)

    def faults(self, curve: Curve) -> list[Fault]:
        last = curve.losses[:, -1]
        if self._is_flat(curve):
            learned = self._is_clear(
                np.minimum(curve.losses[:, 0], self._idle_loss) - last - np.ptp(curve.losses[0, 1:])
            )
            return [Fault.BLIND, Fault.ZERO_GAP] if learned else [Fault.ZERO_GAP]
        tests = {
            Fault.NO_SCALE_ZERO: curve.scales[0] != 0,
            Fault.NO_SCALE_ONE: curve.scales[-1] != 1,
            Fault.TOO_FEW_SCALES: curve.complete and len(curve.scales) == 2,
            Fault.RISING_LOSS: rises(curve.losses, self.tolerance),
        }
        faults = [fault for fault, found in tests.items() if found]
        return faults or ([] if self._is_clear(curve.certificate() - last) else [Fault.ZERO_GAP])

    def _is_clear(self, difference: np.ndarray) -> bool:
        return exceeds_noise(difference, self.tolerance, _RESPONSE_ERRORS)

    def _is_flat(self, curve: Curve) -> bool:
        """Whether the loss is the same at every positive scale, up to noise."""
        trained = curve.losses[0, 1:]
        if not curve.complete or len(trained) < 2 or (fall := curve.losses[0, 0] - trained[-1]) < -self.tolerance:
            return False
        spread = np.ptp(trained)
        if spread <= max(self.tolerance, _OF_OWN_FALL * fall, _OF_PATH_FALL * (self._worst_trained - trained.max())):
            return True
        response = curve.losses[:, 1] - curve.losses[:, -1]
        largest_rise = (trained - np.minimum.accumulate(trained)).max()
        return bool(spread <= _JITTER * fall and (response[0] <= 2 * largest_rise or not self._is_clear(response)))


def _worst_trained(curve: Curve) -> float:
    return float(curve.losses[0, curve.scales > 0].max(initial=-np.inf))
