"""What two texts share word by word, and the words, numbers, codes and signs that only one has."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, LCSseq, Postfix, Prefix

from anas.matching.alignment import IndexedTokens, Relation, TokenAlignment, reading_at, zipf
from anas.matching.candidates import PositionPairs
from anas.matching.collection import Texts
from anas.matching.comparators.base import Comparator, Evidence, low_and_high
from anas.matching.tokens import Kind, Token

OPENING = 200
"""So many characters or tokens are compared in their order."""
COMMONEST_ZIPF = 7.0

_RELATIONS = tuple(Relation)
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


class _Details(NamedTuple):
    order: float
    """The share of the shared tokens that stand in one order."""
    characters: float
    same_start: float
    same_end: float
    """How many tokens in a row."""
    shared_in_between: float
    """The share of the other tokens that both have. Two messages on one form share little but the form."""
    denial: float
    swapped_numbers: float
    code_inside: float


_Weight = tuple[int, float, float]
"""A token's place in a tally, its rarity and its information."""


class _Text(NamedTuple):
    reading: IndexedTokens
    by_token: dict[Token, _Weight]
    by_key: dict[str, _Weight]
    tally: _Tally


_PARTS = 5 * [_Tally._fields] + [tuple(each.name.lower() for each in Relation), _Details._fields]
"""The names of a row's values, part by part."""


class Wording(Comparator):
    is_cheap = False

    def compare(self, pairs: PositionPairs) -> Evidence:
        rows = list(map(self._row, pairs.left.tolist(), pairs.right.tolist()))
        columns = iter(np.array(rows, np.float32).reshape(-1, sum(map(len, _PARTS))).T)
        shared, *sides, relations, details = ({name: next(columns) for name in names} for names in _PARTS)
        wholes = sides[:2]
        rests = sides[2:]

        evidence = {
            f"shared_{name}": np.log1p(shared[name]) for name in ("numbers", "codes", "rarity", "rarest")
        }
        for name in ("words", "numbers", "codes"):
            evidence |= low_and_high(f"all_{name}", *(np.log1p(whole[name]) for whole in wholes))
        for name in _Tally._fields:
            evidence |= low_and_high(f"own_{name}", *(np.log1p(rest[name]) for rest in rests))
        for name in ("rarity", "information"):
            shares = (
                rest[name] / np.maximum(whole[name], 1e-3) for whole, rest in zip(wholes, rests, strict=True)
            )
            evidence |= low_and_high(f"own_share_of_{name}", *shares)
        evidence |= {name: np.minimum(counts, 2) for name, counts in relations.items()}
        evidence |= details | {name: np.log1p(details[name]) for name in ("same_start", "same_end")}
        differing = sum(
            rest[name] for rest in rests for name in ("words", "negations", "numbers", "codes", "signs")
        )
        evidence["nothing_differs"] = (differing == 0) & (evidence["own_emoji_low"] == 0)
        evidence["no_word_differs"] = evidence["own_words_high"] == 0
        evidence["one_word_is_another"] = (differing == 2) & (
            relations["lookalike"] + relations["opposite"] > 0
        )
        return evidence

    def _row(self, left: int, right: int) -> list[float]:
        one = self.texts.derived(_weighed, min(left, right))
        other = self.texts.derived(_weighed, max(left, right))
        alignment = TokenAlignment(one.reading, other.reading)
        ours, theirs = alignment.left_over
        return [
            *_tally(map(one.by_key.__getitem__, alignment.shared)),
            *one.tally,
            *other.tally,
            *_tally(map(one.by_token.__getitem__, ours)),
            *_tally(map(other.by_token.__getitem__, theirs)),
            *map(alignment.relations.count, _RELATIONS),
            *_details(one, other, alignment),
        ]


def _weighed(texts: Texts, position: int) -> _Text:
    reading = reading_at(texts, position)
    rarities = texts.words.lexicon.relative_rarities([token.form for token in reading.tokens])
    weights = list(map(_weight, reading.tokens, rarities))
    by_key = dict(zip(reading.keys, weights, strict=True))
    by_token = dict(zip(reading.tokens, weights, strict=True))
    return _Text(reading, by_token, by_key, _Tally(*_tally(by_key.values())))


@lru_cache(2**17)
def _weight(token: Token, rarity: float) -> _Weight:
    if token.kind is Kind.FILLER:
        return _FILLER, 0.0, 0.0
    information = max(0, 1 - max(zipf(token.form), 2) / COMMONEST_ZIPF) if token.kind is Kind.WORD else 0.5
    return _SLOTS[token.kind], rarity, information


def _tally(weights: Iterable[_Weight]) -> list[float]:
    counts = [0.0] * (_EMOJI + 1)
    total = rarest = information = 0.0
    for slot, rarity, own_information in weights:
        counts[slot] += 1
        total += rarity
        information += own_information
        if rarity > rarest:
            rarest = rarity
    return [*counts, total, rarest, information]


def _details(one: _Text, other: _Text, alignment: TokenAlignment) -> _Details:
    ours = one.reading.keys
    theirs = other.reading.keys
    start = Prefix.similarity(ours, theirs)
    end = Postfix.similarity(ours[start:], theirs[start:])
    our_middle = set(ours[start : len(ours) - end])
    their_middle = set(theirs[start : len(theirs) - end])
    in_order = LCSseq.similarity(ours[:OPENING], theirs[:OPENING])
    return _Details(
        order=min(1, (in_order + 1) / (len(alignment.shared) + 1)),
        characters=Indel.normalized_similarity(
            one.reading.squeezed[:OPENING], other.reading.squeezed[:OPENING]
        ),
        same_start=start,
        same_end=end,
        shared_in_between=(len(our_middle & their_middle) + 1)
        / (min(len(our_middle), len(their_middle)) + 1),
        denial=alignment.denies,
        swapped_numbers=one.tally.numbers > 1 and alignment.numbers_are_swapped,
        code_inside=max(_code_inside(one, other), _code_inside(other, one)),
    )


def _code_inside(one: _Text, other: _Text) -> float:
    """From 0 to 1: the length of the longest whole code of one that the other has, in any spacing."""
    if not one.tally.codes:
        return 0
    found = (len(code) for code in one.reading.codes if code in other.reading.squeezed)
    return min(max(found, default=0), 8) / 8
