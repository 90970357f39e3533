"""Newton's step under the bounds m ≥ 0: a convex quadratic program, by active sets."""

from dataclasses import dataclass

import numpy as np

from verify.channels.program.arrays import Array, Scalar, full, holds_balls, midpoints, roundoff, solved_definite

_MAX_ROUNDS = 4


def bounded_step(hessian: Array, gradient: Array, masses: Array) -> Array:
    """A d ≥ −masses with about the most of gradient·d − d·hessian·d/2, in floats or balls. It takes over the Hessian.

    The unknown is the step and not the new masses, so that its error shrinks with it, for a tiny mass too.
    """
    # Neighbouring columns of a fine grid are dependent to working precision, so the diagonal gets a ridge.
    ridge = roundoff(masses) ** 0.5 if holds_balls(masses) else 1e-13
    hessian[np.diag_indices(len(masses))] *= 1 + ridge
    model, step, free = _Model(hessian, gradient, masses), full(masses, 0), np.ones(len(masses), dtype=bool)
    for _ in range(_MAX_ROUNDS):
        trial = model.dropping_all(free)
        step = model.dropping_one_by_one(free, step) if model.gain(step, trial) < 0 else trial
        at_bound = step <= -masses
        released = at_bound & (gradient > hessian @ step)
        if not released.any():
            break
        free = ~at_bound | released
    return step


@dataclass(frozen=True)
class _Model:
    hessian: Array
    gradient: Array
    masses: Array

    def gain(self, start: Array, end: Array) -> Scalar:
        return (self.gradient - self.hessian @ (start + end) / 2) @ (end - start)

    def dropping_all(self, free: np.ndarray) -> Array:
        """Fix at zero every mass that would be negative, until none is. This is quick, but may drop too many."""
        while True:
            step = self._on_face(free)
            if not (negative := step < -self.masses).any():
                return step
            free = free & ~negative

    def dropping_one_by_one(self, free: np.ndarray, step: Array) -> Array:
        """Lawson and Hanson's rule: go only as far as the first bound, so that every move gains."""
        free = free.copy()
        while True:
            target = self._on_face(free)
            if not len(blocking := np.flatnonzero(target < -self.masses)):
                return target
            lengths = midpoints((self.masses + step)[blocking] / (step - target)[blocking])
            step = np.maximum(midpoints(step + lengths.min() * (target - step)), -self.masses)
            free[blocking[~(lengths > lengths.min())]] = False

    def _on_face(self, free: np.ndarray) -> Array:
        """The best step that takes every mass but the free ones to zero."""
        step = np.where(free, self.masses * 0, -self.masses)
        if free.any():
            right = (self.gradient - self.hessian @ step)[free, None]
            step[free] = midpoints(solved_definite(self.hessian[np.ix_(free, free)], right)[:, 0])
        return step
