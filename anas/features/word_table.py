"""What a trained network makes of each word, with its first Dense, offsets and ReLU folded in."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class WordTable:
    rows: NDArray[np.float32]
    """(encoders, dimensions + 1 + ranked words, width).

    First the kernel and the bias, for words of rank 0; then the finished row of each rank.
    """

    @classmethod
    def load(cls, path: Path, *, mapped: bool = False) -> "WordTable":
        """A `mapped` table is for brief use, since overwriting its file kills the process."""
        return cls(np.asarray(np.load(path, mmap_mode="r" if mapped else None)))

    def lookup(self, ranks: NDArray[np.int32], others: NDArray[np.float32]) -> NDArray[np.float32]:
        """(encoders, words, width). `others` holds the vectors of the words of rank 0."""
        dimensions = others.shape[1]
        words: NDArray[np.float32] = self.rows.take(dimensions + ranks, axis=1)
        unranked = ranks == 0
        words[:, unranked] = np.maximum(words[:, unranked] + others @ self.rows[:, :dimensions], 0)
        return words
