"""What the rest of a collection says about a pair, once every candidate has a first probability."""

import numpy as np

from anas.matching.candidates import COMPARED, Candidates, Job, PositionPairs, Ranking
from anas.matching.comparators.base import Evidence
from anas.matching.comparators.similarity import closeness
from anas.matching.scorers.base import logit, sigmoid
from anas.retrieval.arrays import Positions, Scores

VOTERS = 5
"""The number of a text's neighbours on its own side that vote on its match."""
MOST_TEXTS = 60_000
"""The size of the largest collection that the matcher was fitted on. Larger ones count as this size."""
LEAST_LOGIT = -7.0
HALF_TRUSTED = 100
"""The number of texts at which the context has half of the weight."""


def trust_in_context(texts: int) -> float:
    """The weight of the context, from 0 to 1. A handful of texts say little about how many have a match."""
    return texts / (texts + HALF_TRUSTED)


class Context:
    """Tells how many rows have a match at all, whether a pair has rivals, and who agrees with it."""

    def __init__(self, candidates: Candidates, logits: Scores) -> None:
        """`logits` are those of the candidates."""
        self._is_dedupe = candidates.job is Job.DEDUPE
        left, right = candidates.pairs
        size = len(candidates.across[0].values)
        chances = sigmoid(logits).astype(np.float32)
        if self._is_dedupe:
            texts = np.concatenate([left, right], dtype=np.int32)
            partners = np.concatenate([right, left], dtype=np.int32)
            ranking = Ranking(size, texts, partners, np.tile(chances, 2), COMPARED)
            self._left = self._right = _Side(candidates, 0, ranking)
        else:
            self._left = _Side(candidates, 0, Ranking(size, left, right, chances, COMPARED))
            self._right = _Side(candidates, 1, Ranking(size, right, left, chances, COMPARED))

    def evidence(self, pairs: PositionPairs, logits: Scores, similarity: Scores) -> Evidence:
        left = self._left.evidence(pairs.left, pairs.right, logits, similarity)
        right = self._right.evidence(pairs.right, pairs.left, logits, similarity)
        evidence = {"logit": logits, "is_dedupe": np.full(len(logits), self._is_dedupe)}
        for name in left:
            if self._is_dedupe:
                # Within one file, the order of a pair's texts means nothing.
                evidence[f"{name}_left"] = np.minimum(left[name], right[name])
                evidence[f"{name}_right"] = np.maximum(left[name], right[name])
            else:
                evidence[f"{name}_left"] = left[name]
                evidence[f"{name}_right"] = right[name]
        return evidence


class _Side:
    """Gives the context's evidence from the side of one file's texts.

    If none had a match, the gap from a text's nearest neighbour to its second would be about twice that
    from the second to the third, and three times the next, as in any exponential tail. So the later gaps are
    decoys: how far the first gaps exceed them shows how many texts have a match, whatever their kind.
    """

    def __init__(self, candidates: Candidates, side: int, by_probability: Ranking) -> None:
        self._by_probability = by_probability
        self._across = candidates.across[side]
        self._within = candidates.within[side]
        nearest = self._across.values[candidates.sides[side], :4]
        self._nearest = np.sort(nearest[:, :2].T)
        self._gaps = np.sort((-np.diff(closeness(nearest)) * np.arange(1, 4, dtype=np.float32)).T)
        totals = self._gaps.sum(axis=1) + 0.5
        self._figures = {
            "texts": np.log1p(min(len(nearest), MOST_TEXTS)),
            "first_gaps": np.log(totals[0] / totals[1]),
            "second_gaps": np.log(totals[1] / totals[2]),
        }

    def evidence(self, texts: Positions, partners: Positions, logits: Scores, similarity: Scores) -> Evidence:
        rivals = self._by_probability.rivals(texts, partners)
        gap = closeness(similarity) - closeness(self._across.rivals(texts, partners)[:, 0])
        return {
            "lead": np.clip(logits - np.maximum(logit(rivals[:, 0]), LEAST_LOGIT), -6, 6),
            "best_rival": rivals[:, 0],
            "rivals": np.log1p(rivals.sum(axis=1)),
            "gap_over_second": _excess(self._gaps[0], self._gaps[1], gap),
            "gap_over_third": _excess(self._gaps[0], self._gaps[2], gap),
            "similarity_over_second": _excess(self._nearest[0], self._nearest[1], similarity),
            **self._votes(texts, partners),
            **{name: np.full(len(logits), value) for name, value in self._figures.items()},
        }

    def _votes(self, texts: Positions, partners: Positions) -> Evidence:
        voters = self._within.partners[texts, :VOTERS]
        weights = self._within.values[texts, :VOTERS] * (voters != partners[:, None])
        is_partner = self._by_probability.partners[voters] == partners[:, None, None]
        votes = (self._by_probability.values[voters] * is_partner).sum(axis=2)
        total = weights.sum(axis=1) + 0.1
        return {
            "votes": (weights * votes).sum(axis=1) / total,
            "first_votes": (weights * is_partner[:, :, 0]).sum(axis=1) / total,
        }


def _excess(targets: Scores, decoys: Scores, values: Scores) -> Scores:
    """The log of how many times more of the sorted `targets` reach each value than of the sorted `decoys`."""
    least = (values - 1e-5).astype(targets.dtype)
    reaching = [len(each) - np.searchsorted(each, least) + 2 for each in (targets, decoys)]
    return np.asarray(np.log(reaching[0] / reaching[1]))
