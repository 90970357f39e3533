"""The Shannon projection: the mutual information between a sample and its predictor, seen through a codebook."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import entr, softmax
from threadpoolctl import threadpool_limits

from verify.learning.estimators import cluster_centres

CODEWORDS = 32


class Codebook:
    """k-means centres of pilot predictions, to which a prediction vector is assigned softly."""

    def __init__(self, pilot_predictions: np.ndarray, seed: int) -> None:
        with threadpool_limits(1):
            self.words = cluster_centres(pilot_predictions, min(CODEWORDS, max(1, len(pilot_predictions) // 2)), seed)
        # The codebook's own resolution sets the softness, with a floor for one that fits its pilots exactly.
        resolution = self._distances(pilot_predictions).min(axis=1).mean()
        self.temperature = max(resolution, 1e-6 * pilot_predictions.var(axis=0).sum()) or 1.0

    def _distances(self, predictions: np.ndarray) -> np.ndarray:
        return cdist(predictions, self.words, "sqeuclidean")

    def information(self, predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """I(S; A) in nats, with a row of `predictions` for each sample, under each row of weights on the samples."""
        channel = softmax(-self._distances(predictions) / self.temperature, axis=1)
        return np.maximum(entr(weights @ channel).sum(axis=1) - weights @ entr(channel).sum(axis=1), 0)
