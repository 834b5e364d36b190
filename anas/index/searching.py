"""Searching an index's database: its lookup tables draw up a shortlist, and the retrievers score it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import reduce
from pathlib import Path
from threading import local
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.index.archive import Settings
from anas.index.caching import Cache, Loaded
from anas.index.database import Database, transaction
from anas.index.entries import Entry, field_key, key
from anas.index.shortlisting import by_vectors, by_words
from anas.index.snapshot import Query, Shortlist, Snapshot, UnknownColumnError, distinct_texts
from anas.matching.collection import Texts, few_words
from anas.retrieval.arrays import Positions, distinct, find, highest
from anas.retrieval.encoders.base import Encode, Encoder
from anas.retrieval.retrievers.vectors import Codes, Vectors
from anas.text.folding import fold
from anas.text.preparation import Preparation

GROUPS_COMPARED = 5
EXAMPLES_A_GROUP = 30
NO_ROW = -1


class _Cleaned(Sequence[str]):
    """Texts that are cleaned when they are read. With no model, only those of the best matches are."""

    def __init__(self, texts: list[Loaded], preparation: Preparation) -> None:
        self._texts = texts
        self._preparation = preparation

    def __getitem__(self, position: Any) -> Any:
        text = self._texts[position]
        if _Cleaned not in text.memo:
            text.memo[_Cleaned] = self._preparation.clean(text.entry.text)
        return text.memo[_Cleaned]

    def __len__(self) -> int:
        return len(self._texts)


class _OfThread(local):
    def __init__(self) -> None:
        self.expected: dict[str, Codes] = {}
        """The vectors of the texts that it will look for next."""
        self.database: Database | None = None
        """What it is reading."""


class Searcher(Snapshot):
    def __init__(
        self, folder: Path, settings: Settings, centroids: NDArray[np.float32], encoder: Encoder | None
    ) -> None:
        self._path = folder / str(settings.database)
        self._settings = settings
        self.centroids = centroids
        self.encoder = encoder
        self.preparation = Preparation(frozenset(settings.boilerplate), settings.preparation_version)
        self._cache: Cache | None = None
        self._thread = _OfThread()

    def transaction(self, *, write: bool = False) -> AbstractContextManager[Database]:
        return transaction(self._path, write=write)

    def size(self) -> int:
        with self.transaction() as database:
            return database.state().size

    def entry(self, id: str) -> Entry | None:
        return self._find("id", id)

    def all_entries(self) -> list[Entry]:
        with self.transaction() as database:
            return [each.entry for each in database.stored()]

    def entry_from(self, origin: str) -> Entry | None:
        return self._find("origin", origin)

    def folded(self, text: str) -> str:
        return fold(self.preparation.clean(text))

    def encode(self, texts: Sequence[str], encode: Encode = Encoder.encode) -> Codes | None:
        """The vectors of texts as they were written, if the index has an encoder."""
        if self.encoder is None:
            return None
        prepare = self.folded if self._settings.encodes_folded else self.preparation.clean
        return encode(self.encoder, list(map(prepare, texts)))

    def expect(self, texts: Sequence[str]) -> None:
        codes = self.encode(texts)
        if codes is not None:
            self._thread.expected = dict(zip(texts, codes, strict=True))

    def shortlist(self, query: Query, count: int) -> Shortlist:
        asked = self._new_text(query.text, query)
        with self._reading() as database:
            cache = self._cache_of(database)
            allowed = self._allowed(database, query)
            rows = by_words(database, cache, asked.folded, count + 1, allowed)
            if asked.code is not None and asked.code.any():
                nearest = by_vectors(database, cache, self.centroids, asked.code, count + 1, allowed)
                rows = np.append(rows, nearest)
            stored = _eligible(cache.texts(database, distinct(rows).tolist()), query, asked)
            found = self._compared(cache, asked, stored)
            best = highest(found.similarity, len(stored))
            groups = dict.fromkeys(filter(None, (stored[place].entry.group for place in best.tolist())))
            best = best[:count]
            if not groups and query.beside is None:
                entries = [found.entries[place] for place in best.tolist()]
                return Shortlist(entries, found.texts, found.positions[best], found.similarity[best])

            stored = [stored[place] for place in best.tolist()]
            members = [
                database.rows([key("group", name)], EXAMPLES_A_GROUP)
                for name in list(groups)[:GROUPS_COMPARED]
            ]
            others = np.setdiff1d(np.concatenate([rows[:0], *members]), [each.row for each in stored])
            others = others if allowed is None else others[find(allowed, others)[1]]
            stored += _eligible(cache.texts(database, others.tolist()), query, asked)
            if query.beside is not None:
                stored.append(self._new_text(query.beside, query))
            return self._compared(cache, asked, stored)

    @contextmanager
    def _reading(self) -> Iterator[Database]:
        """A thread's second transaction would wait for a writer that waits for its first."""
        if self._thread.database is not None:
            yield self._thread.database
            return
        try:
            with self.transaction() as database:
                self._thread.database = database
                yield database
        finally:
            self._thread.database = None

    def _cache_of(self, database: Database) -> Cache:
        state = database.state()
        cache = self._cache
        if cache is None or cache.state != state:
            cache = self._cache = Cache(state, self._texts_with, has_vectors=self.encoder is not None)
        return cache

    def _texts_with(self, vocabulary: list[str]) -> Positions:
        with self._reading() as database:
            return database.texts_with(vocabulary)

    def _new_text(self, text: str, query: Query) -> Loaded:
        code = None if query.words_alone else self._code(text)
        return Loaded(NO_ROW, Entry("", text), self.folded(text), code, {})

    def _code(self, text: str) -> Codes | None:
        code = self._thread.expected.get(text)
        if code is not None:
            return code
        codes = self.encode([text])
        return None if codes is None else codes[0]

    def _find(self, kind: str, name: str) -> Entry | None:
        with self.transaction() as database:
            stored = database.find(kind, name)
        return stored.entry if stored else None

    def _allowed(self, database: Database, query: Query) -> Positions | None:
        """The rows that pass the filter, in order; None with no filter."""
        columns = self._settings.stored_columns
        for name in query.where:
            if name.casefold() not in map(str.casefold, columns):
                raise UnknownColumnError(
                    f'The index stores no column "{name:.80}"; it stores {", ".join(columns) or "none"}. '
                    "Index the texts again with --store COLUMN."
                )
        keys = ([field_key(name, value) for value in values] for name, values in query.where.items())
        passing = [distinct(database.rows(each)) for each in keys]
        return reduce(lambda rows, others: rows[find(others, rows)[1]], passing) if passing else None

    def _compared(self, cache: Cache, asked: Loaded, stored: list[Loaded]) -> Shortlist:
        everything = [asked, *stored]
        firsts, positions = distinct_texts([each.folded for each in everything])
        loaded = [everything[place] for place in firsts]
        folded = [each.folded for each in loaded]
        memos = [each.memo for each in loaded]
        texts = Texts(
            _Cleaned(loaded, self.preparation),
            folded,
            few_words(folded, memos, cache.lexicon),
            None if asked.code is None else Vectors(np.array([each.code for each in loaded])),
            self._settings.weight_of_meaning,
            bool(self.encoder and self.encoder.is_static),
            memo=memos.__getitem__,
        )
        found = positions[1:]
        similarity = np.where(found == 0, 1, texts.retriever.similarity(0 * found, found))
        return Shortlist([each.entry for each in stored], texts, found, similarity)


def _eligible(stored: list[Loaded], query: Query, asked: Loaded) -> list[Loaded]:
    found = [each for each in stored if each.entry.id != query.exclude]
    return found if query.beside is None else [each for each in found if each.folded != asked.folded]
