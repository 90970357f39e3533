"""Everything that comes from scikit-learn: learners that train on a scaled loss, and k-means."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.randomness import random_state_kept

try:
    with random_state_kept():
        from sklearn.cluster import KMeans
        from sklearn.kernel_ridge import KernelRidge
        from sklearn.linear_model import Ridge
        from sklearn.neural_network import MLPRegressor
except ImportError:
    _INSTALLED = False
else:
    _INSTALLED = True

MAX_STEPS = 100_000
MAX_KERNEL_ROWS = 5_000

_ADAM_EPSILON = 1e-8


def require_scikit_learn() -> None:
    """Asked before a sweep and not on import, so that every name of `verify.learning` loads without the extra."""
    if not _INSTALLED:
        raise InputError("this needs scikit-learn; install it with: pip install scikit-learn")


def ridge(inputs: np.ndarray, targets: np.ndarray, penalty: float, scale: float, seed: int) -> Any:
    """Minimise scale·MSE + penalty·‖w‖², with a free intercept."""
    return Ridge(alpha=penalty * len(targets) / scale).fit(inputs, targets)


@dataclass(frozen=True)
class GaussianKernelRidge:
    """Minimise scale·MSE + penalty·‖f‖². Without a lengthscale, its square is half the number of features."""

    lengthscale: float | None = None

    def __call__(self, inputs: np.ndarray, targets: np.ndarray, penalty: float, scale: float, seed: int) -> Any:
        gamma = self.lengthscale and 0.5 / self.lengthscale**2
        return KernelRidge(alpha=penalty * len(targets) / scale, kernel="rbf", gamma=gamma).fit(inputs, targets)


@dataclass(frozen=True)
class Network:
    """One hidden layer of ReLUs, after so many full-batch steps on scale·MSE/2, with no weight decay or momentum.

    scikit-learn cannot scale this loss: it divides sample weights by their sum. Scaling the gradient by t is the same,
    step for step, as scaling gradient descent's rate by t, or Adam's ε by 1/t.
    """

    rate: float
    adam: bool = False
    width: int = 32

    def __call__(self, inputs: np.ndarray, targets: np.ndarray, steps: int, scale: float, seed: int) -> Any:
        if self.adam:
            optimiser = {"solver": "adam", "learning_rate_init": self.rate, "epsilon": _ADAM_EPSILON / scale}
        else:
            # The curvature grows with the inputs' largest second moment, and the steps must not overshoot.
            curvature = 1 + np.linalg.norm(inputs, 2) ** 2 / len(inputs)
            optimiser = {"solver": "sgd", "learning_rate_init": scale * self.rate / curvature, "momentum": 0}
        never_stop = {"max_iter": int(steps), "n_iter_no_change": int(steps) + 1}
        full_batch = {"batch_size": len(targets), "shuffle": False}
        network = MLPRegressor(
            hidden_layer_sizes=(self.width,),
            alpha=0,
            random_state=seed % 2**32,
            **optimiser,
            **never_stop,
            **full_batch,
        )
        return network.fit(inputs, targets)


@dataclass(frozen=True)
class Standardised:
    """A learner that sees the training targets with mean 0 and variance 1, and predicts in their own unit."""

    train: Callable[..., Any]

    def __call__(self, inputs: np.ndarray, targets: np.ndarray, *controls: Any) -> Callable[[np.ndarray], np.ndarray]:
        centre, spread = targets.mean(), targets.std() or 1.0
        model = self.train(inputs, (targets - centre) / spread, *controls)
        return lambda rows: centre + spread * model.predict(rows)


def cluster_centres(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    count = min(count, len(np.unique(points, axis=0)))
    return KMeans(count, n_init=4, random_state=seed % 2**32).fit(points).cluster_centers_
