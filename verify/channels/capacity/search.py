"""Sequential quadratic programming for the best input, in floats or in balls. Nothing here needs trusting.

Drop the condition Σ p = 1, and maximise Σₓ p(x)·Σ W log W − Σ (q·log q − q) over p ≥ 0, where q = pW. The gradient is
D(x) = KL(Wₓ‖q), so the maximiser has D ≤ 0, with equality where p > 0. It is e^C times an optimal input.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from verify.caching import cached_property
from verify.channels.program.arrays import Array, Scalar, Singular, like, midpoints, product, roundoff
from verify.channels.search.quadratic import bounded_step

_MAX_STEPS = 400
_MAX_STALLED_STEPS = 25
_MAX_HALVINGS = 30
_BATCH = 16
_FIRST_STEPS = 20
# Newton's model of q·log q is blind to q = 0, so one step may take no more than this share of an output's mass.
_LARGEST_FALL = 0.999


@dataclass(frozen=True)
class Rows:
    """W, with Σ W log W for each row."""

    masses: Array
    negentropies: Array

    @classmethod
    def of(cls, masses: Array) -> Rows:
        return cls(masses, (masses * np.log(np.where(masses > 0, masses, like(masses, 1)))).sum(axis=1))

    @cached_property
    def floor(self) -> Scalar:
        """Added to each output's mass. It moves the bounds by next to nothing, and keeps every D finite."""
        return roundoff(self.masses) ** 0.875 / self.masses.shape[1]

    def output(self, weights: Array) -> Array:
        used = np.flatnonzero(weights > 0)
        return midpoints(product(weights[None, used], self.masses[used])[0] + self.floor)

    def divergences(self, output: Array) -> Array:
        return midpoints(self.negentropies - product(self.masses, np.log(output)[:, None])[:, 0])


def first_weights(rows: Rows) -> np.ndarray:
    """A few steps of Blahut and Arimoto's method. No more inputs are kept than an optimum can need, and a few."""
    weights = np.ones(len(rows.masses))
    for _ in range(_FIRST_STEPS):
        weights *= np.exp(rows.divergences(rows.output(weights)))
    if len(weights) > rows.masses.shape[1] + _BATCH:
        kept = np.union1d(rows.masses.argmax(axis=0), np.argsort(-weights)[:_BATCH])
        weights = np.isin(np.arange(len(weights)), kept) * (weights.sum() / len(kept))
    return weights


def best_weights(rows: Rows, weights: Array, aim: Scalar) -> Array:
    """The weights with the least gap that was seen, which is at most `aim` unless the method stalls."""
    best, least_gap, stalled = weights, like(weights, np.inf), 0
    for _ in range(_MAX_STEPS):
        output = rows.output(weights)
        divergences = rows.divergences(output)
        gap = like(weights, max(divergences.max(), abs(divergences[weights > 0]).max()))
        stalled += 1
        if gap < least_gap:
            best, least_gap, stalled = weights, gap, 0
        if not least_gap > aim or stalled == _MAX_STALLED_STEPS:
            break
        try:
            weights = _improved(rows, weights, output, divergences)
        except Singular:
            break
    return best


def _improved(rows: Rows, weights: Array, output: Array, divergences: Array) -> Array:
    used, wanted = np.flatnonzero(weights > 0), np.flatnonzero(~(weights > 0) & (divergences > 0))
    chosen = np.union1d(used, wanted[np.argsort(-divergences[wanted])[: max(_BATCH, len(used) // 2)]])
    part = rows.masses[chosen]
    step = bounded_step(midpoints(product(part / output, part.T)), divergences[chosen], weights[chosen])
    growth = midpoints(product(step[None, :], part)[0] / output)
    moved = weights.copy()
    moved[chosen] = midpoints(weights[chosen] + step * _step_length(output, growth, step @ divergences[chosen]))
    return np.where(moved > 0, moved, like(moved, 0))


def _step_length(output: Array, growth: Array, slope: Scalar) -> Scalar:
    """Armijo's rule, for a step that multiplies the outputs' masses by 1 + growth."""
    length = like(output, _LARGEST_FALL / max(-growth.min(), _LARGEST_FALL))
    noise = roundoff(output) * output.sum() * 16
    for _ in range(_MAX_HALVINGS):
        factor = 1 + growth * length
        if not output @ (factor * np.log(factor) - factor + 1) > slope * length * 0.99 + noise:
            break
        length /= 2
    return length
