"""Bayesian logistic regression, with a normal prior and Laplace's approximation."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from anas.matching.scorers.base import sigmoid
from anas.retrieval.arrays import Scores

MOST_STEPS = 50
LONGEST_STEP = 4.0
"""The most that one step may change a logit. Newton's method overshoots where the classes are separable."""


@dataclass(frozen=True)
class Logistic:
    """A normal distribution over the weights: the prior, or after `fit` Laplace's approximation."""

    weights: Scores
    covariance: Scores

    def fit(self, features: NDArray[Any], labels: NDArray[Any]) -> Self:
        """Return the posterior, with this distribution as the prior, by Newton's method."""
        weights = self.weights
        prior_precision = np.linalg.inv(self.covariance)
        for _ in range(MOST_STEPS):
            probabilities = sigmoid(features @ weights)
            hessian = (features.T * (probabilities * (1 - probabilities))) @ features + prior_precision
            gradient = features.T @ (labels - probabilities) - prior_precision @ (weights - self.weights)
            step = np.linalg.solve(hessian, gradient)
            largest_change = np.abs(features @ step).max(initial=0)
            weights = weights + step / max(1, largest_change / LONGEST_STEP)
            if np.abs(step).max() < 1e-4:
                break
        return type(self)(weights, np.linalg.inv(hessian))

    def logits(self, features: NDArray[Any]) -> Scores:
        return np.asarray(features @ self.weights.astype(features.dtype), np.float64)

    def variances(self, features: NDArray[Any]) -> Scores:
        """The variance of each row's logit."""
        return np.asarray(np.einsum("pf,pf->p", features @ self.covariance, features))

    def held_out_logits(self, features: NDArray[Any], labels: NDArray[Any]) -> Scores:
        """Approximate the leave-one-out logits of the rows that it was fitted to."""
        logits = self.logits(features)
        variances = self.variances(features)
        probabilities = sigmoid(logits)
        leverages = variances * probabilities * (1 - probabilities)
        return np.asarray(logits - variances * (labels - probabilities) / (1 - leverages))
