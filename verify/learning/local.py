"""The local hedge (25) of a black box that turns a loss into a channel, and the generators that could explain it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from verify.channels.problem import Problem
from verify.errors import InputError
from verify.exact.display import html_table
from verify.exact.masks import with_nan_for_mask
from verify.generators.model import Generator
from verify.generators.reading import NAMED
from verify.generators.reading import generator as read_generator
from verify.learning.curves import Curve

PERTURBATIONS = 8
SCALES = 65

# A smaller probability is taken for zero: numerical solvers leave such crumbs off the support.
_SUPPORT = 1e-6
# One equation of indifference is spent on β, and any generator may meet one or two more by luck.
_LEAST_EQUATIONS = 4


class Fit(NamedTuple):
    """How far a generator, at its best β, is from explaining the box, as a fraction of the perturbations' size."""

    generator: str
    residual: float
    beta: float


@dataclass(frozen=True)
class LocalHedge:
    """`hedge` is C(s, a) on the channel's support, and NaN off it.

    Behaviour fixes it only up to a constant for each stimulus. Here every stimulus has the same mean hedge, the `gap`
    that scaling the loss gives. `ranking` holds the candidates, best first.
    """

    channel: np.ndarray
    hedge: np.ndarray
    gap: float
    ranking: Sequence[Fit]
    tolerance: float

    @property
    def generator(self) -> str | None:
        """The one candidate that fits, or None if none or several do."""
        return self._fitting[0].generator if len(self._fitting) == 1 else None

    @property
    def verdict(self) -> str:
        if not self.ranking:
            return "No generator can be named: near this loss the channel is fixed, or hardly ever mixes actions."
        best = self.ranking[0]
        if not self._fitting:
            return f"No candidate fits. The nearest is {best.generator}, with a residual of {best.residual:.2g}."
        if len(self._fitting) > 1:
            names = ", ".join(fit.generator for fit in self._fitting)
            return f"These fit, and cannot be told apart here: {names}. Try a larger step or a larger loss."
        return f"{best.generator} fits, with β = {best.beta:.4g}, and no other candidate does."

    @property
    def _fitting(self) -> list[Fit]:
        return [fit for fit in self.ranking if fit.residual <= self.tolerance]

    def _repr_html_(self) -> str:
        rows = [(fit.generator, f"{fit.residual:.2g}", f"{fit.beta:.4g}") for fit in self.ranking]
        return html_table(["generator", "residual", "β"], rows, self.verdict)


def local_hedge(
    black_box: Callable[[np.ndarray], Any],
    problem: Problem,
    candidates: Iterable[str | Generator] | None = None,
    *,
    step: float = 0.1,
    tolerance: float = 1e-3,
    seed: int = 0,
) -> LocalHedge:
    """Recover the hedge of `black_box(loss) -> channel` near the problem's loss, by the reconstructed equation (25).

    The loss is perturbed at random by `step` times its spread. A candidate fits if, with one β, its hedge makes the
    actions in use indifferent at every such loss, to a relative `tolerance`. The default is the smooth named ones.
    """
    prior, loss = problem.prior_array, problem.loss_array
    generators = _candidates(candidates)
    if not np.isfinite(loss).all():
        raise InputError("the local hedge needs finite losses")
    if not (0 < step < math.inf and tolerance > 0):
        raise InputError("the step and the tolerance must be positive")
    spread = np.ptp(loss, axis=1).max()
    nudges = np.random.default_rng(seed).uniform(-1, 1, (PERTURBATIONS, *loss.shape)) * step * spread
    losses = np.array([loss, *(loss + nudges)])
    channels = np.array([_response(black_box, each) for each in losses])

    scales = np.linspace(0, 1, SCALES)
    curve = [prior @ (_response(black_box, scale * loss) * loss).sum(axis=1) for scale in scales]
    gap = float(Curve(scales, np.array([curve])).certificate()[0] - curve[-1])
    hedge = np.where(channels[0] > _SUPPORT, gap - _centred(loss, channels[0]), np.nan)

    seen = channels[:, prior > 0]
    telling = np.ptp(seen, axis=0).max() > _SUPPORT and ((seen > _SUPPORT).sum(axis=2) - 1).sum() >= _LEAST_EQUATIONS
    fits = [_fit(generator, prior, losses, channels) for generator in generators if telling]
    return LocalHedge(channels[0], hedge, gap, sorted(fits, key=lambda fit: fit.residual), tolerance)


def _candidates(specifications: Iterable[str | Generator] | None) -> list[Generator]:
    if specifications is None:
        return [generator for generator in map(read_generator, NAMED) if generator.smooth]
    listed = [specifications] if isinstance(specifications, (str, Generator)) else specifications
    generators = list(dict.fromkeys(map(read_generator, listed)))
    if not generators:
        raise InputError("give at least one candidate generator")
    for generator in generators:
        if not generator.smooth:
            raise InputError(f"{generator.name} has a kink, where its hedge is an interval; candidates must be smooth")
    return generators


def _response(black_box: Callable[[np.ndarray], Any], loss: np.ndarray) -> np.ndarray:
    answer = black_box(loss.copy())
    try:
        channel = with_nan_for_mask(answer)
    except (TypeError, ValueError):
        raise InputError(f"the black box must return a channel as an array, not {type(answer).__name__}") from None
    if channel.shape != loss.shape:
        raise InputError(f"the black box returned the shape {channel.shape} for a loss of shape {loss.shape}")
    if not ((channel >= -_SUPPORT).all() and np.allclose(channel.sum(axis=1), 1)):
        raise InputError("the black box must return a channel, whose rows are probabilities that sum to 1")
    return channel.clip(0)


def _centred(values: np.ndarray, channel: np.ndarray) -> np.ndarray:
    """Less each stimulus's mean over the support, which removes the unknown λ(s)."""
    weights = np.where(channel > _SUPPORT, channel, 0)
    return values - (weights * values).sum(axis=-1, keepdims=True) / weights.sum(axis=-1, keepdims=True)


def _fit(generator: Generator, prior: np.ndarray, losses: np.ndarray, channels: np.ndarray) -> Fit:
    """Least squares for 1/β in ℓ + (f′(r) + G)/β = λ(s), over all the losses at once."""
    losses, channels, prior = losses[:, prior > 0], channels[:, prior > 0], prior[prior > 0]
    marginals = (prior @ channels)[:, None, :]
    used, supported = np.broadcast_to(marginals > _SUPPORT, channels.shape), channels > _SUPPORT
    with np.errstate(all="ignore"):
        ratios = np.where(used, channels / marginals, 1)
        corrections = (prior @ generator.floats.psi(ratios))[:, None, :]
        # Off the support f′ is taken at its edge, where (11) asks only that ℓ + C ≥ λ.
        slopes = generator.floats.derivative(np.where(used, np.maximum(channels, _SUPPORT) / marginals, 1))
        weights = np.where(used & supported, channels, 0)
        hedges, costs = _centred(slopes + corrections, weights), _centred(losses, weights)
        joint = prior[:, None] * weights
        price = -(joint * hedges * costs).sum() / (joint * hedges**2).sum()
        excess = costs + price * hedges
        violation = prior[:, None] * marginals * (used & ~supported) * np.minimum(excess, 0) ** 2
        # Measured against the perturbations: beside the whole loss, every generator's error would look small.
        nudges = _centred(losses - losses[0], weights)
        residual = np.sqrt((joint * excess**2 + violation).sum() / (joint * nudges**2).sum())
    if not (price > 0 and np.isfinite(residual)):
        return Fit(generator.name, math.inf, math.nan)
    return Fit(generator.name, float(residual), float(1 / price))
