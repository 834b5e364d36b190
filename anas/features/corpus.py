"""Encoded training and validation pairs, stored so that workers share one copy through memory maps."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anas.features.batches import Batch, make_batch


@dataclass(frozen=True, eq=False)
class Corpus:
    """The test pairs are not here: no worker ever sees them."""

    table: NDArray[np.float32]
    """(words, dimensions)"""
    texts: NDArray[np.int32]
    """(distinct texts, max_tokens), rows of `table`"""
    train: NDArray[np.int32]
    """(pairs, 3): two rows of `texts`, then the label"""
    validation: NDArray[np.int32]
    """Like `train`, and in random order, so that its start is a fair sample."""

    @property
    def dimensions(self) -> int:
        return int(self.table.shape[1])

    def batch(self, pairs: NDArray[np.int32]) -> Batch:
        return make_batch(self.table, self.texts[pairs[:, 0]], self.texts[pairs[:, 1]])

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for field in fields(self):
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        return cls(*(np.asarray(np.load(folder / f"{f.name}.npy", mmap_mode="r")) for f in fields(cls)))
