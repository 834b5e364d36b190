"""From finalists to the delivered model: which of them vote, and how their votes become a probability."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

LEAST_GAIN = 0.01
"""A further member costs prediction time, so it has to lower the log loss by this share."""


@dataclass(frozen=True)
class Ensemble:
    weights: dict[int, float]
    """For each member, by its place among the finalists: the factor on its logit."""
    intercept: float
    loss: float


def choose_ensemble(logits: NDArray[Any], labels: NDArray[Any], most: int) -> Ensemble:
    """Start from the first finalist and add others greedily. `logits` is (finalists, validation pairs)."""
    # A network that trained long is overconfident; calibrated first, it cannot outvote the others.
    slopes = np.array([_calibrate(row, labels)[0] for row in logits])
    votes = slopes[:, None] * logits

    def ensemble_of(members: list[int]) -> Ensemble:
        slope, intercept, loss = _calibrate(votes[members].mean(axis=0), labels)
        return Ensemble(
            {each: float(slope * slopes[each] / len(members)) for each in members}, intercept, loss
        )

    best = ensemble_of([0])
    while len(best.weights) < min(most, len(logits)):
        grown = (ensemble_of([*best.weights, new]) for new in range(len(logits)) if new not in best.weights)
        challenger = min(grown, key=lambda ensemble: ensemble.loss)
        if challenger.loss > best.loss * (1 - LEAST_GAIN):
            break
        best = challenger
    return best


def _calibrate(logits: NDArray[Any], labels: NDArray[Any]) -> tuple[float, float, float]:
    """Platt scaling: the slope, the intercept and the mean log loss.

    The slope stays positive and both are drawn towards no change, which matters with few validation pairs.
    """
    signs, values = 1.0 - 2.0 * labels, logits.astype(np.float64)

    def loss(point: NDArray[np.float64]) -> float:
        return float(np.logaddexp(0, signs * (np.exp(point[0]) * values + point[1])).mean())

    bounds = [(-20, 5), (None, None)]
    found = minimize(lambda point: loss(point) + point @ point / len(labels), np.zeros(2), bounds=bounds).x
    return float(np.exp(found[0])), float(found[1]), loss(found)
