"""Matching a few texts by their wording, as `Words` matches many.

A query's shortlist and a pair's edits are too few to repay sparse matrices. Each text is weighed by itself
instead, so that an index can keep the result for later queries.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import fsum, hypot, log
from typing import NamedTuple

import numpy as np

from anas.retrieval.arrays import Positions, Scores
from anas.retrieval.retrievers.base import Search
from anas.retrieval.retrievers.lexicon import Lexicon
from anas.retrieval.retrievers.terms import grams, terms
from anas.retrieval.retrievers.words import WordRetriever


class _Vector(NamedTuple):
    weights: dict[str, float]
    length: float


class Bag(NamedTuple):
    """One text's terms and their n-grams, weighted by rarity."""

    terms: _Vector
    grams: _Vector


def bag_of(folded: str, lexicon: Lexicon) -> Bag:
    counts = Counter(terms(folded))
    rarities = lexicon.rarities(counts)
    by_term = {}
    by_gram: dict[str, float] = {}
    for (term, count), rarity in zip(counts.items(), rarities, strict=True):
        weight = by_term[term] = (1 + log(count)) * rarity
        own, share = _spelling(term)
        weight *= share
        for gram in own:
            by_gram[gram] = by_gram[gram] + weight if gram in by_gram else weight
    return Bag(_Vector(by_term, hypot(*by_term.values())), _Vector(by_gram, hypot(*by_gram.values())))


class FewWords(WordRetriever):
    def __init__(self, bags: Sequence[Bag], lexicon: Lexicon) -> None:
        self.size = len(bags)
        self._bags = bags
        self._lexicon = lexicon
        self._cosines: dict[tuple[int, int], tuple[float, float]] = {}

    @property
    def lexicon(self) -> Lexicon:
        return self._lexicon

    def cosines(self, left: Positions, right: Positions) -> tuple[Scores, Scores]:
        pairs = list(zip(left.tolist(), right.tolist(), strict=True))
        for pair in pairs:
            if pair not in self._cosines:
                one = self._bags[pair[0]]
                other = self._bags[pair[1]]
                self._cosines[pair] = _cosine(one.terms, other.terms), _cosine(one.grams, other.grams)
        found = np.array([self._cosines[pair] for pair in pairs]).reshape(-1, 2)
        return found[:, 0], found[:, 1]

    def search(self, among: Positions) -> Search:
        return lambda queries, count: (np.repeat(queries, len(among)), np.tile(among, len(queries)))


@lru_cache(2**15)
def _spelling(term: str) -> tuple[tuple[str, ...], float]:
    """Its n-grams, and the weight of each that gives them a length of 1."""
    own = grams(term)
    return own, 1 / hypot(*Counter(own).values())


def _cosine(one: _Vector, other: _Vector) -> float:
    ours = one.weights
    theirs = other.weights
    shared = ours.keys() & theirs.keys()
    # An exact sum does not depend on the order of a set, which differs between processes.
    return fsum([ours[key] * theirs[key] for key in shared]) / (one.length * other.length) if shared else 0.0
