"""What people's answers teach about a collection: a correction of another scorer's log-odds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.matching.candidates import Pairs
from anas.matching.comparators.base import Evidence
from anas.matching.comparators.columns import Columns
from anas.matching.scorers.base import Scorer, sigmoid
from anas.matching.scorers.general import MAIN_EVIDENCE
from anas.matching.scorers.logistic import Logistic
from anas.retrieval.arrays import Scores

Lesson = Mapping[str, float]
"""What each piece of evidence adds to the log-odds. It holds no text, and suits other collections of a kind."""

BIAS = "bias"
BIAS_SPREAD = 1.5
LOGIT_SPREAD = 0.3
OTHER_SPREAD = 0.3
"""How far answers may move the log-odds, for a usual difference in a piece of evidence."""
LEAST_SCALE = 0.1
NO_EVIDENCE = 0.75
"""The likeness of two cells that speaks for neither side, as an empty cell does."""
ANCHORS_A_CORRECTION = 4


class Taught(Scorer):
    def __init__(self, base: Scorer, lesson: Lesson) -> None:
        super().__init__(base.candidates)
        self._base = base
        self._lesson = lesson

    def _assess(self, pairs: Pairs) -> Evidence:
        if not self._lesson:
            return self._base.assess(pairs)
        found = features(self._base, pairs)
        shift = sum(weight * found[name] for name, weight in self._lesson.items() if name in found)
        return self._base.assess(pairs) | {"logit": found["logit"] + shift}


class Teacher:
    """Bayesian logistic regression, which with no answers gives the log-odds that it is given.

    >>> teacher = Teacher(features(general, general.candidates.pairs))
    >>> taught = Taught(general, teacher.lesson(features(general, answered_pairs), labels))
    """

    def __init__(self, candidates: Evidence) -> None:
        """`candidates` are the `features` of the pairs that are to be scored."""
        self._names = [name for name in candidates if name != BIAS]
        # Evidence is measured against the doubtful pairs, which are those that answers can change.
        chances = sigmoid(candidates["logit"])
        weights = chances * (1 - chances) + 1e-9
        weights /= max(weights.sum(), 1e-9)
        self._means = np.array([weights @ candidates[name] for name in self._names])
        squares = np.array([weights @ np.square(candidates[name], dtype=np.float64) for name in self._names])
        self._scales = np.sqrt(np.maximum(squares - self._means**2, LEAST_SCALE**2))

        is_logit = np.array(self._names) == "logit"
        unchanged = np.append(is_logit * self._scales, is_logit @ self._means)
        spreads = np.append(np.where(is_logit, LOGIT_SPREAD, OTHER_SPREAD), BIAS_SPREAD)
        self.prior = Logistic(unchanged, np.diag(spreads**2))

    def inputs(self, found: Evidence) -> NDArray[Any]:
        """From `features` to what `prior` reads. Shape (pairs, weights)."""
        table = np.array([found[name] for name in self._names], np.float64).T
        return np.column_stack([(table - self._means) / self._scales, found[BIAS]])

    def lesson(self, answered: Evidence, labels: Scores) -> Lesson:
        """From the `features` of some pairs, and a label from 0 to 1 for each."""
        change = self.prior.fit(self.inputs(answered), labels).weights - self.prior.weights
        slopes = change[:-1] / self._scales
        bias = float(change[-1] - slopes @ self._means)
        return dict(zip(self._names, slopes.tolist(), strict=True)) | {BIAS: bias}


def features(base: Scorer, pairs: Pairs) -> Evidence:
    """What a lesson weighs."""
    evidence = base.assess(pairs)
    found = {name: evidence[name] for name in ("logit", *MAIN_EVIDENCE)}
    likeness = Columns(base.candidates).likeness(pairs)
    for name, values in zip(base.candidates.texts.cells, likeness, strict=True):
        found[f"column {name}"] = np.nan_to_num(values - NO_EVIDENCE)
    return found | {BIAS: np.ones(len(pairs.left), np.float32)}


def anchors(base: Scorer, corrections: Pairs) -> tuple[Pairs, Scores]:
    """Candidates with about the log-odds of each corrected pair, and their probabilities as labels.

    People list the pairs that are duplicates, or the mistakes. Alone, those would teach that all pairs are.
    """
    pairs = base.candidates.pairs
    logits = base.assess(pairs)["logit"]
    order = np.argsort(logits, kind="stable")
    places = np.searchsorted(logits[order], base.assess(corrections)["logit"])
    nearby = places[:, None] + np.arange(ANCHORS_A_CORRECTION + 1) - ANCHORS_A_CORRECTION // 2
    chosen = order[nearby[(nearby >= 0) & (nearby < len(order))]]
    return pairs.take(chosen), sigmoid(logits[chosen])
