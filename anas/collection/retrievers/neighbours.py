"""Each text's nearest others in a collection, without comparing all pairs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.collection.retrievers.postings import Postings

VISITS = 20_000
"""How many postings a text may read in its search, rarest terms first."""
SHORTLIST = 50
CELLS_AT_ONCE = 2_000_000


def look_alikes(texts: Sequence[str], count: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Both of shape (texts, count): the positions of each text's nearest others, best first, and the cosines.

    Where fewer than `count` others share a term with a text, the rest are -1 with a similarity of 0.
    """
    return TfidfVectors(texts).nearest(count)


class TfidfVectors:
    """A collection as a sparse matrix with a unit row for each text."""

    def __init__(self, texts: Sequence[str]) -> None:
        from scipy.sparse import csr_matrix

        postings = Postings.of(texts)
        shape = (len(postings.terms), postings.size)
        by_term = csr_matrix((postings.weights, postings.rows, postings.starts), shape)
        # Rarest first, so that what a text can afford to look up is the start of its row.
        by_term = by_term[np.argsort(np.diff(postings.starts), kind="stable")]
        self._by_text = by_term.T.tocsr()
        # Texts from one template may share nothing but words that all of them have.
        self._by_term = _without(by_term, np.arange(by_term.nnz) - _row_starts(by_term) >= VISITS)
        self._rows_at_once = max(1, CELLS_AT_ONCE * postings.size // max(1, self._by_text.nnz))

    def similarities(self, left: NDArray[np.integer], right: NDArray[np.integer]) -> NDArray[np.float32]:
        """The cosines of the texts at these positions, pair by pair."""
        cosines = np.zeros(len(left), np.float32)
        for start in range(0, len(left), self._rows_at_once):
            part = slice(start, start + self._rows_at_once)
            cosines[part] = self._by_text[left[part]].multiply(self._by_text[right[part]]).sum(axis=1).A1
        return np.minimum(cosines, 1)

    def nearest(self, count: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """As `look_alikes`. Rare terms draw up a shortlist, and the exact cosine ranks it."""
        from sparse_dot_topn import sp_matmul_topn

        from anas.workers.hardware import usable_cores

        size, listed = self._by_text.shape[0], max(SHORTLIST, 2 * count)
        positions, cosines = np.full((size, count), -1, np.int32), np.zeros((size, count), np.float32)
        step = max(1, CELLS_AT_ONCE // listed)
        for start in range(0, size, step):
            probes = self._rare_terms(self._by_text[start : start + step])
            found = sp_matmul_topn(probes, self._by_term, listed, n_threads=usable_cores()).tocoo()
            left, right = found.row + start, found.col
            left, right = left[left != right], right[left != right]
            similarities = self.similarities(left, right)
            order = np.lexsort((right, -similarities, left))
            ranks = np.arange(len(left)) - np.searchsorted(left, left)
            best, ranks = order[ranks < count], ranks[ranks < count]
            positions[left[best], ranks], cosines[left[best], ranks] = right[best], similarities[best]
        return positions, cosines

    def _rare_terms(self, rows: Any) -> Any:
        """`rows` without the common terms, whose long lists cost the most and tell the least."""
        others = np.diff(self._by_term.indptr)[rows.indices].astype(np.int64) - 1
        before = np.cumsum(others) - others
        before -= before[_row_starts(rows)]
        return _without(rows, before + others > VISITS)


def _row_starts(matrix: Any) -> NDArray[np.integer]:
    """For each stored cell, the place of its row's first."""
    return np.repeat(matrix.indptr[:-1], np.diff(matrix.indptr))


def _without(matrix: Any, cells: NDArray[np.bool_]) -> Any:
    kept = matrix.copy()
    kept.data[cells] = 0
    kept.eliminate_zeros()
    return kept
