"""Matching by wording and meaning together."""

import numpy as np

from anas.retrieval.arrays import Positions, Scores
from anas.retrieval.retrievers.base import Retriever, Search
from anas.retrieval.retrievers.vectors import Vectors
from anas.retrieval.retrievers.words import WordRetriever

LEAST_WEIGHT = 0.25
COST_OF_CODES = 2.5


def weight_of_meaning(trust: float, share_of_codes: float) -> float:
    """An encoder takes two model numbers for much the same, so codes move the weight to the wording."""
    return max(LEAST_WEIGHT, trust - COST_OF_CODES * share_of_codes)


def fuse(wording: Scores, meaning: Scores, weights: Scores) -> Scores:
    """`weights` are the shares of the meaning."""
    return np.minimum(wording + weights * (meaning - wording), 1)


class Fusion(Retriever):
    def __init__(self, words: WordRetriever, vectors: Vectors, weight: float) -> None:
        """`weight` is the vectors' share of a similarity."""
        self.size = words.size
        self._words = words
        self._vectors = vectors
        self._weight = weight

    def similarity(self, left: Positions, right: Positions) -> Scores:
        weights = self._weight * (self._vectors.has_read(left) & self._vectors.has_read(right))
        return fuse(self._words.similarity(left, right), self._vectors.similarity(left, right), weights)

    def search(self, among: Positions) -> Search:
        by_words = self._words.search(among)
        by_vectors = self._vectors.search(among)

        def find(queries: Positions, count: int) -> tuple[Positions, Positions]:
            left, right = np.hstack([by_words(queries, count), by_vectors(queries, count)])
            return left, right

        return find
