"""The loss of one setting as the scale goes from 0 to 1, and the reconstructed equations (23) and (24) on it."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.special import exprel


@dataclass(frozen=True)
class Curve:
    """L(t) at rising scales t. `losses` has a column for each scale, and rows as in `bootstrap`."""

    scales: np.ndarray
    losses: np.ndarray

    @property
    def complete(self) -> bool:
        return bool(self.scales[0] == 0 and self.scales[-1] == 1)

    def bracket(self) -> tuple[float, float]:
        """The lower and upper Riemann sums. They hold the integral if L is monotone between the scales."""
        last = self.losses[0, -1]
        excess, widths = self.losses[0] - last, np.diff(self.scales)
        lower, upper = (last + widths @ end(excess[:-1], excess[1:]) for end in (np.minimum, np.maximum))
        return float(lower), float(upper)

    def certificate(self) -> np.ndarray:
        """∫₀¹ L(t) dt by a monotone cubic, which cannot leave the bracket.

        The integrand starts from L(0+). At scale 0 itself any model is optimal, so the loss measured there only bounds
        L(0+), which is extrapolated from the next two scales.
        """
        last = self.losses[:, -1]
        excess = self.losses - last[:, None]
        if len(self.scales) > 2:
            at_zero, first, second = excess[:, :3].T
            extrapolated = first + (first - second) * self.scales[1] / (self.scales[2] - self.scales[1])
            excess[:, 0] = np.clip(extrapolated, np.minimum(at_zero, first), np.maximum(at_zero, first))
        with np.errstate(over="ignore"):  # the interpolator divides by slopes, which may be next to nothing
            return last + PchipInterpolator(self.scales, excess, axis=1).integrate(0, 1)


def native_path(losses: np.ndarray, certificates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """β and I = β·gap at each setting (a column), from d ln β = −dL_adv / gap, with β = 1 at the first.

    Over a step, a growing gap is taken as linear in ln β, as it is where it starts from zero, and a shrinking one as a
    power of β, as it is once I levels off. A resampling in which some gap is not positive gives NaN from there on.
    """
    gaps = np.where(certificates > losses, certificates - losses, np.nan)
    smaller, larger = np.minimum(gaps[:, :-1], gaps[:, 1:]), np.maximum(gaps[:, :-1], gaps[:, 1:])
    shrinks_with_beta = np.diff(gaps) * np.diff(certificates) > 0
    mean_gaps = np.where(shrinks_with_beta, larger * exprel(np.log(smaller / larger)), (smaller + larger) / 2)
    steps = -np.diff(certificates) / mean_gaps
    with np.errstate(over="ignore"):
        betas = np.exp(np.cumsum(np.pad(steps, ((0, 0), (1, 0))), axis=1))
        return betas, betas * gaps
