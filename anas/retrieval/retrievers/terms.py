"""The terms of folded texts, and how rare each is. Saved indexes depend on these rules."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.retrieval.arrays import Scores
from anas.retrieval.retrievers.sparse import ROWS_AT_ONCE, SparseRows
from anas.text.words import words

LEAD_WORDS = 20
"""A ticket opens with its title, so this many words count twice."""
GRAM_LETTERS = 4
LONGEST_TERM = 64

_ENDING = re.compile(r"(?<=[a-z]{3})(ing|ed|ies|es|e|(?<!s)s|ly|y)$")
_PUNCTUATED = re.compile(r"\b[a-z0-9]+(?:[-/][a-z0-9]+)+")
_CODE = re.compile(r"[a-z].*\d|\d.*[a-z]")


def terms(folded: str) -> list[str]:
    # Punctuation and symbols count only in a text that has nothing else.
    stems = list(map(stem, words(folded))) or list(folded.replace(" ", ""))
    found = stems + stems[:LEAD_WORDS]
    if "-" in folded or "/" in folded:
        # One shop's KX-TG1032 is another's kxtg1032.
        joined = (re.sub("[-/]", "", each)[:LONGEST_TERM] for each in _PUNCTUATED.findall(folded))
        found += 2 * list(filter(is_code, joined))
    return found


def is_code(term: str) -> bool:
    return not term.isalpha() and bool(_CODE.search(term))


@lru_cache(2**14)
def grams(term: str) -> tuple[str, ...]:
    marked = f" {term} "
    starts = range(max(1, len(marked) - GRAM_LETTERS + 1))
    return tuple([marked[start : start + GRAM_LETTERS] for start in starts])


@lru_cache(2**16)
def stem(word: str) -> str:
    return _ENDING.sub("", word[:LONGEST_TERM])


def count_parts(texts: Sequence[str], split: Callable[[str], Iterable[str]]) -> tuple[list[str], SparseRows]:
    """The distinct parts that `split` finds, and how often each text has each of them."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    blocks = []
    for start in range(0, len(texts) or 1, ROWS_AT_ONCE):
        found = array("q")
        ends = array("q", [0])
        for text in texts[start : start + ROWS_AT_ONCE]:
            found.extend(map(numbers.__getitem__, split(text)))
            ends.append(len(found))
        rows = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
        blocks.append(SparseRows.summed(len(ends) - 1, rows, np.asarray(found), np.ones(len(found))))
    return list(numbers), SparseRows.stacked(blocks)


def weigh(counts: SparseRows, rarities: Scores) -> SparseRows:
    return SparseRows.stacked(
        [part.unit((1 + np.log(part.values)) * rarities[part.columns]) for part in counts.parts()]
    )


def share_of_codes(vocabulary: Sequence[str], weights: SparseRows) -> float:
    """How much of the texts' weight lies in terms that mix letters and digits."""
    codes = np.array(list(map(is_code, vocabulary)), bool)
    return float((weights.values[codes[weights.columns]] ** 2).sum()) / max(1, len(weights))


def rarity(texts_with_term: NDArray[Any], texts: float) -> Scores:
    return np.asarray(1 + np.log((1 + texts) / (1 + texts_with_term)))


def rarity_within(counts: SparseRows) -> Scores:
    """Near copies count as one text. Otherwise the more of them there were, the less alike they would be.

    They are the texts that have the same terms, leaving out those that are far rarer than most of theirs.
    """
    holders = np.bincount(counts.columns)
    if not len(holders):
        return np.zeros(0)
    marks = np.random.default_rng(0).integers(2**40, size=len(holders))
    signatures = np.concatenate([_signatures(part, holders, marks) for part in counts.parts()])
    _, floods, sizes = np.unique(signatures, return_inverse=True, return_counts=True)
    shares = np.repeat(1 / sizes[floods], counts.lengths)
    return rarity(np.maximum(1, np.bincount(counts.columns, shares)), len(sizes))


def _signatures(counts: SparseRows, holders: NDArray[Any], marks: NDArray[Any]) -> Scores:
    """For each text, the sum of the marks of its terms that are not far rarer than most."""
    rows = counts.rows()
    if not len(rows):
        return np.zeros(len(counts))
    own_holders = holders[counts.columns]
    by_rarity = np.sort(rows << 32 | own_holders).astype(np.int32)
    quartiles = by_rarity[np.minimum(counts.starts[:-1] + (counts.lengths + 1) // 4, len(rows) - 1)]
    counted = marks[counts.columns] * (2 * own_holders >= quartiles[rows])
    return np.bincount(rows, counted, len(counts)).astype(np.float64)
