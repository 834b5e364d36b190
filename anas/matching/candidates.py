"""The pairs of a collection that are worth scoring, and each text's nearest neighbours."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from anas.matching.collection import NO_TEXT, Collection, Texts
from anas.matching.tokens import Kind, tokens
from anas.retrieval.arrays import Positions, Scores, distinct, ranges, ranked, run_starts
from anas.retrieval.memory import Memory
from anas.retrieval.retrievers.base import Neighbours

LARGE = 50_000
"""The number of texts from which fewer neighbours are sought, and plainly unlike pairs are screened out."""
NEIGHBOURS = 16
NEIGHBOURS_IF_LARGE = 5
COMPARED = 6
"""The number of a text's neighbours that are candidates. The others show how crowded its surroundings are."""
COMPARED_BY_WORDING = 2
MOST_LISTED_WHOLE = 50
"""The most texts in a block of `--same` whose pairs are all listed, with no search."""
LONGEST_NAME = 100
MOST_NAMES_AN_ACRONYM = 5
TEXTS_RANKED_AT_ONCE = 100_000

_NEIGHBOUR = np.dtype([("left", np.int32), ("right", np.int32), ("similarity", np.float32)])


class Job(Enum):
    """What the candidates are for."""

    DEDUPE = auto()
    LINK = auto()
    QUERY = auto()
    """One text against those that an index found for it, whose own neighbours are not known."""


class PositionPairs(NamedTuple):
    """Pairs of texts, by their positions. In a link or a query, `left` is the text that is looked for."""

    left: Positions
    right: Positions

    def take(self, which: Any) -> "PositionPairs":
        return PositionPairs(self.left[which], self.right[which])

    def keys(self) -> Positions:
        """One number for each pair. Those of candidates are in rising order."""
        return self.left << 32 | self.right


class Ranking:
    """For each text, the values of its pairs, highest first."""

    def __init__(
        self, size: int, texts: NDArray[Any], partners: NDArray[Any], values: Scores, depth: int
    ) -> None:
        self.partners: NDArray[np.int32] = np.full((size, depth), -1, np.int32)
        self.values: NDArray[np.float32] = np.zeros((size, depth), np.float32)
        """Each text's highest values, padded with zeros where it has fewer pairs."""
        # Sorting takes several times the memory of what is sorted.
        for start in range(0, size, TEXTS_RANKED_AT_ONCE):
            own = np.flatnonzero((texts >= start) & (texts < start + TEXTS_RANKED_AT_ONCE))
            order, ranks = ranked(texts[own] - start, values[own])
            kept = own[order[ranks < depth]]
            places = texts[kept], ranks[ranks < depth]
            self.partners[places] = partners[kept]
            self.values[places] = values[kept]

    def rivals(self, texts: Positions, partners: Positions) -> NDArray[np.float32]:
        """For each pair, the values of its text's other pairs, highest first."""
        values = self.values[texts]
        is_past = np.cumsum(self.partners[texts] == partners[:, None], axis=1)[:, :-1] > 0
        return np.where(is_past, values[:, 1:], values[:, :-1])


