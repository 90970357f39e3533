"""The loss of one setting as the scale goes from 0 to 1, and the reconstructed equation (23) on it."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

# A first fall of more than so many times the extrapolated one is a jump at scale 0.
_JUMP = 3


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
        """∫₀¹ L(t) dt, equation (23)."""
        return self.losses[:, -1] + self.excess().integrate(0, 1)

    def excess(self) -> PchipInterpolator:
        """L(t) − L(1) as a monotone cubic, whose integral cannot leave the bracket.

        It starts from L(0+). At scale 0 itself any model is optimal, so the loss measured there only bounds L(0+).
        If it stands far above the trend of the next two scales, L(0+) is extrapolated from them.
        """
        excess = self.losses - self.losses[:, -1:]
        if len(self.scales) > 2:
            at_zero, first, second = excess[:, :3].T
            fall = np.maximum(first - second, 0) * self.scales[1] / (self.scales[2] - self.scales[1])
            excess[:, 0] = np.where(at_zero - first > _JUMP * fall, first + fall, at_zero)
        with np.errstate(over="ignore"):  # the interpolator divides by slopes, which may be next to nothing
            return PchipInterpolator(self.scales, excess, axis=1)
