"""Logistic regression that starts from a guess, and knows how unsure it still is."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from anas.matching.scorers.base import sigmoid
from anas.retrieval.arrays import Scores

MOST_STEPS = 50
LONGEST_STEP = 4.0
"""In logits. Newton's method overshoots where the classes can be told apart perfectly."""


@dataclass(frozen=True)
class Logistic:
    """A normal distribution over the weights: the prior, or after `fit` Laplace's approximation."""

    weights: Scores
    covariance: Scores

    def fit(self, features: NDArray[Any], labels: NDArray[Any]) -> Self:
        weights = self.weights
        prior = np.linalg.inv(self.covariance)
        for _ in range(MOST_STEPS):
            chances = sigmoid(features @ weights)
            curvature = (features.T * (chances * (1 - chances))) @ features + prior
            slope = features.T @ (labels - chances) - prior @ (weights - self.weights)
            step = np.linalg.solve(curvature, slope)
            weights = weights + step / max(1, np.abs(features @ step).max(initial=0) / LONGEST_STEP)
            if np.abs(step).max() < 1e-4:
                break
        return type(self)(weights, np.linalg.inv(curvature))

    def logits(self, features: NDArray[Any]) -> Scores:
        return np.asarray(features @ self.weights.astype(features.dtype), np.float64)

    def variances(self, features: NDArray[Any]) -> Scores:
        """Of the logits."""
        return np.asarray(np.einsum("pf,pf->p", features @ self.covariance, features))

    def held_out_logits(self, features: NDArray[Any], labels: NDArray[Any]) -> Scores:
        """For the rows that it was fitted to: about what a fit without each would say of it."""
        logits = self.logits(features)
        variances = self.variances(features)
        chances = sigmoid(logits)
        return np.asarray(logits - variances * (labels - chances) / (1 - variances * chances * (1 - chances)))
