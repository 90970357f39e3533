"""Accuracy of `recover` on the exact solver, and the speed of `audit`. With `--appendix`, Appendix C is timed too."""

import sys
import time

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

import verify
from verify.cli.output import print_table
from verify.learning import LearningProblem, audit, recover
from verify.learning.experiment import run_experiment
from verify.learning.sweep import Sweeper

PATHS = [
    ("coin", verify.Problem([4, 1], [[0, 1], [1, 0]]), "kl", 1.4),
    ("coin", verify.Problem([4, 1], [[0, 1], [1, 0]]), "pearson", 4),
    ("erasure", verify.Problem([2, 3], [[1, 0, 0.3], [0, 1, 0.3]]), "kl", 1),
    ("erasure", verify.Problem([2, 3], [[1, 0, 0.3], [0, 1, 0.3]]), "hellinger", 1),
]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def beta_error(problem, generator, first_beta):
    """The worst error of any ratio of β, in per cent, over 12 settings 10% apart with 65 scales."""
    betas, guess = first_beta * 1.1 ** np.arange(12), problem.prior_array @ problem.loss_array.mean(axis=1)
    recovery = recover(
        (beta, scale, verify.solve_fast(problem, generator, beta * scale).loss if scale else guess)
        for beta in betas
        for scale in np.linspace(0, 1, 65)
    )
    units = np.array([setting.beta for setting in recovery.settings]) / betas
    return 100 * (units.max() / units.min() - 1)


def overhead(features, targets):
    """The time of an audit on one core, over that of its 3,360 ridge fits alone."""
    inputs, outputs = features[:221], targets[:221]
    with threadpool_limits(1):
        fits = seconds(lambda: [Ridge().fit(inputs, outputs).predict(inputs) for _ in range(3360)])
    return seconds(lambda: audit(features, targets, "ridge", jobs=1)) / fits


def measurements():
    for name, problem, generator, beta in PATHS:
        yield f"error in ratios of β, {name}, {generator} (%)", beta_error(problem, generator, beta), 2
    diabetes = load_diabetes(return_X_y=True)
    for learner in ("ridge", "kernel-ridge", "mlp"):
        yield f"audit of the diabetes data, {learner} (s)", seconds(lambda it=learner: audit(*diabetes, it)), 60
    yield "audit with ridge ÷ its fits alone", overhead(*diabetes), 2
    coin = LearningProblem([3, 2], [[0, 1], [1, 0]], 50)
    yield "50 tosses of a coin to 50 digits (s)", seconds(lambda: coin.solve("kl", 2)), 5
    if "--appendix" in sys.argv:
        yield "Appendix C (s)", seconds(lambda: run_experiment(Sweeper(), 20)), 300


if __name__ == "__main__":
    rows = list(measurements())
    print_table(
        ["measure", "value", "target", ""],
        [(name, f"{value:.3g}", f"≤ {most}", "met" if value <= most else "MISSED") for name, value, most in rows],
    )
    sys.exit(any(value > most for _, value, most in rows))
