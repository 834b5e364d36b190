"""How alike two texts are in wording and in meaning, and how that compares with their other neighbours."""

import numpy as np

from anas.matching.candidates import Job, PositionPairs, Ranking
from anas.matching.comparators.base import Comparator, Evidence, low_and_high
from anas.retrieval.arrays import Positions, Scores
from anas.retrieval.retrievers.fusion import fuse

SMOOTHING = 0.03
"""Keeps the ratio of two tiny distances near 1."""


class Similarity(Comparator):
    """A cosine means something else in each collection. A rank and a lead mean the same in all."""

    def compare(self, pairs: PositionPairs) -> Evidence:
        words, letters = self.texts.words.cosines(*pairs)
        meaning: Scores = np.zeros(len(words))
        is_read = np.zeros(len(words), bool)
        vectors = self.texts.vectors
        if vectors is not None:
            is_read = vectors.has_read(pairs.left) & vectors.has_read(pairs.right)
            meaning = vectors.similarity(*pairs)
        similarity = fuse((words + letters) / 2, meaning, self.texts.weight_of_meaning * is_read)
        return {
            "similarity": similarity,
            "words": words,
            "letters": letters,
            "meaning": meaning,
            "has_meaning": is_read,
            "static_meaning": is_read & self.texts.is_static,
            **self._neighbourhoods(pairs, similarity),
        }

    def _neighbourhoods(self, pairs: PositionPairs, similarity: Scores) -> Evidence:
        job = self.candidates.job
        across = self.candidates.across
        within = self.candidates.within
        left = _neighbourhood(across[0], within[0], pairs.left, pairs.right, similarity)
        right = _neighbourhood(across[1], within[1], pairs.right, pairs.left, similarity)
        evidence = {f"is_{each.name.lower()}": np.full(len(similarity), job is each) for each in Job}
        for name in left:
            evidence |= low_and_high(name, left[name], left[name] if job is Job.QUERY else right[name])
            evidence[f"{name}_left"] = (left[name] + right[name]) / 2 if job is Job.DEDUPE else left[name]
        return evidence


def closeness(similarity: Scores) -> Scores:
    """The negative log of a distance, so that a difference of two is a ratio of distances."""
    return np.asarray(-np.log(1 + SMOOTHING - similarity))


def _neighbourhood(
    across: Ranking, within: Ranking, texts: Positions, partners: Positions, similarity: Scores
) -> Evidence:
    rivals = across.rivals(texts, partners)

    def nearer_than(other: Scores) -> Scores:
        return np.asarray(closeness(similarity) - closeness(other))

    return {
        "rank": np.log1p((rivals[:, :4] > similarity[:, None] + 1e-6).sum(axis=1)),
        "lead": similarity - rivals[:, 0],
        "lead_ratio": nearer_than(rivals[:, 0]),
        "lead_over_third": similarity - rivals[:, 1:3].mean(axis=1),
        "lead_over_far": nearer_than(rivals[:, -1]),
        "lead_over_own_side": nearer_than(within.rivals(texts, partners)[:, 0]),
    }
