"""Distinct texts as arrays: their words, and what is known of each word apart from its vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

STEM_LETTERS = 4
SPELLING_BITS = 1024


@dataclass(frozen=True, eq=False)
class TokenizedTexts:
    """Word 0 is the padding."""

    ids: NDArray[np.int32]
    """(texts, max_tokens): positions among the words, padded with 0."""
    sentence_vectors: NDArray[np.float32]
    """(texts, dimensions of the sentence encoder), or (texts, 0) without one."""
    pair_keys: NDArray[np.int64]
    """Sorted: the `key_of` each pair that the sentence encoder compared."""
    similarity: NDArray[np.float32]
    """What it found, for each of `pair_keys`."""
    ranks: NDArray[np.int32]
    """(words,): from 1 for the commonest words of the training text, and 0 for all others."""
    rarity: NDArray[np.float32]
    """(words,): inverse document frequency, from 0 to 1."""
    stems: NDArray[np.int32]
    """(words,): equal for words that begin alike."""
    numeric: NDArray[np.bool_]
    spellings: NDArray[np.uint64]
    """(words, SPELLING_BITS / 64): a bit for each character trigram."""

    @cached_property
    def lengths(self) -> NDArray[np.int32]:
        return np.asarray((self.ids > 0).sum(axis=1, dtype=np.int32))

    def tokens(self, rows: NDArray[np.integer]) -> NDArray[np.int32]:
        """In the paper's network padding takes part in the maximum, so one column of it stays."""
        return self.ids[rows, : self.lengths[rows].max() + 1]


def key_of(pairs: NDArray[np.integer]) -> NDArray[np.int64]:
    ends = pairs[:, :2].astype(np.int64)
    return np.asarray(ends.min(axis=1) << 32 | ends.max(axis=1))


def number_stems(words: Sequence[str]) -> NDArray[np.int32]:
    numbers: dict[str, int] = {}
    stems = (word[:STEM_LETTERS] if word.isalpha() else word for word in words)
    return np.array([numbers.setdefault(stem, len(numbers)) for stem in stems], np.int32)


def spell(words: Sequence[str]) -> NDArray[np.uint64]:
    letters = np.frombuffer(f" {' '.join(words)} ".encode("utf-32-le"), np.uint32)
    hashes = letters[:-2] * np.uint32(0x9E3779B1) + letters[1:-1]
    hashes = (hashes * np.uint32(0x85EBCA6B) + letters[2:]) * np.uint32(0xC2B2AE35)
    gaps = letters[1:-1] == ord(" ")
    bits = np.zeros((len(words), SPELLING_BITS), np.bool_)
    bits[gaps.cumsum()[~gaps], hashes[~gaps] // (2**32 // SPELLING_BITS)] = True
    return np.packbits(bits, axis=1).view(np.uint64)