@dataclass(frozen=True, eq=False)
class Candidates:
    """The pairs that are worth scoring, with each text's nearest neighbours."""

    texts: Texts
    job: Job
    pairs: PositionPairs
    """The pairs to score. In `dedupe`, each has its earlier position on the left."""
    sides: tuple[Positions, Positions]
    """The texts of the left and the right file. In `dedupe`, all texts twice."""
    across: tuple[Ranking, Ranking]
    """The similarities of the left and of the right texts with their nearest on the other side."""
    within: tuple[Ranking, Ranking]
    """The similarities of the left and of the right texts with their nearest on their own side."""
    memory: Memory = field(default_factory=Memory)

    @property
    def is_large(self) -> bool:
        return len(self.texts) >= LARGE

    def are_nearest(self, pairs: PositionPairs, count: int) -> NDArray[np.bool_]:
        """Whether either text of a pair is among the other's `count` nearest."""
        forward = self.across[0].partners[pairs.left, :count] == pairs.right[:, None]
        backward = self.across[1].partners[pairs.right, :count] == pairs.left[:, None]
        return np.asarray((forward | backward).any(axis=1))

    def remembered(self, name: str, work: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """Return the array that `work` gives for these pairs, cached for later runs on the same texts."""
        if self.memory.folder is None:
            return work()
        digest = hashlib.sha256(self.pairs.keys().data).hexdigest()[:16]
        return self.memory.once(f"{name}-{self.job.name.lower()}-{digest}", work)

    @classmethod
    def within_collection(cls, collection: Collection) -> Self:
        """Find the candidates for deduplicating one file."""
        everything = np.arange(len(collection))
        search = _NeighbourSearch(collection, everything, everything)
        left, right = search.closest()
        pairs = distinct_pairs(np.minimum(left, right), np.maximum(left, right))
        both = search.ranking, search.ranking
        return cls(
            collection.texts, Job.DEDUPE, pairs, (everything, everything), both, both, collection.memory
        )

    @classmethod
    def between(cls, collection: Collection, left_rows: int) -> Self:
        """Find the candidates for linking two files, of which the first has `left_rows` rows."""
        left_texts, right_texts = (
            distinct(side[side != NO_TEXT]) for side in np.split(collection.positions, [left_rows])
        )
        forward = _NeighbourSearch(collection, left_texts, right_texts, copies=True)
        backward = _NeighbourSearch(collection, right_texts, left_texts, copies=True)
        pairs = distinct_pairs(*np.hstack([forward.closest(), backward.closest()[::-1]]))
        within = (
            _NeighbourSearch(collection, left_texts, left_texts).ranking,
            _NeighbourSearch(collection, right_texts, right_texts).ranking,
        )
        across = forward.ranking, backward.ranking
        sides = left_texts, right_texts
        return cls(collection.texts, Job.LINK, pairs, sides, across, within, collection.memory)

    @classmethod
    def of_query(cls, texts: Texts, retrieved: Positions, similarity: Scores) -> Self:
        """Pair a query, which is the first text, with the `retrieved` texts, which may repeat."""
        others, firsts = np.unique(retrieved, return_index=True)
        pairs = PositionPairs(0 * others, others)
        ranking = Ranking(len(texts), *pairs, similarity[firsts], NEIGHBOURS)
        unknown = Ranking(len(texts), others[:0], others[:0], similarity[:0], NEIGHBOURS)
        return cls(
            texts, Job.QUERY, pairs, (np.zeros(1, np.int64), others), (ranking, unknown), (unknown, unknown)
        )


def nearest_in_blocks(collection: Collection, count: int, queries: Positions, among: Positions) -> Neighbours:
    """Find neighbours as `Retriever.nearest` does, within each block. Positions rise with their blocks."""
    retriever = collection.texts.retriever
    blocks = collection.blocks[among]
    starts = np.searchsorted(blocks, collection.blocks[queries])
    sizes = np.searchsorted(blocks, collection.blocks[queries], "right") - starts
    is_small = sizes <= MOST_LISTED_WHOLE
    left = np.repeat(queries[is_small], sizes[is_small])
    neighbours = [retriever.best(left, among[ranges(starts[is_small], sizes[is_small])], count)]
    searched = np.flatnonzero(~is_small)
    for block in np.split(searched, run_starts(starts[searched]))[1:]:
        start = starts[block[0]]
        neighbours.append(retriever.nearest(count, queries[block], among[start : start + sizes[block[0]]]))
    return Neighbours(*map(np.concatenate, zip(*neighbours, strict=True)))


class _NeighbourSearch:
    """Finds the nearest neighbours of the texts `queries` among the texts `among`."""

    def __init__(
        self, collection: Collection, queries: Positions, among: Positions, *, copies: bool = False
    ) -> None:
        """With `copies`, a text that is on both sides is its own nearest."""
        self._collection = collection
        self._queries = queries
        self._among = among
        self._copies = np.intersect1d(queries, among) if copies else queries[:0]
        self._is_large = len(collection) >= LARGE

    @cached_property
    def ranking(self) -> Ranking:
        count = NEIGHBOURS_IF_LARGE if self._is_large else NEIGHBOURS

        def search() -> NDArray[Any]:
            neighbours = nearest_in_blocks(self._collection, count, self._queries, self._among)
            return np.rec.fromarrays(neighbours, _NEIGHBOUR)

        digest = hashlib.sha256()
        for array in (self._queries, self._among, self._collection.blocks):
            digest.update(array.tobytes() + b"/")
        neighbours = self._collection.memory.once(f"neighbours-{digest.hexdigest()[:16]}", search)
        return Ranking(
            len(self._collection),
            np.append(self._copies, neighbours["left"]),
            np.append(self._copies, neighbours["right"]),
            np.append(np.ones(len(self._copies), np.float32), neighbours["similarity"]),
            count,
        )

    def closest(self) -> Positions:
        """The pairs of a text and a neighbour that are worth scoring, with the shape (2, pairs)."""
        partners = self.ranking.partners
        texts, ranks = np.nonzero(partners >= 0)
        others = partners[texts, ranks].astype(np.int64)
        pairs = np.stack([texts, others])
        if self._is_large:
            return pairs
        similarity = self._collection.texts.words.similarity(texts, others)
        wording = Ranking(len(partners), texts, others, similarity, COMPARED_BY_WORDING)
        is_close_in_wording = (wording.partners[texts] == pairs[1][:, None]).any(axis=1)
        is_close = (ranks < COMPARED) | is_close_in_wording
        return np.hstack([pairs[:, is_close], self._acronyms()])

    def _acronyms(self) -> Positions:
        """Pair acronyms with the names that they may stand for, which share neither wording nor meaning."""
        folded = self._collection.folded
        blocks = self._collection.blocks
        acronyms = {text: folded[text].replace(".", "") for text in self._queries.tolist()}
        acronyms = {text: letters for text, letters in acronyms.items() if letters.isalpha()}
        names = defaultdict(list)
        for text in self._among.tolist() if acronyms else ():
            for initials in _initials(folded[text]):
                names[blocks[text], initials].append(text)
        pairs = [
            (text, name)
            for text, letters in acronyms.items()
            for name in names[blocks[text], letters][:MOST_NAMES_AN_ACRONYM]
            if name != text
        ]
        return np.array(pairs, np.int64).reshape(-1, 2).T


def _initials(folded: str) -> set[str]:
    words = tokens(folded) if len(folded) <= LONGEST_NAME else []
    main_words = [word for word in words if word.kind is not Kind.FILLER or len(word.form) > 3]
    return {"".join(word.form[0] for word in each) for each in (words, main_words) if len(each) > 1}


def distinct_pairs(left: Positions, right: Positions) -> PositionPairs:
    keys = distinct(PositionPairs(left, right).keys())
    return PositionPairs(keys >> 32, keys & 0xFFFFFFFF)
