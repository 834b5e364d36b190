"""A collection's groups of duplicates, at any threshold."""

import hashlib
from collections.abc import Collection as Container
from functools import cached_property
from typing import NamedTuple

import numpy as np

from anas.matching.duplicates.grouping import form_groups, stars
from anas.matching.judges import Judge
from anas.retrieval.arrays import Positions, Scores, distinct, find, pair_keys
from anas.retrieval.collection import NO_TEXT

MOST_CANDIDATES_RETRIED = 20_000
"""With more, trying a threshold uses only the scores that there are."""

RowPair = tuple[int, int]


class KeptApart(NamedTuple):
    other: int
    reason: str


class Finder:
    """Its groups are of rows: an array with the row of each row's representative, its leader."""

    def __init__(self, judge: Judge, rejected: Container[RowPair] = ()) -> None:
        self.judge, self._collection = judge, judge.collection
        self._positions, self._size = judge.collection.positions, len(judge.collection)
        left, right = self._positions[np.array(list(rejected), np.int64).reshape(-1, 2)].T
        self._rejected = distinct(pair_keys(left, right, self._size))
        self._objections: dict[int, str] = {}

    @cached_property
    def candidates(self) -> Positions:
        return self._candidates_among(np.arange(self._size))

    @property
    def tries_exactly(self) -> bool:
        return len(self.candidates) <= MOST_CANDIDATES_RETRIED

    def groups(self, threshold: float) -> Positions:
        def link(left: Positions, right: Positions) -> Scores:
            scores = self.judge.scores(left, right)
            scores[(scores < threshold) | find(self._rejected, left * self._size + right)[1]] = -1
            for pair in np.flatnonzero(scores >= 0).tolist():
                if reason := self.judge.objection(a := int(left[pair]), b := int(right[pair])):
                    scores[pair], self._objections[a * self._size + b] = -1, reason
            return scores

        return self._leaders(form_groups(self._size, self.candidates, link, self._candidates_among))

    def trial(self, threshold: float) -> Positions:
        """As `groups`, which must have been called. In a large collection it is only about right."""
        if self.tries_exactly:
            return self.groups(threshold)
        pairs, scores = self.judge.pairs, self.judge.pair_scores
        barred = distinct(np.append(self._rejected, np.array(list(self._objections), np.int64)))
        links = np.flatnonzero(scores >= threshold)
        links = links[~find(barred, pairs[links])[1]]
        return self._leaders(stars(self._size, pairs[links], scores[links])[0])

    def scores(self, leaders: Positions) -> Scores:
        """Each row's score with its leader, and 0 where either has no text."""
        left, right, scores = self._positions, self._positions[leaders], np.zeros(len(leaders))
        both = (left != NO_TEXT) & (right != NO_TEXT)
        scores[both] = self.judge.scores(left[both], right[both])
        return scores

    def kept_apart(self, leaders: Positions, threshold: float) -> dict[int, KeptApart]:
        """For each row that only an objection keeps from another, the closest such row."""
        pairs, rows = np.array(sorted(self._objections), np.int64), self._collection.first_rows
        left, right = np.divmod(pairs, max(1, self._size))
        scores = self.judge.scores(left, right)
        apart = np.flatnonzero((scores >= threshold) & (leaders[rows[left]] != leaders[rows[right]]))
        closest = {}
        for pair in apart[np.argsort(scores[apart], kind="stable")].tolist():
            for text, other in ((left[pair], right[pair]), (right[pair], left[pair])):
                closest[int(text)] = KeptApart(int(rows[other]), self._objections[pairs[pair]])
        return {row: closest[text] for row, text in enumerate(self._positions.tolist()) if text in closest}

    def near(self, threshold: float, count: int) -> list[tuple[float, int, int]]:
        """The scores and rows of the `count` candidates just above the threshold, and of those just under."""
        left, right = np.divmod(self.candidates, max(1, self._size))
        scores = self.judge.scores(left, right)
        order = np.argsort(-scores, kind="stable")
        order = order[~np.isin(self.candidates[order], list(self._objections))]
        cut, rows = int((scores[order] >= threshold).sum()), self._collection.first_rows
        shown = order[max(0, cut - count) : cut + count]
        return list(
            zip(scores[shown].tolist(), rows[left[shown]].tolist(), rows[right[shown]].tolist(), strict=True)
        )

    def _candidates_among(self, texts: Positions) -> Positions:
        def look() -> Positions:
            left, right, similarity = self._collection.retriever.nearest(self.judge.neighbours, texts, texts)
            return distinct(pair_keys(left, right, self._size)[similarity >= self.judge.least_similarity])

        name = f"candidates-{self.judge.score_kind}-{hashlib.sha256(texts.tobytes()).hexdigest()[:16]}"
        return self._collection.memory.once(name, look)

    def _leaders(self, representatives: Positions) -> Positions:
        """Where another text of a group could as well represent it, the one in the earliest row does."""
        texts, rows = np.arange(self._size), self._collection.first_rows
        of_two = np.bincount(representatives, minlength=self._size)[representatives] == 2
        as_good = of_two | (self.judge.scores_so_far(texts, representatives) >= 1)
        firsts = rows.copy()
        np.minimum.at(firsts, representatives[as_good], rows[as_good])
        leaders, has_text = np.arange(len(self._positions)), self._positions != NO_TEXT
        leaders[has_text] = firsts[representatives[self._positions[has_text]]]
        return leaders
