"""What people's answers teach about a collection: a correction of another scorer's log-odds."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.matching.candidates import Job, PositionPairs
from anas.matching.comparators.base import Evidence
from anas.matching.comparators.columns import ColumnComparator
from anas.matching.edits import Edits
from anas.matching.scorers.base import Scorer, sigmoid
from anas.matching.scorers.context import Context
from anas.matching.scorers.general import MAIN_EVIDENCE
from anas.matching.scorers.logistic import Logistic
from anas.retrieval.arrays import Positions, Scores, find

Lesson = Mapping[str, float]
"""What each piece of evidence adds to the log-odds. It holds no text, and suits similar collections."""

BIAS = "bias"
SPREAD = 0.7
"""The prior standard deviation of the bias, and of the weight of each standardised piece of evidence."""
LOGIT_SPREAD = 0.4
"""The same for the weight of the log-odds. A wider prior would let a few surprises reverse their order."""
LEAST_SCALE = 0.1
NO_EVIDENCE = 0.75
"""The likeness of two cells that speaks for neither side, as an empty cell does."""
RIVALRY = ("lead_left", "lead_right", "rivals_left", "rivals_right", "votes_left", "votes_right")
"""The context's evidence by which answers show how many matches a row may have."""
OF_THE_PAIR = ("logit", *(name for name in MAIN_EVIDENCE if not name.startswith("lead")))
"""The log-odds, and the evidence that needs no neighbours."""
NEARBY_ANCHORS = 5
DOUBTFUL_ANCHORS = 10
"""The numbers of anchors of both kinds for each correction."""


class FeatureScorer(Scorer):
    """Adds the features that a lesson weighs to another scorer's log-odds. Those of candidates are cached."""

    def __init__(self, base: Scorer) -> None:
        super().__init__(base.candidates)
        self._base = base

    def _assess(self, pairs: PositionPairs) -> Evidence:
        if pairs is self.candidates.pairs:
            return self._work_out(pairs)
        if self.candidates.job is Job.DEDUPE:
            pairs = PositionPairs(np.minimum(*pairs), np.maximum(*pairs))
        places, is_candidate = find(self._keys, pairs.keys())
        gathered = {}
        for name, others in self._work_out(pairs.take(~is_candidate)).items():
            gathered[name] = np.zeros(len(places), np.float32)
            gathered[name][is_candidate] = self.assess(self.candidates.pairs)[name][places[is_candidate]]
            gathered[name][~is_candidate] = others
        return gathered

    def reassess(self, edits: Edits) -> Evidence:
        likeness = ColumnComparator(edits.candidates).likeness(edits.candidates.pairs)
        return self._gathered(edits.originals, self._base.reassess(edits), likeness)

    def _work_out(self, pairs: PositionPairs) -> Evidence:
        return self._gathered(
            pairs, self._base.assess(pairs), ColumnComparator(self.candidates).likeness(pairs)
        )

    def _gathered(self, pairs: PositionPairs, evidence: Evidence, likeness: Scores) -> Evidence:
        gathered = {name: evidence[name] for name in ("logit", *MAIN_EVIDENCE)}
        for name, values in zip(self.candidates.texts.cells, likeness, strict=True):
            gathered[f"column {name}"] = np.nan_to_num(values - NO_EVIDENCE)
        if self.candidates.job is not Job.QUERY:
            context = self._context.evidence(pairs, evidence["logit"], evidence["similarity"])
            gathered |= {name: context[name] for name in RIVALRY}
        return {name: np.asarray(values, np.float32) for name, values in gathered.items()}

    @cached_property
    def _keys(self) -> Positions:
        return self.candidates.pairs.keys()

    @cached_property
    def _context(self) -> Context:
        return Context(self.candidates, self._base.assess(self.candidates.pairs)["logit"])


class TaughtScorer(Scorer):
    """Corrects another scorer's log-odds by a lesson."""

    def __init__(self, base: Scorer, lesson: Lesson) -> None:
        super().__init__(base.candidates)
        self._base = FeatureScorer(base) if lesson and not isinstance(base, FeatureScorer) else base
        self._lesson = lesson

    def _assess(self, pairs: PositionPairs) -> Evidence:
        return self._corrected(self._base.assess(pairs))

    def reassess(self, edits: Edits) -> Evidence:
        return self._corrected(self._base.reassess(edits))

    def _corrected(self, gathered: Evidence) -> Evidence:
        shift = sum(weight * gathered[name] for name, weight in self._lesson.items() if name in gathered)
        return gathered | {"logit": gathered["logit"] + shift + self._lesson.get(BIAS, 0)}


