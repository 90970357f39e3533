"""Newton's step under the bounds m ≥ 0: a convex quadratic program, by active sets."""

from dataclasses import dataclass

import numpy as np

from verify.channels.program.arrays import solved_definite

# Neighbouring columns of a fine grid are dependent to working precision.
_RIDGE = 1e-13
_MAX_ROUNDS = 4


def bounded_step(hessian: np.ndarray, gradient: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """A d ≥ −masses with about the most of gradient·d − d·hessian·d/2. It takes over the Hessian.

    The unknown is the step and not the new masses, so that its error shrinks with it, for a tiny mass too.
    """
    hessian[np.diag_indices(len(masses))] *= 1 + _RIDGE
    model, step, free = _Model(hessian, gradient, masses), np.zeros(len(masses)), np.ones(len(masses), dtype=bool)
    for _ in range(_MAX_ROUNDS):
        trial = model.dropping_all(free)
        step = trial if model.gain(step, trial) >= 0 else model.dropping_one_by_one(free, step)
        at_bound = step <= -masses
        released = at_bound & (gradient > hessian @ step)
        if not released.any():
            break
        free = ~at_bound | released
    return step


@dataclass(frozen=True)
class _Model:
    hessian: np.ndarray
    gradient: np.ndarray
    masses: np.ndarray

    def gain(self, start: np.ndarray, end: np.ndarray) -> float:
        return (self.gradient - self.hessian @ (start + end) / 2) @ (end - start)

    def dropping_all(self, free: np.ndarray) -> np.ndarray:
        """Fix at zero every mass that would be negative, until none is. This is quick, but may drop too many."""
        while True:
            step = self._on_face(free)
            if not (negative := step < -self.masses).any():
                return step
            free = free & ~negative

    def dropping_one_by_one(self, free: np.ndarray, step: np.ndarray) -> np.ndarray:
        """Lawson and Hanson's rule: go only as far as the first bound, so that every move gains."""
        free = free.copy()
        while True:
            target = self._on_face(free)
            if not len(blocking := np.flatnonzero(target < -self.masses)):
                return target
            lengths = (self.masses + step)[blocking] / (step - target)[blocking]
            step = np.maximum(step + lengths.min() * (target - step), -self.masses)
            free[blocking[lengths == lengths.min()]] = False

    def _on_face(self, free: np.ndarray) -> np.ndarray:
        """The best step that takes every mass but the free ones to zero."""
        step = np.where(free, 0, -self.masses)
        if free.any():
            step[free] = solved_definite(self.hessian[np.ix_(free, free)], (self.gradient - self.hessian @ step)[free])
        return step
