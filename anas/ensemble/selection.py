"""From finalists to a model: which of them vote, and how their votes become a probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

LEAST_GAIN = 0.003
"""A further member costs prediction time, so it has to lower the log loss by this share."""
SCREENING_AGREEMENT = 0.999
"""The share of validation pairs that screening must decide as the whole ensemble does."""


@dataclass(frozen=True)
class Ensemble:
    weights: dict[int, float]
    """For each member, by its place among the finalists: the factor on its logit."""
    intercept: float
    loss: float

    def logits(self, finalists: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray(self.intercept + np.array([*self.weights.values()]) @ finalists[[*self.weights]])


class Finalists:
    def __init__(self, logits: NDArray[Any], labels: NDArray[Any]) -> None:
        """`logits` is (finalists, validation pairs), the best finalist first."""
        self.logits, self.labels = logits, labels
        # A network that trained long is overconfident; calibrated first, it cannot outvote the others.
        self._slopes = np.array([_calibrate(row, labels)[0] for row in logits])

    def ensemble(self, members: Sequence[int]) -> Ensemble:
        slopes = self._slopes[list(members)] / len(members)
        slope, intercept, loss = _calibrate(slopes @ self.logits[list(members)], self.labels)
        return Ensemble(dict(zip(members, (slope * slopes).tolist(), strict=True)), intercept, loss)

    def grow(self, most: int) -> list[Ensemble]:
        """The best finalist alone, then each ensemble that adding the most helpful other one gives."""
        grown = [self.ensemble([0])]
        while len((best := grown[-1]).weights) < min(most, len(self.logits)):
            others = (new for new in range(len(self.logits)) if new not in best.weights)
            challenger = min((self.ensemble([*best.weights, new]) for new in others), key=lambda e: e.loss)
            if challenger.loss > best.loss * (1 - LEAST_GAIN):
                break
            grown.append(challenger)
        return grown

    def screener(
        self, ensemble: Ensemble, cut: float, costs: Sequence[float]
    ) -> tuple[Ensemble, float] | None:
        """The member that saves most work by settling the pairs far from the log-odds `cut`, and how far."""
        decisions = ensemble.logits(self.logits) >= cut
        whole = sum(costs[member] for member in ensemble.weights)
        best, least = None, 0.8 * whole
        for member in ensemble.weights:
            alone = self.ensemble([member])
            distances = alone.logits(self.logits) - cut
            wrong_by = np.abs(distances) * ((distances >= 0) != decisions)
            margin = max(float(np.quantile(wrong_by, SCREENING_AGREEMENT)), 0.5)
            cost = costs[member] + float(np.mean(np.abs(distances) <= margin)) * whole
            if cost < least:
                best, least = (alone, margin), cost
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
