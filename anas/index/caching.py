"""What queries have read of an index's database, and worked out from it, kept until the index changes."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np
from cachetools import FIFOCache
from numpy.typing import NDArray

from anas.index.database import WEIGHT_LEVELS, Database, State
from anas.index.entries import Entry
from anas.matching.collection import Memo
from anas.retrieval.arrays import Positions, Scores
from anas.retrieval.retrievers.lexicon import Lexicon
from anas.retrieval.retrievers.terms import rarity
from anas.retrieval.retrievers.vectors import Codes, restore

CELL_BYTES = 100_000_000
POSTING_BYTES = 30_000_000
TEXT_BYTES = 120_000_000
BYTES_A_CHARACTER = 200
"""About what a text's memo grows to."""
BYTES_AN_ITEM = 500

Key = TypeVar("Key")
Value = TypeVar("Value")


class Cell(NamedTuple):
    rows: Positions
    vectors: NDArray[np.float32]


class Postings(NamedTuple):
    """The texts that have a term, the newest first."""

    rows: Positions
    gains: Scores


class Loaded(NamedTuple):
    """A stored text, ready to be compared."""

    row: int
    entry: Entry
    folded: str
    code: Codes | None
    memo: Memo


class Cache:
    """Of the database in one state. Threads may share it."""

    def __init__(self, state: State, holders: Callable[[list[str]], Positions], *, has_vectors: bool) -> None:
        """`holders` counts the texts that have each term."""
        self.state = state
        self.lexicon = Lexicon(
            lambda terms: rarity(holders(terms), state.size), float(rarity(np.array(1), state.size))
        )
        self._has_vectors = has_vectors
        self._cells = _sized(CELL_BYTES, _cell_bytes)
        self._postings = _sized(POSTING_BYTES, _posting_bytes)
        self._texts = _sized(TEXT_BYTES, _text_bytes)
        self._lock = Lock()

    def cells(self, database: Database, numbers: Sequence[int]) -> list[Cell]:
        def read(missing: list[int]) -> list[Cell]:
            return [Cell(rows, restore(codes)) for rows, codes in map(database.cell, missing)]

        return self._get(self._cells, numbers, read)

    def postings(self, database: Database, wanted: Sequence[tuple[str, int]]) -> list[Postings]:
        """For each term, so many of its postings."""

        def read(missing: list[tuple[str, int]]) -> list[Postings]:
            rarities = self.lexicon.rarities([term for term, _ in missing])
            found = (np.divmod(database.postings(*each), WEIGHT_LEVELS) for each in missing)
            return [Postings(rows, levels * own) for (rows, levels), own in zip(found, rarities, strict=True)]

        return self._get(self._postings, wanted, read)

    def texts(self, database: Database, rows: Sequence[int]) -> list[Loaded]:
        """`rows` rise."""

        def read(missing: list[int]) -> list[Loaded]:
            stored = database.stored(missing)
            codes = map(np.copy, database.vectors(stored)) if self._has_vectors else [None] * len(stored)
            return [
                Loaded(each.row, each.entry, each.folded, code, {})
                for each, code in zip(stored, codes, strict=True)
            ]

        return self._get(self._texts, rows, read)

    def _get(
        self, kept: FIFOCache[Key, Value], keys: Sequence[Key], read: Callable[[list[Key]], list[Value]]
    ) -> list[Value]:
        with self._lock:
            found = {key: kept[key] for key in keys if key in kept}
        if missing := [key for key in keys if key not in found]:
            new = dict(zip(missing, read(missing), strict=True))
            found |= new
            with self._lock:
                kept.update(new)
        return [found[key] for key in keys]


def _sized(most_bytes: int, size: Callable[[Value], int]) -> FIFOCache[Any, Value]:
    return FIFOCache(most_bytes, lambda value: min(most_bytes, size(value) + BYTES_AN_ITEM))


def _cell_bytes(cell: Cell) -> int:
    return cell.vectors.nbytes


def _posting_bytes(postings: Postings) -> int:
    return postings.rows.nbytes + postings.gains.nbytes


def _text_bytes(text: Loaded) -> int:
    return BYTES_A_CHARACTER * len(text.entry.text)