class Teacher:
    """Learns a lesson by Bayesian logistic regression. With no answers, the log-odds stay as they are.

    It is made with the `features` of all candidates. A `TaughtScorer` applies the `lesson` that it gives.
    """

    def __init__(self, candidates: Evidence, *, keep_slope: bool = False) -> None:
        """`candidates` are the `features` of the pairs that are to be scored.

        With `keep_slope`, a lesson does not change how much the given log-odds count.
        """
        self._names = list(candidates)
        # Evidence is measured against the doubtful pairs, which are those that answers can change.
        weights = _shares_of_doubt(candidates["logit"])
        self._means = np.array([weights @ candidates[name] for name in self._names])
        squares = np.array([weights @ np.square(candidates[name], dtype=np.float64) for name in self._names])
        # A small file has too few doubtful pairs to show a usual difference, so its other pairs stand in.
        overall = np.array([np.var(candidates[name]) if len(weights) else 0 for name in self._names])
        variances = squares - self._means**2 + overall * (weights @ weights)
        self._scales = np.sqrt(np.maximum(variances, LEAST_SCALE**2))

        is_logit = np.array(self._names) == "logit"
        unchanged = np.append(is_logit * self._scales, is_logit @ self._means)
        spreads = np.append(np.where(is_logit, 1e-3 if keep_slope else LOGIT_SPREAD, SPREAD), SPREAD)
        self._prior = Logistic(unchanged, np.diag(spreads**2))

    def lesson(self, answered: Evidence, labels: Scores) -> Lesson:
        """Learn a lesson from the `features` of some pairs, and a label from 0 to 1 for each."""
        change = self._prior.fit(self._inputs(answered), labels).weights - self._prior.weights
        slopes = change[:-1] / self._scales
        bias = float(change[-1] - slopes @ self._means)
        return dict(zip(self._names, slopes.tolist(), strict=True)) | {BIAS: bias}

    def held_out_logits(self, answered: Evidence, labels: Scores) -> Scores:
        """Approximate each pair's log-odds under the lesson of all the other pairs."""
        inputs = self._inputs(answered)
        return self._prior.fit(inputs, labels).held_out_logits(inputs, labels)

    def _inputs(self, gathered: Evidence) -> NDArray[Any]:
        """The standardised evidence and a column of ones, with the shape (pairs, weights)."""
        table = np.array([gathered[name] for name in self._names], np.float64).T
        return np.column_stack([(table - self._means) / self._scales, np.ones(len(table))])


def features(base: Scorer, pairs: PositionPairs) -> Evidence:
    """The evidence on these pairs that a lesson weighs."""
    return FeatureScorer(base).assess(pairs)


def anchors(base: Scorer, corrections: PositionPairs) -> tuple[PositionPairs, Scores]:
    """Pick candidates that nobody has corrected, with their probabilities as labels.

    People list the pairs that are duplicates, or the mistakes. Alone, those would teach that all pairs are.
    Some anchors have about the log-odds of a correction, and the others hold the doubtful pairs in place.
    """
    pairs = base.candidates.pairs
    if not (len(pairs.left) and len(corrections.left)):
        return pairs.take(slice(0)), np.zeros(0)
    logits = base.assess(pairs)["logit"]
    order = np.argsort(logits, kind="stable")
    places = np.searchsorted(logits[order], base.assess(corrections)["logit"])
    nearby = (places[:, None] + np.arange(NEARBY_ANCHORS) - NEARBY_ANCHORS // 2).ravel()
    count = DOUBTFUL_ANCHORS * len(places)
    quantiles = (np.arange(count) + 0.5) / count
    doubtful = np.searchsorted(_shares_of_doubt(logits[order]).cumsum(), quantiles)
    chosen = np.unique(order.take(np.append(nearby, doubtful), mode="clip"))
    corrected = np.append(corrections.keys(), PositionPairs(corrections.right, corrections.left).keys())
    chosen = chosen[~np.isin(pairs.take(chosen).keys(), corrected)]
    return pairs.take(chosen), sigmoid(logits[chosen])


def _shares_of_doubt(logits: Scores) -> Scores:
    """Weights that sum to 1, and are largest for the pairs whose probability is near one half."""
    chances = sigmoid(logits)
    doubts = chances * (1 - chances) + 1e-9
    return np.asarray(doubts / max(doubts.sum(), 1e-9))
