"""The percentile bootstrap over replicates.

A statistic is carried as an array whose first entry is the estimate and whose other entries are its resamplings, so
that one formula gives both. Without replicates the array has one entry.
"""

import zlib
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeAlias

import numpy as np

DRAWS = 1000
CONFIDENCE = 0.95

Interval: TypeAlias = tuple[float, float]


@lru_cache(maxsize=4)
def weights(replicates: tuple[str, ...], seed: int) -> np.ndarray:
    """A row of weights for the estimate and for each resampling. Runs that share their replicates stay paired."""
    count = len(replicates)
    random = np.random.default_rng([seed, zlib.crc32(repr(replicates).encode())])
    return np.vstack([np.ones(count), random.multinomial(count, np.full(count, 1 / count), DRAWS)]) / count


def mean(values: Mapping[str, float], seed: int) -> np.ndarray:
    """The mean of a value for each replicate."""
    replicates = tuple(sorted(values))
    return weights(replicates, seed) @ [values[replicate] for replicate in replicates]


def interval(statistic: np.ndarray) -> Interval | None:
    draws = statistic[1:]
    if not draws.size or not np.isfinite(draws).all():
        return None
    lower, upper = np.quantile(draws, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(lower), float(upper)


def exceeds_noise(statistic: np.ndarray, tolerance: float, errors: float) -> bool:
    """Whether the estimate is positive by more than the tolerance and so many standard errors."""
    return bool(statistic[0] > tolerance + (errors * statistic[1:].std() if len(statistic) > 1 else 0))
