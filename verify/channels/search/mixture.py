"""KL alone, as maximum likelihood for a mixture: sequential quadratic programming on a working set of actions.

With the kernel K = exp(−c), the best channel for a marginal m is W = K·m/u, where u = K m. So βF is the least over m
of −Σ p·log u. One product g = Kᵀ(p/u) prices every action, and log max g bounds the gap. An optimum uses few actions,
and only those, with the ones that are priced highest, enter Newton's step.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import sympy

from verify.channels.program.arrays import Singular, row_blocks
from verify.channels.program.conjugate import SMALLEST_RATIO
from verify.channels.program.dual import PathPoint
from verify.channels.search.bounds import AIMED_GAP, PROMISED_GAP, Estimate, Lower, Upper, relative_rounding
from verify.channels.search.quadratic import bounded_step
from verify.generators.algebra import R
from verify.generators.model import Generator

# A rarer stimulus is given this weight, which keeps its likelihood far above the floor of the kernel.
_LEAST_WEIGHT = 1e-100
# An action serves a stimulus if its kernel is at least this. The working set grows by batches.
_SERVED, _BATCH = 0.02, 16
_GRAM_CELLS = 1 << 19
_FIRST_EM_STEPS = 3
_MAX_STEPS = 300
# While the set works its way out to the rarest stimuli, the gap does not fall. Near the end, it must.
_PATIENCE, _LATE_PATIENCE = 60, 6
_MAX_HALVINGS = 20
# Newton's model of log u is blind to its pole, so one step may take no more than this share of any likelihood.
_LARGEST_FALL = 0.95


@dataclass(frozen=True)
class Mixture:
    """The `masses` of some `actions`, with the likelihoods u and every action's price g."""

    actions: np.ndarray
    masses: np.ndarray
    likelihoods: np.ndarray
    prices: np.ndarray

    @property
    def gap(self) -> float:
        return math.log(self.prices.max())

    @property
    def point(self) -> PathPoint:
        """A feasible dual point, at which every offset is the best one."""
        masses = np.zeros(len(self.prices))
        masses[self.actions] = self.masses
        return PathPoint(-np.log(self.likelihoods) - self.gap, self.gap - np.log(self.prices), masses, 0.0)


def multiple_of_kl(generator: Generator) -> float | None:
    """The k for which f is k times KL's, by its formula. In bits it is 1/log 2."""
    multiple = generator.pieces[0].derivative / sympy.log(R)
    return float(multiple) if len(generator.pieces) == 1 and multiple.is_number else None


@np.errstate(all="ignore")
def mixture_estimate(prior: np.ndarray, loss: np.ndarray, least: np.ndarray, beta: float, multiple: float) -> Estimate:
    """Bounds for a `multiple` of KL, on the cost β·(ℓ − least). No array of costs is ever made."""
    kernel = kernel_of(loss, least, beta / multiple)
    mixture = best_mixture(prior, kernel, AIMED_GAP)
    if mixture.gap > PROMISED_GAP and prior.min() < (least_weight := AIMED_GAP / len(prior)):
        # Stimuli too rare to matter can hold the method up. Raising their weights can only raise the prices.
        raised = best_mixture(np.maximum(prior, least_weight), kernel, AIMED_GAP)
        raised = _after_em(prior, kernel, raised.actions, raised.masses / raised.masses.sum(), 0)
        mixture = min(mixture, raised, key=lambda found: found.gap)
    actions, prices, logs = mixture.actions, mixture.prices[mixture.actions], np.log(mixture.likelihoods)
    channel = kernel[actions].T
    del kernel
    costs = np.empty(len(prior))
    for rows in row_blocks(channel):
        block = channel[rows]
        block[block <= 2 * SMALLEST_RATIO] = 0
        block *= mixture.masses
        block /= block.sum(axis=1, keepdims=True)
        costs[rows] = np.sum(block * (loss[rows, actions] - least[rows, None]), axis=1, where=block > 0)
    cost, value = beta * float(np.sum(prior * costs)), -multiple * float(np.sum(prior * logs))
    # The channel's own marginal is m·g, so its information falls short of that against m by their divergence.
    drift = multiple * float(mixture.masses * prices @ np.log(np.maximum(prices, SMALLEST_RATIO)))
    information = max(value - cost - drift, 0.0) if len(actions) > 1 else 0.0
    rounding = relative_rounding(len(prior)) * (multiple + cost + abs(value))
    point = mixture.point
    point = PathPoint(multiple * point.multipliers, multiple * point.offsets, point.masses, 0.0)
    lower = Lower(point, value - multiple * mixture.gap, rounding)
    return Estimate(Upper(actions, channel, cost, information, rounding), lower)


