"""From finalists to a model: which of them vote, and how their votes become a probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.evaluation.calibration import calibrate, mixing_weights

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
    def __init__(self, logits: NDArray[Any], targets: NDArray[Any]) -> None:
        """`logits` is (finalists, validation pairs), the best finalist first."""
        self.logits, self.targets = logits, targets
        # A model that trained long is overconfident; calibrated first, it cannot outvote the others.
        self._slopes = np.array([calibrate(row, targets).slope for row in logits])

    def ensemble(self, members: Sequence[int]) -> Ensemble:
        slopes, logits = self._slopes[list(members)], self.logits[list(members)]
        if len(members) > 1:
            slopes = slopes * mixing_weights(slopes[:, None] * logits, self.targets)
        slope, intercept, loss = calibrate(slopes @ logits, self.targets)
        return Ensemble(dict(zip(members, (slope * slopes).tolist(), strict=True)), intercept, loss)

    def grow(self, most: int) -> list[Ensemble]:
        """The best finalist alone, then each ensemble that adding the most helpful other one gives."""
        grown = [self.ensemble([0])]
        while len((best := grown[-1]).weights) < min(most, len(self.logits)):
            others = (new for new in range(len(self.logits)) if new not in best.weights)
            challenger = min((self.ensemble([*best.weights, new]) for new in others), key=lambda e: e.loss)
            # Any further weight gains a little by chance, and more so on few pairs.
            if best.loss - challenger.loss < max(LEAST_GAIN * best.loss, best.loss / len(self.targets)):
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
