"""Matching by wording: the mean of two cosines, of words and of their character n-grams.

Both are weighted by the rarity of the words. N-grams match typos and product codes, but long texts share
many of them by chance.
"""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.retrieval.arrays import Positions, Scores, highest
from anas.retrieval.retrievers.base import Retriever, Search
from anas.retrieval.retrievers.lexicon import Lexicon
from anas.retrieval.retrievers.terms import count_parts, grams, rarity_within, share_of_codes, terms, weigh
from anas.retrieval.threads import side_by_side, with_openmp
from anas.tools.cores import usable_cores

VISITS = 2_000_000_000
"""How many postings the searches of all texts may read together, rarest first."""
LEAST_VISITS = 1000
MOST_VISITS = 20_000
MOST_GRAMS_SEARCHED = 3_000_000
"""A larger collection is searched by whole words, which are fewer."""
MOST_GRAMS_KEPT = 20_000_000
"""More would be most of a collection's memory, so they are worked out from the words each time."""
PRODUCT_ROWS = 256


class WordRetriever(Retriever):
    @property
    @abstractmethod
    def lexicon(self) -> Lexicon: ...

    @abstractmethod
    def cosines(self, left: Positions, right: Positions) -> tuple[Scores, Scores]:
        """Of the words, and of their n-grams."""

    def similarity(self, left: Positions, right: Positions) -> Scores:
        words, letters = self.cosines(left, right)
        return np.minimum((words + letters) / 2, 1)


class Words(WordRetriever):
    def __init__(self, folded: Sequence[str]) -> None:
        self.size = len(folded)
        self._vocabulary, counts = count_parts(folded, terms)
        self._rarities = rarity_within(counts)
        self._terms = weigh(counts, self._rarities)
        spellings = count_parts(self._vocabulary, grams)[1]
        self._spellings = spellings.unit(spellings.values).matrix
        size = spellings.lengths @ np.bincount(counts.columns, minlength=len(spellings))
        self._grams: Any = None
        if 0 < size <= MOST_GRAMS_KEPT:
            self._grams = self._grams_of(self._terms.matrix)
            self._grams.sort_indices()

    @cached_property
    def lexicon(self) -> Lexicon:
        known = dict(zip(self._vocabulary, self._rarities.tolist(), strict=True))
        highest = float(self._rarities.max(initial=1))
        return Lexicon(lambda terms: np.array([known.get(term, highest) for term in terms]), highest)

    @property
    def share_of_codes(self) -> float:
        return share_of_codes(self._vocabulary, self._terms)

    def cosines(self, left: Positions, right: Positions) -> tuple[Scores, Scores]:
        by_text = self._terms.matrix

        def of(part: Positions) -> Scores:
            # A text stands on the left of many pairs in a row.
            texts, places = np.unique(left[part], return_inverse=True)
            ours = by_text[texts]
            theirs = by_text[right[part]]
            words = _dots(ours[places], theirs)
            if self._grams is None:
                letters = _dots(self._grams_of(ours)[places], self._grams_of(theirs))
            else:
                letters = _dots(self._grams[left[part]], self._grams[right[part]])
            return np.array([words, letters])

        if not (len(left) and self._vocabulary):
            return np.zeros(len(left)), np.zeros(len(left))
        words, letters = np.hstack(side_by_side(of, self._terms.blocks(left)))
        return words, letters

    def _grams_of(self, texts: Any) -> Any:
        """From rows of terms to unit rows of n-grams."""
        found = texts @ self._spellings
        lengths = np.diff(found.indptr)
        squares = np.add.reduceat(np.square(found.data), found.indptr[:-1][lengths > 0])
        found.data /= np.repeat(np.sqrt(squares), lengths[lengths > 0])
        return found

    def search(self, among: Positions) -> Search:
        has_few_grams = self._grams is not None and self._grams.nnz <= MOST_GRAMS_SEARCHED
        by_text = self._grams if has_few_grams else self._terms.matrix
        visits = min(MOST_VISITS, max(LEAST_VISITS, VISITS // self.size))
        postings = by_text[among].T.tocsr()
        # Texts from one template may share nothing but words that all of them have.
        _drop(postings, np.arange(postings.nnz) - _row_starts(postings) >= visits)
        lengths = np.diff(postings.indptr).astype(np.int64)
        rarest_first = np.argsort(lengths, kind="stable")
        postings = postings[rarest_first]
        costs = np.maximum(0, lengths[rarest_first] - 1)

        def find(queries: Positions, count: int) -> tuple[Positions, Positions]:
            probes = by_text[queries][:, rarest_first].sorted_indices()
            own = costs[probes.indices]
            spent = np.cumsum(own)
            _drop(probes, spent - (spent - own)[_row_starts(probes)] > visits)
            rows, columns = _largest_products(probes, postings, count)
            return queries[rows], among[columns]

        return find


def _largest_products(left: Any, right: Any, count: int) -> tuple[Positions, Positions]:
    """The rows and columns of the `count` largest cells in each row of `left @ right`."""
    try:
        from sparse_dot_topn import sp_matmul_topn
    except ImportError:  # It has no wheel for Linux on Arm.
        found = []
        for start in range(0, left.shape[0], PRODUCT_ROWS):
            block = left[start : start + PRODUCT_ROWS] @ right
            for row, (first, last) in enumerate(pairwise(block.indptr), start):
                best = highest(block.data[first:last], count)
                found.append((np.full(len(best), row), block.indices[first + best]))
        rows, columns = map(np.concatenate, zip(*found, strict=True))
        return rows, columns
    cells = with_openmp(lambda: sp_matmul_topn(left, right, count, n_threads=usable_cores())).tocoo()
    return cells.row, cells.col


def _dots(ours: Any, theirs: Any) -> Scores:
    """Row by row."""
    return np.asarray(ours.multiply(theirs).sum(axis=1, dtype=np.float64)).ravel()


def _row_starts(matrix: Any) -> NDArray[np.integer]:
    """For each stored cell, the place of its row's first."""
    return np.repeat(matrix.indptr[:-1], np.diff(matrix.indptr))


def _drop(matrix: Any, cells: NDArray[np.bool_]) -> None:
    matrix.data[cells] = 0
    matrix.eliminate_zeros()
