"""The regression example of §6: how much the training error says about the test error, across a grid of lines.

The paper gives the model Y = 2X + 5 + N(0, 100) and the grid. The rest of the protocol, in `INFERRED`, is not stated
there: it is one under which the printed values of I appear.
"""

import random
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

SLOPES = np.arange(0, 400) / 100
INTERCEPTS = np.arange(100, 700) / 100
POINTS = 1000

INFERRED = (
    "the upper ends of the two ranges are left out, which gives 400 × 600 lines",
    "X is uniform on (0, 10⁴)",
    "N(0, 100) has variance 100",
    f"there are {POINTS:,} training points and {POINTS:,} test points",
    "each error is cut into 2 or 3 bins of equal width",
    "I is the plug-in mutual information of the two bins across the lines, in nats",
)


@dataclass(frozen=True)
class Errors:
    """The errors of every line, by slope and intercept."""

    training_squared: np.ndarray
    test_squared: np.ndarray
    test_absolute: np.ndarray

    def information(self, levels: int, match: bool) -> float:
        """In nats, between the binned training MSE and the binned test MSE, or the test MAE if they do not match."""
        test = self.test_squared if match else self.test_absolute
        counts, *_ = np.histogram2d(self.training_squared.ravel(), test.ravel(), bins=levels)
        joint = counts / counts.sum()
        product = np.outer(joint.sum(axis=1), joint.sum(axis=0))
        return float(joint[joint > 0] @ np.log(joint[joint > 0] / product[joint > 0]))


def grid_errors(seed: int) -> Errors:
    # Python promises the stream of `random()` for ever; numpy makes no such promise for its distributions.
    draws = random.Random(seed)
    training, test = sample(draws), sample(draws)
    return Errors(_mean_squared(training), _mean_squared(test), _mean_absolute(test))


def sample(draws: random.Random) -> tuple[np.ndarray, np.ndarray]:
    noise = NormalDist(0, 10)
    x = np.array([10_000 * draws.random() for _ in range(POINTS)])
    return x, 2 * x + 5 + np.array([noise.inv_cdf(draws.random()) for _ in range(POINTS)])


def _residuals(data: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """y − a·x, with a row for each slope a."""
    x, y = data
    return y - SLOPES[:, None] * x


def _mean_squared(data: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    residuals = _residuals(data)
    return residuals.var(axis=1, keepdims=True) + (residuals.mean(axis=1, keepdims=True) - INTERCEPTS) ** 2


def _mean_absolute(data: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """With a slope's residuals sorted, running sums give every intercept at once."""
    rows = []
    for residuals in np.sort(_residuals(data)):
        sums, below = np.concatenate([[0], np.cumsum(residuals)]), np.searchsorted(residuals, INTERCEPTS)
        rows.append(sums[-1] - 2 * sums[below] + INTERCEPTS * (2 * below - POINTS))
    return np.array(rows) / POINTS
