"""Encoded training and validation pairs, stored so that workers share one copy through memory maps."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anas.features.batches import Batch, make_batch, with_vectors
from anas.features.texts import TokenizedTexts


class Sizes(NamedTuple):
    """What a network has to know of the data."""

    dimensions: int
    ranked_words: int
    sentence_dimensions: int


@dataclass(frozen=True, eq=False)
class Corpus:
    """The test pairs are not here: no worker ever sees them."""

    texts: TokenizedTexts
    table: NDArray[np.float32]
    """(words, dimensions)"""
    train: NDArray[np.int32]
    """(pairs, 3): two of `texts`, then the label"""
    validation: NDArray[np.int32]
    """Like `train`, and in random order, so that its start is a fair sample."""
    folds: NDArray[np.int32]
    """For cross-validation, the fold of each training pair. Else empty."""

    @property
    def sizes(self) -> Sizes:
        return Sizes(self.table.shape[1], int(self.texts.ranks.max()), self.texts.sentence_vectors.shape[1])

    @property
    def judged(self) -> NDArray[np.int32]:
        """The pairs on which candidates are scored."""
        return np.concatenate([self.train, self.validation]) if len(self.folds) else self.validation

    def without_fold(self, number: int) -> "Corpus":
        """That fold is the validation part. Past the last fold, nothing is held out."""
        held_out = self.folds == number
        validation = self.train[held_out] if held_out.any() else self.validation
        return replace(self, train=self.train[~held_out], validation=validation, folds=self.folds[:0])

    def plain(self, max_tokens: int) -> "Corpus":
        """With shorter texts, and no folds."""
        texts = replace(self.texts, ids=np.ascontiguousarray(self.texts.ids[:, :max_tokens]))
        return replace(self, texts=texts, folds=self.folds[:0])

    def batch(self, pairs: NDArray[np.int32], *, compared: bool = False) -> Batch:
        return with_vectors(make_batch(self.texts, pairs, compared=compared), self.table, self.texts.ranks)

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for holder, own in ((self.texts, fields(TokenizedTexts)), (self, fields(self)[1:])):
            for field in own:
                np.save(folder / f"{field.name}.npy", getattr(holder, field.name))

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        def mapped(name: str) -> NDArray[Any]:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        texts = TokenizedTexts(*(mapped(field.name) for field in fields(TokenizedTexts)))
        return cls(texts, *(mapped(field.name) for field in fields(cls)[1:]))
