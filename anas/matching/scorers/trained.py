"""A trained model's word on a collection's candidates."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from anas.matching.candidates import Job, Pairs
from anas.matching.comparators.base import Evidence
from anas.matching.edits import Edits
from anas.matching.scorers.base import Scorer, logit
from anas.model.matcher import Matcher
from anas.retrieval.arrays import Scores
from anas.retrieval.digests import folder_digest
from anas.retrieval.progress import Spread, parts, slices

PAIRS_AT_ONCE = 2048
LEAST_SIMILARITY = 0.15
"""A model has met no texts that are less alike, or cannot read them. Its word on them is noise."""
NEAREST_ASKED = 3
LEAST_ASKED = -3.0
"""Beside a text's nearest, the model is asked about the pairs that reach these general log-odds."""
MOST_TRUSTED = 6.0
LEAST_WEIGHT = 0.2
MOST_WEIGHT = 0.7


def model_threshold(matcher: Matcher | None) -> float:
    """The default threshold of a collection. Only a graded model has its own."""
    return matcher.collection_threshold if matcher and matcher.scale else 0.5


class Asked(Scorer):
    """Adds a model's own probability to the evidence as "model", which is NaN where it was not asked."""

    def __init__(
        self, general: Scorer, matcher: Matcher, threshold: float = 0.5, spread: Spread = map
    ) -> None:
        super().__init__(general.candidates)
        self.matcher = matcher
        self._general = general
        self._spread = spread
        # A graded model's score is the result, so it is never an estimate.
        self._screen_at = None if matcher.scale else _with_odds(threshold, matcher.collection_threshold)

    def _assess(self, pairs: Pairs) -> Evidence:
        evidence = self._general.assess(pairs)
        asked = self._is_worth_asking(pairs, evidence)
        ask = partial(self._ask, self.candidates.texts.cleaned, pairs.take(asked))
        answers = np.full(len(asked), np.nan)
        if pairs is self.candidates.pairs and self.candidates.memory.folder:
            name = f"model-{folder_digest(self.matcher.folder)}-{self._screen_at}-{asked.sum()}"
            answers[asked] = self.candidates.remembered(name, ask)
        else:
            answers[asked] = ask()
        return evidence | {"model": answers}

    def reassess(self, edits: Edits) -> Evidence:
        answers = self._ask(edits.candidates.texts.cleaned, edits.candidates.pairs)
        return self._general.reassess(edits) | {"model": answers}

    def _is_worth_asking(self, pairs: Pairs, evidence: Evidence) -> NDArray[np.bool_]:
        if pairs is not self.candidates.pairs or self.candidates.job is Job.QUERY:
            return np.ones(len(pairs.left), bool)
        is_near = np.zeros(len(pairs.left), bool)
        for ranking, texts, partners in zip(self.candidates.across, pairs, pairs[::-1], strict=True):
            is_near |= (ranking.partners[texts, :NEAREST_ASKED] == partners[:, None]).any(axis=1)
        is_alike = evidence["similarity"] >= LEAST_SIMILARITY
        return np.asarray(is_alike & (is_near | (evidence["logit"] >= LEAST_ASKED)))

    def _ask(self, texts: Sequence[str], pairs: Pairs) -> Scores:
        answers = np.zeros(len(pairs.left))
        batches = (
            [(texts[one], texts[other]) for one, other in np.transpose(pairs.take(part)).tolist()]
            for part in slices(len(answers), PAIRS_AT_ONCE)
        )
        found = self._spread(partial(self.matcher.predict_proba, screen_at=self._screen_at), batches)
        for part in parts(len(answers), PAIRS_AT_ONCE, "Scoring pairs"):
            answers[part] = next(found)[:, 1]
        return answers


class Trained(Scorer):
    """A model knows its kind of text, but has learned from chosen pairs, and sees no pair's rivals.

    So its log-odds are averaged with those of the general matcher. A graded model's score stands as it is.
    """

    def __init__(self, asked: Asked, say: float) -> None:
        """`say` runs from 0 to 1, as `Matcher.say` does."""
        super().__init__(asked.candidates)
        self._asked = asked
        self._weight = LEAST_WEIGHT + say * (MOST_WEIGHT - LEAST_WEIGHT)

    def _assess(self, pairs: Pairs) -> Evidence:
        return self._averaged(self._asked.assess(pairs))

    def reassess(self, edits: Edits) -> Evidence:
        return self._averaged(self._asked.reassess(edits))

    def _averaged(self, evidence: Evidence) -> Evidence:
        matcher = self._asked.matcher
        logits = logit(evidence["model"])
        if not matcher.scale:
            corrected = np.clip(logits - logit(matcher.collection_threshold), -MOST_TRUSTED, MOST_TRUSTED)
            logits = self._weight * corrected + (1 - self._weight) * evidence["logit"]
        counts = np.isfinite(logits) & (evidence["similarity"] >= LEAST_SIMILARITY)
        return evidence | {"logit": np.where(counts, logits, evidence["logit"])}


def _with_odds(one: float, other: float) -> float:
    """The probability whose odds are the product of these two's."""
    return one * other / max(one * other + (1 - one) * (1 - other), 1e-12)
