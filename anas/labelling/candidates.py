"""The pairs of a collection that are worth a question, and their features for a cheap model."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.retrieval.arrays import Positions, Scores, distinct, pair_keys
from anas.retrieval.collection import Collection
from anas.retrieval.progress import parts
from anas.retrieval.retrievers.terms import count_parts, grams, is_code, rarity, terms
from anas.text.differences import difference

Features = NDArray[np.float32]

NEIGHBOURS = 5
PAIRS_AT_ONCE = 16_384
LEAST_FOR_A_DIFFERENCE = 0.6
"""Looking for a changed number or a negation is slow, and tells nothing about texts that are less alike."""


class Candidates:
    """Each text with its nearest others. Texts are known by their positions in the collection.

    `ours` and `theirs` are the texts of two files, or all texts twice. A pair has one of each.
    """

    def __init__(self, collection: Collection, ours: Positions, theirs: Positions) -> None:
        self._collection, size = collection, max(1, len(collection))
        searches = [(ours, theirs)] if np.array_equal(ours, theirs) else [(ours, theirs), (theirs, ours)]
        found = [collection.retriever.nearest(NEIGHBOURS, *search) for search in searches]
        left, right, similarity = map(np.concatenate, zip(*found, strict=True))
        self.left, self.right = np.divmod(distinct(pair_keys(left, right, size)), size)
        order = np.lexsort((-similarity, left))
        left, right, similarity = left[order], right[order], similarity[order]
        ranks = np.arange(len(left)) - np.searchsorted(left, left)
        self._nearest, self._best = np.full(size, -1), np.zeros((2, size))
        self._nearest[left[ranks == 0]] = right[ranks == 0]
        self._best[ranks[ranks < 2], left[ranks < 2]] = similarity[ranks < 2]
        self._kinds = [_weighted(collection.folded, split) for split in (terms, _numbers, _parts_of_codes)]

    def features(self, left: Positions, right: Positions) -> Features:
        """Shape (pairs, features), for any pairs, in either order. The first is the similarity."""
        blocks = parts(len(left), PAIRS_AT_ONCE, "Comparing pairs") if len(left) else [slice(0)]
        return np.concatenate(
            [np.array([*self._columns(left[part], right[part])], np.float32).T for part in blocks]
        )

    def _columns(self, left: Positions, right: Positions) -> Iterator[Scores]:
        collection = self._collection
        yield (similarity := collection.retriever.similarity(left, right))
        yield (wording := collection.words.similarity(left, right))
        yield similarity - wording
        # A pair is more likely the same where neither text has a rival that is as near.
        rivals = [
            self._best[(self._nearest[a] == b).astype(int), a] for a, b in ((left, right), (right, left))
        ]
        yield from np.sort(similarity - rivals, axis=0)
        for matrix in self._kinds:
            ours, theirs = matrix[left], matrix[right]
            shared = ours.minimum(theirs).sum(axis=1).A1
            totals = np.sort([ours.sum(axis=1).A1, theirs.sum(axis=1).A1], axis=0)
            yield from shared / np.maximum(totals, 1e-6)
            yield from np.log1p(np.maximum(totals - shared, 0))
        differs = np.zeros(len(left))
        for pair in np.flatnonzero(similarity >= LEAST_FOR_A_DIFFERENCE):
            differs[pair] = bool(difference(collection.folded[left[pair]], collection.folded[right[pair]]))
        yield differs


def _weighted(folded: list[str], split: Callable[[str], Iterable[str]]) -> Any:
    """A sparse matrix with a row for each text: the rarity, from 0 to 1, of each part that it has."""
    counts = count_parts(folded, split)[1]
    matrix = counts.matrix
    rarities = rarity(np.bincount(counts.columns), len(folded)) / rarity(np.ones(1), len(folded) + 1)
    matrix.data = rarities[matrix.indices].astype(np.float32)
    return matrix


def _numbers(folded: str) -> list[str]:
    return [term for term in _with_digits(folded) if not is_code(term)]


def _parts_of_codes(folded: str) -> list[str]:
    return [gram for term in _with_digits(folded) if is_code(term) for gram in grams(term)]


def _with_digits(folded: str) -> list[str]:
    has_digits = any(map(str.isdigit, folded))
    return [term for term in terms(folded) if not term.isalpha()] if has_digits else []
