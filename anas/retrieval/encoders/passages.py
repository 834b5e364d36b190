"""A sentence encoder that reads a long text as several passages."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anas.features.encoder import CHARACTERS_A_PIECE, SentenceEncoder
from anas.retrieval.encoders.base import PieceEncoder
from anas.tools.clock import Stopwatch

PASSAGE_PIECES = 126
MOST_PASSAGES = 3
SECONDS_A_PIECE = 2e-4
SAMPLE_SECONDS = 2
OPENING_WEIGHT = 4
"""A ticket opens with its title and ends with its logs."""


class PassageEncoder(PieceEncoder):
    trust = 0.75
    texts_at_once = 1024
    most_characters = MOST_PASSAGES * PASSAGE_PIECES * CHARACTERS_A_PIECE

    def __init__(self, encoder: SentenceEncoder) -> None:
        super().__init__(encoder.tokenizer_json)
        self._encoder = encoder
        self.dimensions = encoder.dimensions
        self.digest = encoder.digest

    def save(self, folder: Path) -> None:
        self._encoder.save(folder)

    def measure_seconds(self, texts: Sequence[str]) -> float:
        """Tell how long these texts would take on this machine, by encoding a sample of them."""
        order = np.random.default_rng(0).permutation(len(texts))[: self.texts_at_once]
        sample = [texts[number] for number in order.tolist()]
        sizes = np.cumsum([encoding_seconds([text]) for text in sample])
        sample = sample[: np.searchsorted(sizes, SAMPLE_SECONDS) + 1]
        clock = Stopwatch()
        self._codes(sample)
        return clock() * encoding_seconds(texts) / encoding_seconds(sample)

    def _vectors(self, texts: list[list[int]]) -> NDArray[np.float32]:
        passages = list(map(_passages, texts))
        vectors = self._encoder.encode_pieces([passage for each in passages for passage in each])
        firsts = np.cumsum([0, *map(len, passages[:-1])])
        vectors[firsts] *= OPENING_WEIGHT
        return np.add.reduceat(vectors, firsts)


def encoding_seconds(texts: Iterable[str]) -> float:
    """How long all-MiniLM-L6-v2 takes on two slow cores. Being no measurement, it is the same everywhere."""
    most = PASSAGE_PIECES * MOST_PASSAGES
    return SECONDS_A_PIECE * sum(min(2 + len(text) / CHARACTERS_A_PIECE, most) for text in texts)


def _passages(pieces: list[int]) -> list[list[int]]:
    """All of the text, or passages that are spread evenly from its start to its end."""
    count = min(MOST_PASSAGES, -(-len(pieces) // PASSAGE_PIECES))
    length = min(PASSAGE_PIECES, -(-len(pieces) // count))
    starts = (number * (len(pieces) - length) // max(1, count - 1) for number in range(count))
    return [pieces[start : start + length] for start in starts]
