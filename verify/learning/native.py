"""β and the native information along a path, by the reconstructed equation (24): d ln β = −dL_adv / gap."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq

from verify.learning.curves import Curve


def native_path(losses: np.ndarray, certificates: np.ndarray, curves: Sequence[Curve]) -> tuple[np.ndarray, np.ndarray]:
    """β and I = β·gap at each setting (a column), with β = 1 at the first.

    A resampling in which some gap is not positive gives NaN from there on.
    """
    gaps = np.where(certificates > losses, certificates - losses, np.nan)
    steps = -np.diff(certificates) / ((gaps[:, :-1] + gaps[:, 1:]) / 2)
    for step in range(len(curves) - 1):
        weaker, stronger = (step, step + 1) if steps[0, step] > 0 else (step + 1, step)
        steps[:, step] *= _curvature_factor(curves[stronger], certificates[0, weaker], gaps[0, weaker])
    with np.errstate(over="ignore"):
        betas = np.exp(np.cumsum(np.pad(steps, ((0, 0), (1, 0))), axis=1))
        return betas, betas * gaps


def _curvature_factor(curve: Curve, weaker_certificate: float, weaker_gap: float) -> float:
    """What to multiply a step of ln β by, since the gap is not linear between two settings and may even jump.

    Scaling the loss by t is scaling β by t, so the curve of the stronger setting is itself a path, with known β. The
    factor is the error of the plain rule on that path, down to the scale that has the weaker setting's certificate.
    """
    excess, last = curve.excess(), curve.losses[0, -1]
    area = excess.antiderivative()

    def certificate_at(scale: float) -> float:
        return last + area(scale)[0] / scale

    least = curve.scales[1]
    if not certificate_at(least) > weaker_certificate > certificate_at(1):
        return 1.0
    scale = brentq(lambda it: certificate_at(it) - weaker_certificate, least, 1, xtol=1e-14 * least, maxiter=500)
    gap_there, doubt = weaker_certificate - last - excess(scale)[0], _interpolation_doubt(curve, scale)
    mean_gap = (np.clip(weaker_gap, gap_there - doubt, gap_there + doubt) + area(1)[0]) / 2
    factor = -np.log(scale) * mean_gap / (weaker_certificate - certificate_at(1))
    return float(factor) if factor > 0 else 1.0


def _interpolation_doubt(curve: Curve, scale: float) -> float:
    """How far L may be from its interpolant at this scale: next to nothing if it is smooth, a jump's height at one."""
    widths = np.diff(curve.scales)
    slopes, panel = np.diff(curve.losses[0]) / widths, np.searchsorted(curve.scales[1:-1], scale)
    return float(np.ptp(slopes[max(panel - 1, 1) : panel + 2]) * widths[panel]) if panel else 0.0
