"""The fitted step from words to vectors, shared by training and prediction."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .pair_reader import PairReader
from .similarity import Meanings
from .texts import TokenizedTexts, key_of, number_stems, spell
from .tokens import PADDING, Tokens

SPARE_WORDS = 100_000
"""So many of a vector file's first, commonest words keep their vector though training never saw them."""
RANKED_WORDS = 20_000
"""So many of the training text's commonest words can get trainable offsets."""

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
    common_words: list[str]
    """Those that get a rarity and a rank, commonest first."""
    rarities: list[float]
    """For each of `common_words`. All other words have the rarity 1."""
    boilerplate: Sequence[int] | None = None
    """That of its `PairReader`."""
    preparation_version: int = 1
    """Likewise. A model of format 2 does not state it."""

    @classmethod
    def fit(
        cls,
        frequencies: Mapping[str, int],
        texts: int,
        rows: Mapping[str, int],
        table: NDArray[np.float32],
        max_tokens: int,
    ) -> "Featurizer":
        """Keep from `table`, whose words are `rows`, the words seen in training and the commonest others.

        `frequencies` says in how many of the training `texts` each word is.
        """
        seen = (word for word in frequencies if word in rows)
        words = list(dict.fromkeys([*seen, *islice(rows, SPARE_WORDS)]))
        kept = np.asarray(table[[rows[word] for word in words]], np.float32)
        common = sorted(
            (word for word in frequencies if frequencies[word] > 1), key=lambda w: -frequencies[w]
        )
        rarities = 1 - np.log([frequencies[word] for word in common]) / np.log(texts + 1)
        hash_scale = float(np.sqrt(np.square(kept[:10_000]).mean()))
        return cls(words, kept, max_tokens, hash_scale, common, rarities.round(3).tolist())

    @cached_property
    def reader(self) -> PairReader:
        return PairReader(self.max_tokens, self.boilerplate, self.preparation_version)

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def _commonness(self) -> tuple[dict[str, int], NDArray[np.float32]]:
        places = dict(zip(self.common_words, range(1, len(self.common_words) + 1), strict=True))
        return places, np.array([1, *self.rarities], np.float32)

    def describe(
        self, tokens: Tokens, pairs: NDArray[np.integer], meanings: Meanings | None
    ) -> TokenizedTexts:
        """`meanings` are those of these texts and pairs."""
        if meanings is None:
            pairs = pairs[:0]
            meanings = Meanings(np.zeros((len(tokens.ids), 0), np.float32), np.zeros((0, 0), np.float32))
        keys = key_of(pairs)
        order = keys.argsort()
        known, rarities = self._commonness
        places = np.array([known.get(word, 0) for word in tokens.words], np.int32)
        return TokenizedTexts(
            ids=tokens.ids,
            sentence_vectors=meanings.vectors,
            pair_keys=keys[order],
            similarity=meanings.similarity[order],
            ranks=places * (places <= RANKED_WORDS),
            rarity=rarities[places],
            stems=number_stems(tokens.words),
            numeric=np.array([word[:1].isdigit() for word in tokens.words]),
            spellings=spell(tokens.words),
        )

    def vectors_of(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Shape (words, dimensions): the table's row, else a hashed vector. Padding is all zeros."""
        rows = np.array([self.rows.get(word, -1) for word in words])
        vectors = np.asarray(self.table[rows])
        unknown = np.flatnonzero(rows < 0).tolist()
        vectors[unknown] = self.hash_scale * hashed_vectors([words[i] for i in unknown], vectors.shape[1])
        if PADDING in words:
            vectors[words.index(PADDING)] = 0
        return vectors

    def save(self, folder: Path) -> None:
        vocabulary = {
            field.name: getattr(self, field.name) for field in fields(self) if field.name != "table"
        }
        (folder / VOCABULARY_FILE).write_text(json.dumps(vocabulary), encoding="utf-8")
        np.save(folder / VECTORS_FILE, self.table)

    @classmethod
    def load(cls, folder: Path) -> "Featurizer":
        vocabulary = json.loads((folder / VOCABULARY_FILE).read_bytes())
        # Not mapped: overwriting a mapped file kills the process that has it open.
        return cls(table=np.load(folder / VECTORS_FILE), **vocabulary)
