"""log N(n, K) in floating point, over whole arrays: for sweeps, and as a check on the exact counts by another route."""

from functools import partial

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import ArrayLike
from scipy.special import betaln

from verify.asf.units import nats_per
from verify.errors import InputError
from verify.exact.masks import has_mask, keeping_mask

_LARGEST = 2.0**53
_BISECTIONS = 64
# The Taylor series of log(sinh(a/2) / (a/2)), and the a·(M+1) below which it replaces formulas that would cancel.
_SERIES = np.array([0, 0, 1 / 24, 0, -1 / 2880, 0, 1 / 181440, 0, -1 / 9676800])
_SERIES_BELOW = 0.1


def entropy_fast(size: ArrayLike, total: ArrayLike, cap: ArrayLike = np.inf, unit: str = "bits") -> np.ndarray:
    """An estimate of log |τ_k| for a step of 1, broadcast over its arguments; −inf where τ_k is empty.

    Log-gamma gives it where the count is one binomial: if the cap is 1 or cannot bind. Elsewhere it is the saddle point
    with its first correction, whose error falls as 1/min(size, total)². It is not an enclosure.
    """
    nats_per(unit)
    if any(map(has_mask, (size, total, cap))):
        return keeping_mask(partial(entropy_fast, unit=unit), size, total, cap)
    n, k, top = np.broadcast_arrays(*(np.asarray(value, dtype=float) for value in (size, total, cap)))
    whole = all(np.all(value == np.floor(value)) for value in (n, k, top))
    if not (whole and np.all((n >= 1) & (n <= _LARGEST) & (k >= 0) & (k <= _LARGEST) & (top >= 0))):
        raise InputError("size, total and cap must be whole numbers: size from 1 and total from 0, up to 2^53")
    top = np.minimum(top, k)
    k = np.minimum(k, n * top - k)
    nats = np.full(n.shape, -np.inf)
    free, binary = (k >= 0) & (k <= top), (k > top) & (top == 1)
    capped = (k > top) & (top > 1)
    nats[free] = _log_binomial(n[free] - 1, k[free])
    nats[binary] = _log_binomial(n[binary] - k[binary], k[binary])
    nats[capped] = _saddle_point(n[capped], k[capped], top[capped] + 1)
    return nats / np.log(2) if unit == "bits" else nats


def _log_binomial(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """log C(a + b, b)."""
    return np.where((a == 0) | (b == 0), 0, -betaln(a + 1, b + 1) - np.log1p(a + b))


def _saddle_point(n: np.ndarray, k: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Tilt the levels by exp(−a·v) until their mean is k/n, and apply the local limit theorem."""
    low, high = np.full(n.shape, -100.0), np.full(n.shape, 4.0)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        too_flat = _cumulant(np.exp(middle), width, 1) > k / n
        low, high = np.where(too_flat, middle, low), np.where(too_flat, high, middle)
    a = np.exp(high)
    log_norm, second, third, fourth = (_cumulant(a, width, order) for order in (0, 2, 3, 4))
    correction = (fourth / (8 * second**2) - 5 * third**2 / (24 * second**3)) / n
    return n * log_norm + a * k - np.log(2 * np.pi * n * second) / 2 + correction


def _cumulant(a: np.ndarray, width: np.ndarray, order: int) -> np.ndarray:
    """Of the law proportional to exp(−a·v) on 0..width−1. Order 0 is the log of its normaliser."""

    def geometric(rate: np.ndarray) -> np.ndarray:
        mean = np.exp(-rate) / -np.expm1(-rate)
        variance = mean * (1 + mean)
        return (np.log1p(mean), mean, variance, variance * (1 + 2 * mean), variance * (1 + 6 * variance))[order]

    series = (-1) ** order * polynomial.polyder(_SERIES, order)
    flat = width**order * polynomial.polyval(a * width, series) - polynomial.polyval(a, series)
    if order < 2:
        flat += (width - 1) / 2 if order else np.log(width) - a * (width - 1) / 2
    return np.where(a * width < _SERIES_BELOW, flat, geometric(a) - width**order * geometric(a * width))
