"""Sampling a frontier in float64, at values of β that spread the samples evenly along its curves."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify.channels.fast import FastSolution, solve_fast
from verify.channels.frontier.ends import short_decimal
from verify.channels.problem import Problem
from verify.generators.model import Generator
from verify.parallel import progress

# A jump never gets shorter, so below this step in ln β a segment's claim to be split fades.
_FINE_STEP = 0.03
# The weight of ln β itself, so that a stretch on which little moves is still visited.
_BETA_WEIGHT = 0.7


@dataclass(frozen=True)
class Sample:
    """The optimum at β. `projected` is its information under the generator of the plane."""

    beta: Fraction
    loss: float
    information: float
    projected: float
    support: frozenset[int]
    reached: bool = True

    @property
    def certificate(self) -> float:
        return self.loss + self.information / float(self.beta)


def information_of(prior: np.ndarray, channel: np.ndarray, generator: Generator) -> float:
    """I = E⊗ f(r), of any channel under any generator: the projection of (19)."""
    marginal = prior @ channel
    live, used = prior > 0, marginal > 0
    costs = generator.floats.f(channel[np.ix_(live, used)] / marginal[used])
    return max(0.0, float(prior[live] @ costs @ marginal[used]))


def sample_frontier(
    problem: Problem, generator: Generator, plane: Generator, lowest: Fraction, highest: Fraction, count: int
) -> list[Sample]:
    """Up to `count` samples in order of β. Each splits the longest segment so far, from a warm start."""
    samples: list[Sample] = []
    solution: FastSolution | None = None
    for step in progress(range(count), f"Tracing {generator.name}"):
        index, beta = (step, (lowest, highest)[step]) if step < 2 else _next_beta(samples)
        if any(sample.beta == beta for sample in samples[max(index - 1, 0) : index + 1]):
            break
        solution = solve_fast(problem, generator, beta, start=solution)
        information = max(0.0, solution.information)
        projected = information if plane == generator else information_of(problem.prior_array, solution.channel, plane)
        sample = Sample(beta, solution.loss, information, projected, frozenset(solution.support), solution.reached)
        samples.insert(index, sample)
    return samples


def _next_beta(samples: list[Sample]) -> tuple[int, Fraction]:
    places = np.array(
        [[math.log(sample.beta), sample.loss, sample.information, sample.certificate] for sample in samples]
    )
    steps = np.diff(places, axis=0)
    extents = np.ptp(places, axis=0)
    noise = 1e-9 * np.abs(places).max(axis=0)
    weights = np.array([_BETA_WEIGHT, 1, 1, 1]) / np.where(extents > noise, extents, np.inf)
    index = int(np.argmax(np.linalg.norm(steps * weights, axis=1) * np.minimum(1, steps[:, 0] / _FINE_STEP)))
    low, high = samples[index].beta, samples[index + 1].beta
    figures = 3 - math.floor(math.log10(min(1, max(steps[index, 0], 1e-12))))
    return index + 1, min(max(short_decimal(math.sqrt(low) * math.sqrt(high), figures), low), high)
