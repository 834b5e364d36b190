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
from anas.retrieval.retrievers.sparse import SparseRows
from anas.retrieval.retrievers.terms import count_parts, grams, rarity_within, share_of_codes, terms, weigh
from anas.retrieval.threads import side_by_side, with_openmp
from anas.tools.cores import usable_cores

VISITS = 2_000_000_000
"""How many postings the searches of all texts may read together, rarest first."""
LEAST_VISITS, MOST_VISITS = 1000, 20_000
MOST_GRAMS_SEARCHED = 3_000_000
"""A larger collection is searched by whole words, which are fewer."""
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
        self._grams = _product(self._terms, spellings.unit(spellings.values))

    @cached_property
    def lexicon(self) -> Lexicon:
        known = dict(zip(self._vocabulary, self._rarities.tolist(), strict=True))
        highest = float(self._rarities.max(initial=1))
        return Lexicon(lambda terms: np.array([known.get(term, highest) for term in terms]), highest)

    @property
    def share_of_codes(self) -> float:
        return share_of_codes(self._vocabulary, self._terms)

    def cosines(self, left: Positions, right: Positions) -> tuple[Scores, Scores]:
        return self._terms.dots(left, right), self._grams.dots(left, right)

    def search(self, among: Positions) -> Search:
        rows = self._grams if len(self._grams.values) <= MOST_GRAMS_SEARCHED else self._terms
        by_text = rows.matrix
        visits = min(MOST_VISITS, max(LEAST_VISITS, VISITS // self.size))
        postings = by_text[among].T.tocsr()
        # Texts from one template may share nothing but words that all of them have.
        _drop(postings, np.arange(postings.nnz) - _row_starts(postings) >= visits)
        lengths = np.diff(postings.indptr).astype(np.int64)
        rarest_first = np.argsort(lengths, kind="stable")
        postings, costs = postings[rarest_first], np.maximum(0, lengths[rarest_first] - 1)

        def find(queries: Positions, count: int) -> tuple[Positions, Positions]:
            probes = by_text[queries][:, rarest_first].sorted_indices()
            spent = np.cumsum(own := costs[probes.indices])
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


def _product(texts: SparseRows, spellings: SparseRows) -> SparseRows:
    def of(rows: Positions) -> SparseRows:
        owners, cells = texts.cells(rows)
        term, places = spellings.cells(texts.columns[cells])
        values = texts.values[cells][term] * spellings.values[places]
        block = SparseRows.summed(len(rows), owners[term], spellings.columns[places], values)
        return block.unit(block.values)

    return SparseRows.stacked(side_by_side(of, texts.blocks(np.arange(len(texts)))))


def _row_starts(matrix: Any) -> NDArray[np.integer]:
    """For each stored cell, the place of its row's first."""
    return np.repeat(matrix.indptr[:-1], np.diff(matrix.indptr))


def _drop(matrix: Any, cells: NDArray[np.bool_]) -> None:
    matrix.data[cells] = 0
    matrix.eliminate_zeros()
