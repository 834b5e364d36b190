"""Matching by meaning: the cosine of an encoder's vectors, which are kept as one byte a dimension."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from anas.features.similarity import unit
from anas.retrieval.arrays import Positions, Scores
from anas.retrieval.retrievers.base import Retriever, Search
from anas.retrieval.threads import with_openmp
from anas.tools.cores import usable_cores

Codes = NDArray[np.int8]
Result = TypeVar("Result")

MOST_SEARCHED_EXACTLY = 20_000
PROBES = 16
"""How many of the cells nearest to a text an approximate search reads."""
EXAMPLES_A_CELL = 40
ROWS_AT_ONCE = 8192


def quantise(vectors: NDArray[np.float32]) -> Codes:
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    return np.asarray(np.rint(127 * vectors / peaks), np.int8)


def restore(codes: Codes) -> NDArray[np.float32]:
    return unit(codes.astype(np.float32))


class Vectors(Retriever):
    def __init__(self, codes: Codes) -> None:
        """A row of zeros stands for a text that the encoder cannot read."""
        self.size = len(codes)
        self._codes = codes
        self._lengths = np.sqrt(np.einsum("td,td->t", codes, codes, dtype=np.int32))

    def take(self, texts: Positions, is_read: NDArray[np.bool_]) -> "Vectors":
        """A retriever of some of the texts, in which those that are not `is_read` have no vector."""
        return Vectors(self._codes[texts] * is_read[:, None])

    def has_read(self, texts: Positions) -> NDArray[np.bool_]:
        return np.asarray(self._lengths[texts] > 0)

    def similarity(self, left: Positions, right: Positions) -> Scores:
        """The square of the cosine. Texts on one topic reach 0.8 with the cosine itself, and only near
        duplicates do by their wording, so this lets one threshold serve both."""
        dots = np.zeros(len(left))
        for start in range(0, len(left), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            dots[part] = np.einsum(
                "pd,pd->p", self._codes[left[part]], self._codes[right[part]], dtype=np.int32
            )
        return np.asarray(
            np.clip(dots / np.maximum(1, self._lengths[left] * self._lengths[right]), 0, 1) ** 2
        )

    def search(self, among: Positions) -> Search:
        index = with_faiss(lambda faiss: self._index(faiss, among))

        def find(queries: Positions, count: int) -> tuple[Positions, Positions]:
            found = with_faiss(lambda _: index.search(restore(self._codes[queries]), count)[1])
            return queries[np.nonzero(found >= 0)[0]], among[found[found >= 0]]

        return find

    def _index(self, faiss: Any, among: Positions) -> Any:
        dimensions = self._codes.shape[1]
        if len(among) <= MOST_SEARCHED_EXACTLY:
            index = faiss.IndexFlatIP(dimensions)
        else:
            cells = cell_count(len(among))
            # Four bits for each two dimensions: coarse, but `similarity` ranks what it finds.
            index = faiss.index_factory(
                dimensions,
                f"IVF{cells},PQ{dimensions // (2 - dimensions % 2)}x4fs",
                faiss.METRIC_INNER_PRODUCT,
            )
            index.nprobe = PROBES
            index.cp.niter = 6
            index.cp.min_points_per_centroid = 1
            index.pq.cp.min_points_per_centroid = 1
            index.train(restore(self._codes[among[:: max(1, len(among) // (cells * EXAMPLES_A_CELL))]]))
        for start in range(0, len(among), 8 * ROWS_AT_ONCE):
            index.add(restore(self._codes[among[start : start + 8 * ROWS_AT_ONCE]]))
        return index


def cell_count(texts: int) -> int:
    return int(2 * texts**0.5)


def with_faiss(work: Callable[[Any], Result]) -> Result:
    import faiss

    def within_the_quota() -> Result:
        faiss.omp_set_num_threads(usable_cores())
        return work(faiss)

    return with_openmp(within_the_quota)
