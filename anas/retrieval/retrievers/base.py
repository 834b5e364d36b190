"""The contract of a retriever."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from anas.retrieval.arrays import Positions, Scores, distinct, ranked
from anas.retrieval.progress import parts
from anas.tools.notices import reporting

QUERIES_AT_ONCE = 16_384
PAIRS_LISTED = 2_000_000
"""About how many pairs a search may list for ranking. A small collection can afford long shortlists."""
LONGEST_SHORTLIST = 50

Search = Callable[[Positions, int], tuple[Positions, Positions]]
"""From some texts and a count to pairs: each of those texts with about so many that may be near it."""


class Neighbours(NamedTuple):
    """Pairs in the order of `left`, and for each left text the best first."""

    left: Positions
    right: Positions
    similarity: Scores


class Retriever(ABC):
    """Tells which texts of one list might match each other. Texts are known by their positions in it."""

    size: int

    @abstractmethod
    def similarity(self, left: Positions, right: Positions) -> Scores:
        """Pair by pair, from 0 to 1, and the same in both orders."""

    @abstractmethod
    def search(self, among: Positions) -> Search:
        """Get ready to look for texts among these. The search may be approximate."""

    def nearest(
        self, count: int, queries: Positions | None = None, among: Positions | None = None
    ) -> Neighbours:
        """Up to `count` others with a similarity above 0 for each of `queries`. None stands for all texts."""
        queries, among = (np.arange(self.size) if each is None else each for each in (queries, among))
        found = [Neighbours(queries[:0], queries[:0], np.zeros(0))]
        if len(queries) and len(among):
            with reporting("Getting ready to find neighbours"):
                search = self.search(among)
            listed = max(count + 2, min(LONGEST_SHORTLIST, PAIRS_LISTED // len(queries)))
            for part in parts(len(queries), QUERIES_AT_ONCE, "Finding neighbours"):
                found.append(self.best(*search(queries[part], listed), count))
        return Neighbours(*map(np.concatenate, zip(*found, strict=True)))

    def best(self, left: Positions, right: Positions, count: int) -> Neighbours:
        """Of these pairs, the `count` most similar for each left text."""
        left, right = np.divmod(distinct((left * self.size + right)[left != right]), self.size)
        similarity = self.similarity(left, right)
        order, ranks = ranked(left, similarity)
        best = order[(ranks < count) & (similarity[order] > 0)]
        return Neighbours(left[best], right[best], similarity[best])
