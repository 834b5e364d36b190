"""From finalists to a model: which of them vote, and how their votes become a probability."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.evaluation.calibration import calibrate, least_log_loss, log_loss, mixing_weights

LEAST_GAIN = 0.003
"""The share by which a further member must lower the avoidable log loss, since it costs prediction time."""
LEAST_GAIN_OF_TRANSFORMER = 0.02
"""The same share for a transformer, which costs about as much as all the other members."""


@dataclass(frozen=True)
class Ensemble:
    """A weighted sum of some finalists' logits, and its held-out log loss."""

    weights: dict[int, float]
    """For each member, by its place among the finalists: the factor on its logit."""
    intercept: float
    loss: float

    def logits(self, finalists: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray(self.intercept + np.array([*self.weights.values()]) @ finalists[[*self.weights]])


class Finalists:
    """The finalists' held-out logits, from which ensembles are fitted."""

    def __init__(self, logits: NDArray[Any], targets: NDArray[Any]) -> None:
        """`logits` is (finalists, validation pairs), with NaN for a pair that a finalist was not judged on.

        An ensemble is fitted on all pairs that its members answered. Its loss is that on the `common` ones.
        """
        self.logits = logits
        self.targets = targets
        self.common = self.answered(range(len(logits)))
        # A model that trained long is overconfident; calibrated first, it cannot outvote the others.
        rows = zip(logits, np.isfinite(logits), strict=True)
        self._slopes = np.array([calibrate(row[known], targets[known]).slope for row, known in rows])

    def answered(self, members: Iterable[int]) -> NDArray[np.bool_]:
        """For each pair, whether all of these members have a logit for it."""
        return np.asarray(np.isfinite(self.logits[list(members)]).all(axis=0))

    def ensemble(self, members: Sequence[int]) -> Ensemble:
        """Fit the weights of these members, and calibrate their sum."""
        slopes = self._slopes[list(members)]
        known = self.answered(members)
        logits = self.logits[list(members)][:, known]
        targets = self.targets[known]
        if len(members) > 1:
            slopes = slopes * mixing_weights(slopes[:, None] * logits, targets)
        slope, intercept = calibrate(slopes @ logits, targets)
        common = self.common[known]
        loss = log_loss(slope * slopes @ logits[:, common] + intercept, targets[common])
        return Ensemble(dict(zip(members, (slope * slopes).tolist(), strict=True)), intercept, loss)

    def grow(
        self,
        most: int,
        first: Sequence[int] = (0,),
        transformers: Container[int] = (),
        barred: Iterable[int] = (),
    ) -> list[Ensemble]:
        """Add members greedily to the `first`, except the `barred`. Returns the ensemble of each size."""
        grown = [self.ensemble(first)]
        eligible = set(range(len(self.logits))).difference(barred)
        unavoidable = least_log_loss(self.targets[self.common])
        while len(grown[-1].weights) < most:
            best = grown[-1]
            helpful = []
            for new in sorted(eligible - best.weights.keys()):
                share = LEAST_GAIN_OF_TRANSFORMER if new in transformers else LEAST_GAIN
                # Any further weight gains a little by chance, and more so on few pairs.
                least_gain = (best.loss - unavoidable) * max(share, 1 / self.common.sum())
                challenger = self.ensemble([*best.weights, new])
                if best.loss - challenger.loss >= least_gain:
                    helpful.append(challenger)
            if not helpful:
                break
            grown.append(min(helpful, key=lambda each: each.loss))
        return grown