def kernel_of(loss: np.ndarray, least: np.ndarray, beta: float) -> np.ndarray:
    """exp(−β·(ℓ − least)) with a row for each action. Its floor can only raise a price, so the gap stays a bound."""
    kernel = np.empty(loss.shape[::-1])
    for rows in row_blocks(loss):
        exponents = least[rows, None] - loss[rows]
        exponents *= beta
        np.maximum(exponents, math.log(SMALLEST_RATIO), out=exponents)
        kernel[:, rows] = np.exp(exponents, out=exponents).T
    return kernel


def best_mixture(prior: np.ndarray, kernel: np.ndarray, aim: float) -> Mixture:
    """The mixture with the least gap that was seen, which is at most `aim` unless the method stalls."""
    prior = np.maximum(prior, _LEAST_WEIGHT)
    current = best = _first_mixture(prior, kernel)
    stalled = 0
    for _ in range(_MAX_STEPS):
        if best.gap <= aim or stalled >= (_PATIENCE if best.gap > PROMISED_GAP / 2 else _LATE_PATIENCE):
            break
        try:
            current = _improved(prior, kernel, current)
        except Singular:
            break
        best, stalled = (current, 0) if current.gap < best.gap else (best, stalled + 1)
    return best


def covering_actions(kernel: np.ndarray) -> np.ndarray:
    """A few actions that between them serve every stimulus."""
    actions, batch = np.array([], dtype=int), _BATCH
    served = np.zeros(kernel.shape[1])
    while len(waiting := np.flatnonzero(served < _SERVED)):
        sample = waiting[:: math.ceil(len(waiting) / batch)]
        new = np.unique(kernel[:, sample].argmax(axis=0))
        served = np.maximum(served, kernel[new].max(axis=0))
        served[sample] = 1
        actions, batch = np.union1d(actions, new), max(_BATCH, len(actions) // 2)
    return actions


def entering_actions(excess: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The highest peaks of a positive excess outside the set. On a grid, a peak's neighbours would add little to it."""
    outside = excess.copy()
    outside[chosen] = -np.inf
    padded = np.concatenate([[-np.inf], outside, [-np.inf]])
    peaks = np.flatnonzero((outside > 0) & (outside >= padded[:-2]) & (outside > padded[2:]))
    return peaks[np.argsort(-outside[peaks])[: max(2 * _BATCH, len(chosen))]]


def _after_em(prior: np.ndarray, kernel: np.ndarray, actions: np.ndarray, masses: np.ndarray, steps: int) -> Mixture:
    """A step of EM, which is Blahut–Arimoto, mends at once a mass that Newton's method could only double or halve."""
    rows = kernel[actions]
    for _ in range(steps):
        masses = masses * (rows @ (prior / (masses @ rows)))
    likelihoods = masses @ rows
    return Mixture(actions, masses, likelihoods, kernel @ (prior / likelihoods))


def _first_mixture(prior: np.ndarray, kernel: np.ndarray) -> Mixture:
    actions = covering_actions(kernel)
    return _after_em(prior, kernel, actions, np.ones(len(actions)), _FIRST_EM_STEPS)


def _improved(prior: np.ndarray, kernel: np.ndarray, current: Mixture) -> Mixture:
    """One Newton step for the most of Σ p·log u − Σ m over m ≥ 0, whose maximiser sums to 1 by itself."""
    entering = entering_actions(current.prices - 1, current.actions)
    actions = np.concatenate([current.actions, entering])
    masses = np.concatenate([current.masses, np.zeros(len(entering))])
    hessian = _gram(kernel, actions, np.sqrt(prior) / current.likelihoods)
    step = bounded_step(hessian, current.prices[actions] - 1, masses)
    del hessian
    growth = step @ kernel[actions] / current.likelihoods
    masses += step * _step_length(prior, growth, step.sum())
    used = np.flatnonzero(masses > 0)
    used = used[np.argsort(actions[used])]
    return _after_em(prior, kernel, actions[used], masses[used], 1)


def _gram(kernel: np.ndarray, actions: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Of these rows, with each column scaled. It is summed by blocks, to need no copy of them."""
    gram, width = np.zeros((len(actions), len(actions))), max(_GRAM_CELLS // len(actions), 256)
    for start in range(0, len(scales), width):
        block = kernel[actions, start : start + width]
        block *= scales[start : start + width]
        gram += block @ block.T
    return gram


def _step_length(prior: np.ndarray, growth: np.ndarray, added_mass: float) -> float:
    """Armijo's rule, for a step that multiplies the likelihoods by 1 + growth."""
    length = _LARGEST_FALL / max(-growth.min(), _LARGEST_FALL)
    slope, noise = prior @ growth - added_mass, 1e-14 * (prior @ abs(growth))
    for _ in range(_MAX_HALVINGS):
        if prior @ np.log1p(length * growth) - length * added_mass >= length * slope / 100 - noise:
            break
        length /= 2
    return length
