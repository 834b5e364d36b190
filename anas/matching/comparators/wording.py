"""What two texts share word by word, and the words, numbers, codes and signs that only one has."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, LCSseq

from anas.matching.alignment import Alignment, Reading, Relation, zipf
from anas.matching.candidates import Candidates, Pairs
from anas.matching.comparators.base import Comparator, Evidence, low_and_high
from anas.matching.tokens import Kind, Token

TEXTS_CACHED = 20_000
OPENING = 200
"""So many characters or tokens are compared in their order."""
COMMONEST_ZIPF = 7.0
_WORD, _FILLER, _NEGATION, _NUMBER, _CODE, _SIGN, _EMOJI = range(7)
_SLOTS = {
    Kind.WORD: _WORD,
    Kind.FILLER: _FILLER,
    Kind.NEGATION: _NEGATION,
    Kind.NUMBER: _NUMBER,
    Kind.DATE: _NUMBER,
    Kind.VERSION: _NUMBER,
    Kind.CODE: _CODE,
    Kind.SIGN: _SIGN,
    Kind.EMOJI: _EMOJI,
}


class _Tally(NamedTuple):
    """Of some tokens."""

    words: float
    fillers: float
    negations: float
    numbers: float
    codes: float
    signs: float
    emoji: float
    rarity: float
    """In this collection, summed."""
    rarest: float
    information: float
    """Rarity in the language at large, summed. In a file of ten rows, no other rarity can be known."""


class _Text(NamedTuple):
    reading: Reading
    weights: dict[str, tuple[int, float, float]]
    """For each key: its place in a tally, its rarity and its information."""
    tally: _Tally


class Wording(Comparator):
    is_cheap = False

    def __init__(self, candidates: Candidates) -> None:
        super().__init__(candidates)
        self._text = lru_cache(TEXTS_CACHED)(self._read)
        self._weight = lru_cache(2**17)(self._weigh)

    def compare(self, pairs: Pairs) -> Evidence:
        names = _Tally._fields
        rows = [self._row(left, right) for left, right in zip(*map(np.ndarray.tolist, pairs), strict=True)]
        table = np.array(rows, np.float32).reshape(-1, 5 * len(names) + len(Relation) + 7).T
        tallies = table[: 5 * len(names)].reshape(5, len(names), -1)
        shared, *sides = (dict(zip(names, tally, strict=True)) for tally in tallies)
        wholes, rests = sides[:2], sides[2:]
        relations, details = np.split(table[5 * len(names) :], [len(Relation)])

        evidence = {
            f"shared_{name}": np.log1p(shared[name]) for name in ("numbers", "codes", "rarity", "rarest")
        }
        for name in ("words", "numbers", "codes"):
            evidence |= low_and_high(f"all_{name}", *(np.log1p(whole[name]) for whole in wholes))
        for name in names:
            evidence |= low_and_high(f"own_{name}", *(np.log1p(rest[name]) for rest in rests))
        for name in ("rarity", "information"):
            shares = (
                rest[name] / np.maximum(whole[name], 1e-3) for whole, rest in zip(wholes, rests, strict=True)
            )
            evidence |= low_and_high(f"own_share_of_{name}", *shares)
        for relation, counts in zip(Relation, relations, strict=True):
            evidence[relation.name.lower()] = np.minimum(counts, 2)
        detail_names = (
            "order",
            "characters",
            "same_start",
            "same_end",
            "denial",
            "swapped_numbers",
            "code_inside",
        )
        evidence |= dict(zip(detail_names, details, strict=True))
        differing = sum(
            rest[name] for rest in rests for name in ("words", "negations", "numbers", "codes", "signs")
        )
        evidence["nothing_differs"] = (differing == 0) & (evidence["own_emoji_low"] == 0)
        evidence["no_word_differs"] = evidence["own_words_high"] == 0
        return evidence

    def _row(self, left: int, right: int) -> list[float]:
        one = self._text(min(left, right))
        other = self._text(max(left, right))
        alignment = Alignment(one.reading, other.reading)
        ours, theirs = alignment.left_over
        keys = one.reading.keys[:OPENING]
        other_keys = other.reading.keys[:OPENING]
        return [
            *_tally(map(one.weights.__getitem__, alignment.shared)),
            *one.tally,
            *other.tally,
            *_tally(map(self._weight, ours)),
            *_tally(map(self._weight, theirs)),
            *map(alignment.relations.__getitem__, Relation),
            min(1, (LCSseq.similarity(keys, other_keys) + 1) / (len(alignment.shared) + 1)),
            Indel.normalized_similarity(one.reading.squeezed[:OPENING], other.reading.squeezed[:OPENING]),
            keys[:1] == other_keys[:1],
            one.reading.keys[-1:] == other.reading.keys[-1:],
            alignment.denies,
            one.tally.numbers > 1 and alignment.numbers_are_swapped,
            max(_code_inside(one, other), _code_inside(other, one)),
        ]

    def _read(self, position: int) -> _Text:
        reading = Reading(self.texts.folded[position])
        weights = {token.key: self._weight(token) for token in reading.tokens}
        return _Text(reading, weights, _Tally(*_tally(weights.values())))

    def _weigh(self, token: Token) -> tuple[int, float, float]:
        if token.kind is Kind.FILLER:
            return _FILLER, 0.0, 0.0
        information = (
            max(0, 1 - max(zipf(token.form), 2) / COMMONEST_ZIPF) if token.kind is Kind.WORD else 0.5
        )
        return _SLOTS[token.kind], self.texts.words.rarity_of(token.form), information


def _tally(weights: Iterable[tuple[int, float, float]]) -> list[float]:
    counts = [0.0] * 7
    total = rarest = information = 0.0
    for slot, rarity, own_information in weights:
        counts[slot] += 1
        total += rarity
        information += own_information
        if rarity > rarest:
            rarest = rarity
    return [*counts, total, rarest, information]


def _code_inside(one: _Text, other: _Text) -> float:
    """From 0 to 1: the length of the longest whole code of one that the other has, in any spacing."""
    if not one.tally.codes:
        return 0
    found = (len(code) for code in one.reading.codes if code in other.reading.squeezed)
    return min(max(found, default=0), 8) / 8
