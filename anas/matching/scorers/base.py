"""The contract of a scorer."""

from abc import ABC, abstractmethod

import numpy as np

from anas.matching.candidates import Candidates, PositionPairs
from anas.matching.comparators.base import Evidence
from anas.matching.edits import Edits
from anas.retrieval.arrays import Scores

SURE = 12.0
"""The log-odds of what is beyond doubt."""


class Scorer(ABC):
    """Tells how probable it is that two texts of a collection are the same thing, and why."""

    def __init__(self, candidates: Candidates) -> None:
        self.candidates = candidates
        self._of_candidates: Evidence | None = None

    @abstractmethod
    def _assess(self, pairs: PositionPairs) -> Evidence: ...

    @abstractmethod
    def reassess(self, edits: Edits) -> Evidence:
        """Assess some pairs as if their texts were the edited ones."""

    def assess(self, pairs: PositionPairs) -> Evidence:
        """Assess any pairs: their log-odds under "logit", their "similarity" and other main evidence."""
        if pairs is not self.candidates.pairs:
            return self._assess(pairs)
        # In Python 3.11 a cached property has one lock for all scorers, so queries would take turns.
        if self._of_candidates is None:
            self._of_candidates = self._assess(pairs)
        return self._of_candidates

    def probabilities(self, pairs: PositionPairs) -> Scores:
        """The probability that each pair is a match. A text and its copy have 1."""
        # Rounded as it is printed, so that a score that is shown as the threshold reaches it.
        rounded = sigmoid(self.assess(pairs)["logit"]).round(6)
        return np.where(pairs.left == pairs.right, 1.0, rounded)


def sigmoid(logits: Scores) -> Scores:
    return np.asarray(0.5 + 0.5 * np.tanh(np.asarray(logits, np.float64) / 2))


def logit(probabilities: Scores | float) -> Scores:
    bounded = np.clip(np.asarray(probabilities, np.float64), 1e-9, 1 - 1e-9)
    return np.asarray(np.clip(np.log(bounded / (1 - bounded)), -SURE, SURE))
