"""The fitted step from words to vectors, shared by training and prediction."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anas.features.tokens import PADDING

SPARE_WORDS = 100_000
"""So many of a vector file's first, commonest words keep their vector though training never saw them."""

VOCABULARY_FILE = "vocabulary.json"
VECTORS_FILE = "vectors.npy"


def hashed_vectors(words: Sequence[str], dimensions: int) -> NDArray[np.float32]:
    """A fixed vector for each spelling, with mean 0 and variance 1, the same on every machine."""
    digests = b"".join(hashlib.shake_128(word.encode()).digest(dimensions) for word in words)
    uniform = np.frombuffer(digests, np.uint8).reshape(len(words), dimensions).astype(np.float32)
    return (uniform - np.float32(127.5)) / np.float32(73.9)


@dataclass(frozen=True)
class Featurizer:
    words: list[str]
    table: NDArray[np.float32]
    """A row for each of `words`."""
    max_tokens: int
    hash_scale: float
    """Makes hashed vectors as long as those of the table."""

    @classmethod
    def fit(
        cls, seen: Iterable[str], rows: Mapping[str, int], table: NDArray[np.float32], max_tokens: int
    ) -> "Featurizer":
        """Keep from `table`, whose words are `rows`, the words seen in training and the commonest others."""
        words = list(dict.fromkeys([*(word for word in seen if word in rows), *islice(rows, SPARE_WORDS)]))
        kept = np.asarray(table[[rows[word] for word in words]], np.float32)
        return cls(words, kept, max_tokens, hash_scale=float(np.sqrt(np.square(kept[:10_000]).mean())))

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def vectors_of(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Shape (words, dimensions): the table's row, else a hashed vector. Padding is all zeros."""
        rows = np.array([self.rows.get(word, -1) for word in words])
        vectors = np.asarray(self.table[rows])
        unknown = np.flatnonzero(rows < 0).tolist()
        vectors[unknown] = self.hash_scale * hashed_vectors([words[i] for i in unknown], vectors.shape[1])
        vectors[words.index(PADDING)] = 0
        return vectors

    def save(self, folder: Path) -> None:
        vocabulary = {"max_tokens": self.max_tokens, "hash_scale": self.hash_scale, "words": self.words}
        (folder / VOCABULARY_FILE).write_text(json.dumps(vocabulary), encoding="utf-8")
        np.save(folder / VECTORS_FILE, self.table)

    @classmethod
    def load(cls, folder: Path) -> "Featurizer":
        vocabulary = json.loads((folder / VOCABULARY_FILE).read_bytes())
        return cls(table=np.load(folder / VECTORS_FILE, mmap_mode="r"), **vocabulary)
