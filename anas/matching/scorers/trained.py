"""Scoring a collection's candidates with a trained model."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from anas.matching.candidates import Job, PositionPairs
from anas.matching.comparators.base import Evidence
from anas.matching.edits import Edits
from anas.matching.scorers.base import Scorer, logit
from anas.model.matcher import Matcher
from anas.retrieval.arrays import Scores, find
from anas.retrieval.digests import folder_digest
from anas.retrieval.progress import MapFunction, parts, slices

PAIRS_AT_ONCE = 2048
LEAST_SIMILARITY = 0.15
"""The least similarity at which a model's answer is more than noise.

A model has met no texts that are less alike, or cannot read them.
"""
NEAREST_ASKED = 3
LEAST_ASKED = -3.0
"""The general log-odds from which the model is asked about a pair that is not among a text's nearest."""
MOST_MISESTIMATED = 2.0
"""The largest error expected of the student, in log-odds. Its answer stands if that cannot turn a verdict."""
MOST_TRUSTED = 6.0
LEAST_WEIGHT = 0.2
MOST_WEIGHT = 0.7

Predict = Callable[[Sequence[tuple[str, str]]], Scores]


def model_threshold(matcher: Matcher | None) -> float:
    """The default threshold of a collection. Only a graded model has its own."""
    return matcher.collection_threshold if matcher and matcher.scale else 0.5


class ModelAnswers(Scorer):
    """Adds a model's own probability to the evidence as "model", which is NaN where it was not asked.

    A model's student answers first. The model itself gets the pairs whose verdict it could turn.
    """

    def __init__(
        self, general: Scorer, matcher: Matcher, threshold: float = 0.5, map_function: MapFunction = map
    ) -> None:
        super().__init__(general.candidates)
        self.matcher = matcher
        self._general = general
        self._threshold = threshold
        self._map_function = map_function
        # A graded model's score is the result, so it is never an estimate.
        screen_at = None if matcher.scale else _with_odds(threshold, matcher.collection_threshold)
        self._by_model = partial(matcher.predict_proba, screen_at=screen_at)
        self._by_student = partial(_estimate, matcher) if matcher.student else None

    def answers(self, pairs: PositionPairs) -> Scores:
        """The model's own probability for any pairs. It is not asked about a candidate again."""
        candidates = self.candidates.pairs
        places, is_candidate = find(candidates.keys(), pairs.keys())
        answers = np.full(len(places), np.nan)
        answers[is_candidate] = self.assess(candidates)["model"][places[is_candidate]]
        lacking = np.isnan(answers)
        answers[lacking] = self._ask(self._by_model, self.candidates.texts.cleaned, pairs.take(lacking))
        return answers

    def _assess(self, pairs: PositionPairs) -> Evidence:
        evidence = self._general.assess(pairs)
        asked = self._is_worth_asking(pairs, evidence)
        ask = partial(self._ask_in_stages, pairs.take(asked), evidence["logit"][asked])
        answers = np.full(len(asked), np.nan)
        if pairs is self.candidates.pairs and self.candidates.memory.folder:
            name = f"model-{folder_digest(self.matcher.folder)}-{self._threshold}-{asked.sum()}"
            answers[asked] = self.candidates.remembered(name, ask)
        else:
            answers[asked] = ask()
        return evidence | {"model": answers}

    def reassess(self, edits: Edits) -> Evidence:
        """Assess edited pairs with the student, since a pair has several edits that only rank its reasons."""
        predict = self._by_student or self._by_model
        answers = self._ask(predict, edits.candidates.texts.cleaned, edits.candidates.pairs)
        return self._general.reassess(edits) | {"model": answers}

    def _is_worth_asking(self, pairs: PositionPairs, evidence: Evidence) -> NDArray[np.bool_]:
        if pairs is not self.candidates.pairs or self.candidates.job is Job.QUERY:
            return np.ones(len(pairs.left), bool)
        is_near = self.candidates.are_nearest(pairs, NEAREST_ASKED)
        is_alike = evidence["similarity"] >= LEAST_SIMILARITY
        return np.asarray(is_alike & (is_near | (evidence["logit"] >= LEAST_ASKED)))

    def _ask_in_stages(self, pairs: PositionPairs, general_logits: Scores) -> Scores:
        """Ask the student, if there is one, and then the model about the pairs near the threshold."""
        texts = self.candidates.texts.cleaned
        if self._by_student is None or self.matcher.scale:
            return self._ask(self._by_model, texts, pairs)
        answers = self._ask(self._by_student, texts, pairs)
        weight = _weight(self.matcher.influence)
        logits = _average(self.matcher, weight, answers, general_logits)
        distances = np.abs(logits - logit(self._threshold))
        is_open = distances <= weight * MOST_MISESTIMATED
        answers[is_open] = self._ask(self._by_model, texts, pairs.take(is_open))
        return answers

    def _ask(self, predict: Predict, texts: Sequence[str], pairs: PositionPairs) -> Scores:
        answers = np.zeros(len(pairs.left))
        batches = (
            [(texts[one], texts[other]) for one, other in np.transpose(pairs.take(part)).tolist()]
            for part in slices(len(answers), PAIRS_AT_ONCE)
        )
        predictions = self._map_function(predict, batches)
        for part in parts(len(answers), PAIRS_AT_ONCE, "Scoring pairs"):
            answers[part] = next(predictions)[:, 1]
        return answers


class ModelScorer(Scorer):
    """Averages a trained model's log-odds with those of the general matcher.

    A model knows its kind of text, but has learned from chosen pairs, and sees no pair's rivals.
    A graded model's score stands as it is.
    """

    def __init__(self, asked: ModelAnswers, influence: float) -> None:
        """`influence` runs from 0 to 1, as `Matcher.influence` does."""
        super().__init__(asked.candidates)
        self.asked = asked
        self._weight = _weight(influence)

    def _assess(self, pairs: PositionPairs) -> Evidence:
        return self._averaged(self.asked.assess(pairs))

    def reassess(self, edits: Edits) -> Evidence:
        return self._averaged(self.asked.reassess(edits))

    def _averaged(self, evidence: Evidence) -> Evidence:
        logits = _average(self.asked.matcher, self._weight, evidence["model"], evidence["logit"])
        model_counts = np.isfinite(logits) & (evidence["similarity"] >= LEAST_SIMILARITY)
        return evidence | {"logit": np.where(model_counts, logits, evidence["logit"])}


def _weight(influence: float) -> float:
    return LEAST_WEIGHT + influence * (MOST_WEIGHT - LEAST_WEIGHT)


def _average(matcher: Matcher, weight: float, answers: Scores, general_logits: Scores) -> Scores:
    if matcher.scale:
        return logit(answers)
    corrected = np.clip(logit(answers) - logit(matcher.collection_threshold), -MOST_TRUSTED, MOST_TRUSTED)
    return np.asarray(weight * corrected + (1 - weight) * general_logits)


def _estimate(matcher: Matcher, pairs: Sequence[tuple[str, str]]) -> Scores:
    """Predict with the student. The argument is the whole model, since that can be sent to a cluster."""
    return (matcher.student or matcher).predict_proba(pairs)


def _with_odds(one: float, other: float) -> float:
    """The probability whose odds are the product of the odds of these two."""
    return one * other / max(one * other + (1 - one) * (1 - other), 1e-12)
