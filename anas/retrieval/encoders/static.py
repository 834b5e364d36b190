"""Static vectors: one for each word piece, distilled from a sentence encoder as Model2Vec does.

A text's vector is the sum of its pieces' vectors, so no network runs.
"""

import hashlib
import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from anas.features.encoder import TOKENIZER_FILE, SentenceEncoder, open_tokenizer
from anas.retrieval.encoders.base import PieceEncoder
from anas.retrieval.progress import parts, slices

TABLE_FILE = "static-vectors.npy"
DIMENSIONS = 128
PIECES_AT_ONCE = 4096
SMOOTHING = 1e-3
"""Of the smooth inverse frequency: a piece that makes up this share of all text counts half."""
LONGEST_MEAN_WORD = 12
"""Longer ones are seldom words that come again, as in a script with no spaces."""
WORDS_KEPT = 100_000
_WORD = re.compile(" *[^ ]+| +")
"""With the spaces before it. A cut there changes no piece."""


class StaticEncoder(PieceEncoder):
    trust = 0.6
    is_static = True
    texts_at_once = 1024

    def __init__(self, table: NDArray[np.float16], tokenizer_json: bytes) -> None:
        super().__init__(tokenizer_json)
        self._table = table.astype(np.float32)
        self._tokenizer_json = tokenizer_json
        self._known: dict[str, list[int]] = {}
        self.dimensions = table.shape[1]
        self.digest = hashlib.sha256(table.tobytes() + tokenizer_json).hexdigest()[:16]

    @classmethod
    def distil(cls, encoder: SentenceEncoder) -> Self:
        vocabulary = open_tokenizer(encoder.tokenizer_json, Path("the encoder")).get_vocab()
        size = max(vocabulary.values()) + 1
        vectors = np.zeros((size, encoder.dimensions), np.float32)
        for part in parts(size, 4096, "Distilling static vectors, once for this encoder"):
            vectors[part] = encoder.encode_pieces([[piece] for piece in range(size)[part]])
        vectors -= vectors.mean(axis=0)
        directions = np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
        # Vocabularies list their words about by frequency, which Zipf's law then gives. Single characters,
        # which may be listed before them, and markers have no rank.
        is_word = np.zeros(size, bool)
        is_word[[n for piece, n in vocabulary.items() if len(piece) > 1 and piece[0] not in "[<"]] = True
        frequencies = 1 / (2 + np.cumsum(is_word)) / np.log(size)
        is_common = np.zeros(size, bool)
        is_common[[n for piece, n in vocabulary.items() if piece.isascii() or len(piece) > 1]] = True
        weights = np.where(is_common, SMOOTHING / (SMOOTHING + frequencies), 0.5)
        return cls((vectors @ directions * weights[:, None]).astype(np.float16), encoder.tokenizer_json)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(np.load(folder / TABLE_FILE), (folder / TOKENIZER_FILE).read_bytes())

    def save(self, folder: Path) -> None:
        np.save(folder / TABLE_FILE, self._table.astype(np.float16))
        (folder / TOKENIZER_FILE).write_bytes(self._tokenizer_json)

    def _pieces(self, texts: Sequence[str]) -> list[list[int]]:
        """Word by word, since tokenizing takes longer than all else here, and most words come again."""
        if sum(map(len, texts)) > LONGEST_MEAN_WORD * sum(text.count(" ") + 1 for text in texts):
            return super()._pieces(texts)
        if len(self._known) > WORDS_KEPT:
            self._known = {}
        known = self._known
        split = list(map(_WORD.findall, texts))
        new = list(set(chain.from_iterable(split)).difference(known))
        known.update(zip(new, super()._pieces(new), strict=True))
        return [list(chain.from_iterable(map(known.__getitem__, words))) for words in split]

    def _vectors(self, texts: list[list[int]]) -> NDArray[np.float32]:
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        for vector, pieces in zip(vectors, texts, strict=True):
            for part in slices(len(pieces), PIECES_AT_ONCE):
                vector += self._table.take(pieces[part], axis=0).sum(axis=0)
        return vectors
