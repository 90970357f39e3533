"""The experiment of the hedging paper's Appendix C. Our copy has none of its constants, so these are all ours."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.learning.auditing import with_pilots
from verify.learning.codebook import CODEWORDS, Codebook
from verify.learning.estimators import GaussianKernelRidge, Network, require_scikit_learn
from verify.learning.learners import geometric_scales
from verify.learning.margins import Margins, measure_margins, pilot_predictions
from verify.learning.sweep import Learner, Sample, Sweeper

POINTS = 24
NOISE = 0.5

_KERNEL = GaussianKernelRidge(lengthscale=0.25)
_ADAM = Network(rate=0.02, adam=True)
_DESCENT = Network(rate=0.5)
_STEPS = (4, 8, 16, 32, 64, 128, 256)

LEARNERS = (
    Learner("kernel ridge", _KERNEL, "penalty", (1, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001), geometric_scales(1e-4, 21)),
    Learner("network, Adam", _ADAM, "steps", _STEPS, geometric_scales(1 / 256, 5)),
    Learner("network, gradient descent", _DESCENT, "steps", _STEPS, geometric_scales(1 / 1024, 11)),
)
CONSTANTS = (
    f"The constants are our own, not the paper's: {POINTS} equally spaced points in [−1, 1]; responses sin(πx) plus "
    f"Gaussian noise of deviation {NOISE}; a Gaussian kernel of lengthscale {_KERNEL.lengthscale}; {_ADAM.width} "
    f"hidden ReLUs from one fixed start; Adam at rate {_ADAM.rate}; gradient descent at rate {_DESCENT.rate} over 1 "
    f"plus the mean of x²; {CODEWORDS} codewords from separate pilot samples. The held-out loss is the exact "
    "population loss."
)


@dataclass(frozen=True)
class Experiment:
    learners: list[Margins]
    replicates: int
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return {"replicates": self.replicates, "notes": self.notes, "learners": self.learners}


def run_experiment(sweeper: Sweeper, replicates: int) -> Experiment:
    """Fixed-design regression with each learner, on the same samples and through one codebook."""
    require_scikit_learn()
    random = np.random.default_rng(sweeper.seed)
    samples = [draw_sample(random) for _ in range(with_pilots(replicates))]
    sweeps, notes = sweeper.sweep(LEARNERS, samples[:replicates], samples[replicates:])
    codebook = Codebook(np.vstack([pilot_predictions(outcomes, replicates) for outcomes in sweeps]), sweeper.seed)
    results = [
        measure_margins(learner, outcomes, replicates, codebook, sweeper.seed)
        for learner, outcomes in zip(LEARNERS, sweeps, strict=True)
    ]
    return Experiment(results, replicates, [CONSTANTS, *notes])


def draw_sample(random: np.random.Generator) -> Sample:
    design = np.linspace(-1, 1, POINTS)[:, None]
    truth = np.sin(np.pi * design[:, 0])
    # Against the truth ± one deviation, the mean squared error is exactly that of the population.
    population = np.vstack([design, design]), np.concatenate([truth - NOISE, truth + NOISE])
    return Sample(design, truth + NOISE * random.standard_normal(POINTS), *population, design)
