"""Searching an index's database: its lookup tables draw up a shortlist, and the retrievers score it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache, reduce
from pathlib import Path
from string import ascii_lowercase
from threading import Lock, local
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from anas.index.archive import Settings
from anas.index.database import WEIGHT_LEVELS, Database, Stored, transaction
from anas.index.entries import Entry, field_key, key
from anas.index.snapshot import Query, Shortlist, Snapshot, UnknownColumnError, distinct_texts
from anas.matching.collection import Texts
from anas.retrieval.arrays import Positions, distinct, find, highest
from anas.retrieval.encoders.base import Encode, Encoder
from anas.retrieval.retrievers.terms import count_parts, rarity, terms
from anas.retrieval.retrievers.vectors import Codes, Vectors, restore
from anas.retrieval.retrievers.words import Words
from anas.text.folding import fold
from anas.text.preparation import Preparation

VISITS, VISITS_A_TERM = 6000, 200
"""How many postings a query reads, rarest terms first."""
PROBES = 12
MOST_READ_ONE_BY_ONE = 2000
"""Where a filter leaves no more, their vectors are fetched and no cell is read."""
TYPOS_TRIED = 3
TYPO_LENGTHS = range(4, 21)
GROUPS_COMPARED, EXAMPLES_A_GROUP = 5, 30
CACHED_BYTES = 100_000_000

_Cell = tuple[Positions, NDArray[np.float32]]


class _Cleaned(Sequence[str]):
    """Texts that are cleaned when they are read. With no model, only those of the best matches are."""

    def __init__(self, written: list[str], preparation: Preparation) -> None:
        self._written = written
        self._clean = cache(preparation.clean)

    def __getitem__(self, position: Any) -> Any:
        return self._clean(self._written[position])

    def __len__(self) -> int:
        return len(self._written)


class _Expected(local):
    """The vectors of the texts that one thread will look for next."""

    def __init__(self) -> None:
        self.codes: dict[str, Codes] = {}


class Searcher(Snapshot):
    def __init__(
        self, folder: Path, settings: Settings, centroids: NDArray[np.float32], encoder: Encoder | None
    ) -> None:
        self._path, self._settings = folder / str(settings.database), settings
        self.centroids, self.encoder = centroids, encoder
        self.preparation = Preparation(frozenset(settings.boilerplate), settings.preparation_version)
        self._cells = LRUCache[tuple[int, int], _Cell](
            CACHED_BYTES, lambda cell: min(CACHED_BYTES, cell[1].nbytes + 500)
        )
        self._expected = _Expected()
        self._lock = Lock()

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
        if (codes := self.encode(texts)) is not None:
            self._expected.codes = dict(zip(texts, codes, strict=True))

    def shortlist(self, query: Query, count: int) -> Shortlist:
        folded = self.folded(query.text)
        code = None if query.words_alone else self._code(query.text)
        with self.transaction() as database:
            allowed = self._allowed(database, query)
            rows = _by_words(database, folded, count + 1, allowed)
            if code is not None and code.any():
                rows = np.append(rows, self._by_vectors(database, code, count + 1, allowed))
            stored = self._stored(database, query, folded, distinct(rows))
            found = self._compared(database, query, folded, code, stored)
            best = highest(found.similarity[: len(stored)], len(stored))
            groups = dict.fromkeys(filter(None, (stored[place].entry.group for place in best)))
            if not groups and query.beside is None:
                best = best[:count]
                return Shortlist(
                    [found.entries[n] for n in best],
                    found.texts,
                    found.positions[best],
                    found.similarity[best],
                )

            stored = [stored[place] for place in best[:count]]
            members = [
                database.rows([key("group", name)], EXAMPLES_A_GROUP)
                for name in list(groups)[:GROUPS_COMPARED]
            ]
            others = np.setdiff1d(np.concatenate([rows[:0], *members]), [each.row for each in stored])
            others = others if allowed is None else others[find(allowed, others)[1]]
            stored += self._stored(database, query, folded, others)
            return self._compared(database, query, folded, code, stored)

    def _code(self, text: str) -> Codes | None:
        if (code := self._expected.codes.get(text)) is not None:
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

    def _by_vectors(
        self, database: Database, code: Codes, count: int, allowed: Positions | None
    ) -> Positions:
        vector, state = restore(code[None])[0], database.state()
        if allowed is not None and len(allowed) <= MOST_READ_ONE_BY_ONE:
            codes = database.vectors(database.stored(allowed.tolist()))
            return allowed[highest(_dots(restore(codes), vector), count)]
        # The fewer rows pass, the more cells it takes to see as many.
        probes = PROBES * (1 if allowed is None else state.size // len(allowed))
        nearest = np.argsort(-_dots(self.centroids, vector))[:probes].tolist() or [0]
        cells = [self._cell(database, state.changes, cell) for cell in nearest]
        rows = np.concatenate([rows for rows, _ in cells])
        cosines = np.concatenate([_dots(vectors, vector) for _, vectors in cells])
        return rows[highest(cosines if allowed is None else cosines * find(allowed, rows)[1], count)]

    def _cell(self, database: Database, revision: int, number: int) -> _Cell:
        with self._lock:
            cell = self._cells.get((revision, number))
        if cell is None:
            rows, codes = database.cell(number)
            with self._lock:
                cell = self._cells[revision, number] = rows, restore(codes)
        return cell

    def _stored(self, database: Database, query: Query, folded: str, rows: Positions) -> list[Stored]:
        found = [each for each in database.stored(rows.tolist()) if each.entry.id != query.exclude]
        return found if query.beside is None else [each for each in found if each.folded != folded]

    def _compared(
        self, database: Database, query: Query, folded: str, code: Codes | None, stored: list[Stored]
    ) -> Shortlist:
        entries = [each.entry for each in stored]
        all_folded = [folded, *(each.folded for each in stored)]
        codes = [code, *database.vectors(stored)] if code is not None else []
        if query.beside is not None:
            entries.append(Entry("", query.beside))
            all_folded.append(self.folded(query.beside))
            codes += [self._code(query.beside)] * bool(codes)
        firsts, positions = distinct_texts(all_folded)
        written = [query.text, *(entry.text for entry in entries)]
        size = database.state().size
        distinct_folded = [all_folded[place] for place in firsts]
        texts = Texts(
            _Cleaned([written[place] for place in firsts], self.preparation),
            distinct_folded,
            Words(distinct_folded, lambda vocabulary: rarity(database.texts_with(vocabulary), size)),
            Vectors(np.array(codes)[firsts]) if codes else None,
            self._settings.weight_of_meaning,
            bool(self.encoder and self.encoder.is_static),
        )
        found = positions[1:]
        return Shortlist(
            entries, texts, found, np.where(found == 0, 1, texts.retriever.similarity(0 * found, found))
        )


def _dots(vectors: NDArray[np.float32], vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """Without BLAS, whose threads cost more than they save here."""
    return np.einsum("td,d->t", vectors, vector) if len(vectors) else vector[:0]


def _by_words(database: Database, folded: str, count: int, allowed: Positions | None) -> Positions:
    vocabulary, counts = count_parts([folded], terms)
    holders = database.texts_with(vocabulary)
    weights = dict(zip(vocabulary, 1 + np.log(counts.values), strict=True))
    unknown = [term for term, texts in zip(vocabulary, holders, strict=True) if not texts and term.isalpha()]
    for term in [term for term in unknown if len(term) in TYPO_LENGTHS][:TYPOS_TRIED]:
        weights = dict.fromkeys(_slips(term), weights[term]) | weights
    vocabulary, size = list(weights), database.state().size
    holders = database.texts_with(vocabulary) if unknown else holders
    visits = max(VISITS, VISITS_A_TERM * len(counts.values)) * (
        1 if allowed is None else size // max(1, len(allowed))
    )
    postings: list[Positions] = []
    gains = []
    for number in np.argsort(holders, kind="stable")[np.count_nonzero(holders == 0) :].tolist():
        if postings and holders[number] > visits:
            break
        postings.append(database.postings(vocabulary[number], visits))
        gains.append(
            postings[-1] % WEIGHT_LEVELS * weights[vocabulary[number]] * rarity(holders[number], size)
        )
        visits -= len(postings[-1])
    if not postings:
        return holders[:0]
    rows, places = np.unique(np.concatenate(postings) // WEIGHT_LEVELS, return_inverse=True)
    scores = np.bincount(places, np.concatenate(gains))
    return np.asarray(rows[highest(scores if allowed is None else scores * find(allowed, rows)[1], count)])


def _slips(word: str) -> list[str]:
    """The words that one slip after the first letter could have turned into this one."""
    cuts, letters = (
        [(word[:n], word[n:]) for n in range(1, len(word) + 1)],
        sorted({"", *word, *ascii_lowercase}),
    )
    swaps = [head + tail[1::-1] + tail[2:] for head, tail in cuts]
    return swaps + [
        head + letter + tail[skip:] for head, tail in cuts for letter in letters for skip in (0, 1)
    ]
