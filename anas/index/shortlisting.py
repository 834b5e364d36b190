"""The rows of an index that may be nearest to a text, by its lookup tables."""

from collections import Counter
from math import log
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray

from anas.index.caching import Cache
from anas.index.database import Database
from anas.retrieval.arrays import Positions, Scores, find, highest
from anas.retrieval.retrievers.terms import terms
from anas.retrieval.retrievers.vectors import Codes, restore

VISITS = 6000
VISITS_A_TERM = 200
"""How many postings a query reads, rarest terms first."""
PROBES = 12
MOST_READ_ONE_BY_ONE = 2000
"""Where a filter leaves no more, their vectors are fetched and no cell is read."""
TYPOS_TRIED = 3
TYPO_LENGTHS = range(4, 21)
ROWS_A_POSTING = 8
"""Up to this ratio, a total for every row costs less than sorting the postings."""


def by_words(
    database: Database, cache: Cache, folded: str, count: int, allowed: Positions | None
) -> Positions:
    """`allowed` are the rows that pass the query's filter, in order."""
    weights = {term: 1 + log(repeats) for term, repeats in Counter(terms(folded)).items()}
    visits = max(VISITS, VISITS_A_TERM * len(weights)) * _scarcity(cache, allowed)
    holders = database.holders(list(weights))
    unknown = [term for term in weights if term not in holders and term.isalpha()]
    for term in [term for term in unknown if len(term) in TYPO_LENGTHS][:TYPOS_TRIED]:
        meant = database.holders(_slips(term))
        weights = dict.fromkeys(meant, weights[term]) | weights
        holders = meant | holders
    wanted: list[tuple[str, int]] = []
    for term in sorted(holders, key=holders.__getitem__):
        if wanted and holders[term] > visits:
            break
        wanted.append((term, min(holders[term], visits)))
        visits -= holders[term]
    if not wanted:
        return np.zeros(0, np.int64)
    postings = cache.postings(database, wanted)
    gains = [each.gains * weights[term] for each, (term, _) in zip(postings, wanted, strict=True)]
    rows, scores = _totals(np.concatenate([each.rows for each in postings]), np.concatenate(gains))
    return _best(rows, scores, count, allowed)


def by_vectors(
    database: Database,
    cache: Cache,
    centroids: NDArray[np.float32],
    code: Codes,
    count: int,
    allowed: Positions | None,
) -> Positions:
    vector = restore(code[None])[0]
    if allowed is not None and len(allowed) <= MOST_READ_ONE_BY_ONE:
        codes = database.vectors(database.stored(allowed.tolist()))
        return allowed[highest(_dots(restore(codes), vector), count)]
    nearest = np.argsort(-_dots(centroids, vector))[: PROBES * _scarcity(cache, allowed)].tolist() or [0]
    cells = cache.cells(database, nearest)
    rows = np.concatenate([cell.rows for cell in cells])
    return _best(rows, np.concatenate([_dots(cell.vectors, vector) for cell in cells]), count, allowed)


def _scarcity(cache: Cache, allowed: Positions | None) -> int:
    """The fewer rows pass a filter, the more it takes to see as many."""
    return 1 if allowed is None else cache.state.size // max(1, len(allowed))


def _best(rows: Positions, scores: Scores, count: int, allowed: Positions | None) -> Positions:
    return rows[highest(scores if allowed is None else scores * find(allowed, rows)[1], count)]


def _totals(rows: Positions, gains: Scores) -> tuple[Positions, Scores]:
    """Rising rows, each with the sum of its gains."""
    if rows.max(initial=0) < ROWS_A_POSTING * len(rows):
        totals = np.bincount(rows, gains)
        return np.arange(len(totals)), totals.astype(np.float64, copy=False)
    rows, places = np.unique(rows, return_inverse=True)
    return rows, np.bincount(places, gains).astype(np.float64, copy=False)


def _dots(vectors: NDArray[np.float32], vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """Row by row, since the threads of a matrix product cost more than they save here."""
    return np.asarray(np.vecdot(vectors, vector)) if len(vectors) else vector[:0]


def _slips(word: str) -> list[str]:
    """The words that one slip after the first letter could have turned into this one."""
    cuts = [(word[:n], word[n:]) for n in range(1, len(word) + 1)]
    letters = sorted({"", *word, *ascii_lowercase})
    swaps = [head + tail[1::-1] + tail[2:] for head, tail in cuts]
    return swaps + [
        head + letter + rest for head, tail in cuts for letter in letters for rest in (tail, tail[1:])
    ]
