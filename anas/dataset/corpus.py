"""Encoded training and validation pairs, stored so that workers share one copy through memory maps."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anas.dataset.strings import StoredStrings
from anas.features.batches import Batch, make_batch, with_vectors
from anas.features.texts import TokenizedTexts
from anas.tasks import Task, task_from
from anas.tasks.binary import Binary

LITTLE_DATA = 8000
LARGE_DATA = 50_000
PROFILED_PAIRS = 400
_ARRAYS = ("table", "train", "validation", "test", "levels", "folds", "ties")


class Sizes(NamedTuple):
    """What a network has to know of the data."""

    dimensions: int
    ranked_words: int
    sentence_dimensions: int


@dataclass(frozen=True, kw_only=True)
class DataProfile:
    """What a family is told of the data, to say whether it suits and what a candidate costs."""

    pairs: int
    """For training."""
    tokens: float = 25.0
    """In both texts of an average pair."""
    dimensions: int = 300
    """Of a word vector."""
    sentence_dimensions: int = 0
    """Of the frozen sentence encoder's vectors; 0 without one."""
    english: bool = True
    task: str = Binary.name
    """`binary`, `graded`, or `matching`, in which the non-duplicates are assumed."""
    on_gpu: bool = False
    """Whether the search began on a GPU, which can afford larger models."""
    balance: float = 0.4
    """The mean target of the training pairs: the share of duplicates."""
    overlap: float = 0.5
    """The share of a text's words that the other text of its pair has too."""

    @property
    def is_small(self) -> bool:
        """Whether the validation pairs are too few to choose by."""
        return self.pairs <= LITTLE_DATA

    @property
    def is_large(self) -> bool:
        """Whether word networks have pairs enough to leave the other families behind."""
        return self.pairs > LARGE_DATA


@dataclass(frozen=True, eq=False, kw_only=True)
class Corpus:
    """What workers train and score on."""

    texts: TokenizedTexts
    strings: Sequence[str]
    """`texts` as they were written."""
    max_tokens: int
    table: NDArray[np.float32]
    """(words, dimensions)"""
    train: NDArray[np.int32]
    """(pairs, 3): two of `texts`, then the label as a position in `levels`"""
    validation: NDArray[np.int32]
    """Like `train`, and in random order, so that its start is a fair sample."""
    test: NDArray[np.int32] = field(default_factory=lambda: np.zeros((0, 3), np.int32))
    """Empty, unless the model is to learn these pairs after they have judged it."""
    levels: NDArray[np.float32] = field(default_factory=lambda: np.array([0, 1], np.float32))
    """What a model should answer for each label, from 0 to 1."""
    folds: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    """For cross-validation, the fold of each training pair. Else empty."""
    ties: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    """With `folds`: equal for training pairs that must not be parted."""
    english: bool = True
    task: Task = field(default_factory=Binary)

    @property
    def sizes(self) -> Sizes:
        return Sizes(self.table.shape[1], int(self.texts.ranks.max()), self.texts.sentence_vectors.shape[1])

    @cached_property
    def profile(self) -> DataProfile:
        return DataProfile(
            pairs=len(self.train),
            tokens=2 * float(self.texts.lengths.mean()),
            dimensions=self.sizes.dimensions,
            sentence_dimensions=self.sizes.sentence_dimensions,
            english=self.english,
            task=self.task.name,
            balance=float(self.targets(self.train).mean()),
            overlap=self._overlap(self.train[:: 1 + len(self.train) // PROFILED_PAIRS]),
        )

    def _overlap(self, pairs: NDArray[np.int32]) -> float:
        left, right = (self.texts.tokens(pairs[:, side]) for side in (0, 1))
        shared = (left[:, :, None] == right[:, None, :]).any(axis=2) & (left > 0)
        return float(np.mean(shared.sum(axis=1) / np.maximum(self.texts.lengths[pairs[:, 0]], 1)))

    @property
    def judged(self) -> NDArray[np.int32]:
        """The pairs on which candidates are scored."""
        return np.concatenate([self.train, self.validation]) if len(self.folds) else self.validation

    def targets(self, pairs: NDArray[np.int32]) -> NDArray[np.float32]:
        return self.levels[pairs[:, 2]]

    def measure(self, pairs: NDArray[np.int32], logits: NDArray[Any]) -> tuple[float, dict[str, float]]:
        """A candidate's score on these pairs, and what its history keeps of an epoch."""
        if not np.isfinite(logits).all():
            raise FloatingPointError("the model's answers are not finite")
        score, figures = self.task.validation(pairs[:, 0], self.targets(pairs), logits)
        return score, {f"validation_{name}": value for name, value in figures.items()}

    def for_student(self, pairs: NDArray[np.int32], targets: NDArray[np.float32]) -> "Corpus":
        """With these pairs of its texts for training, each with a target of its own."""
        train = np.column_stack([pairs, len(self.levels) + np.arange(len(pairs))]).astype(np.int32)
        # The frozen encoder has not compared the new pairs.
        texts = replace(self.texts, pair_keys=self.texts.pair_keys[:0], similarity=self.texts.similarity[:0])
        return replace(self, texts=texts, train=train, levels=np.concatenate([self.levels, targets]))

    def without_fold(self, number: int) -> "Corpus":
        """That fold is the validation part. Past the last fold, nothing is held out."""
        held_out = self.folds == number
        validation = self.train[held_out] if held_out.any() else self.validation
        return replace(self, train=self.train[~held_out], validation=validation, folds=self.folds[:0])

    def with_all_pairs(self) -> "Corpus":
        """Every labelled pair is for training, in the order train, validation, test."""
        return replace(
            self, train=np.concatenate([self.train, self.validation, self.test]), folds=self.folds[:0]
        )

    def plain(self, max_tokens: int) -> "Corpus":
        """With shorter texts, and no folds."""
        texts = replace(self.texts, ids=np.ascontiguousarray(self.texts.ids[:, :max_tokens]))
        return replace(self, texts=texts, max_tokens=min(max_tokens, self.max_tokens), folds=self.folds[:0])

    def batch(self, pairs: NDArray[np.int32], *, compared: bool = False) -> Batch:
        return with_vectors(make_batch(self.texts, pairs, compared=compared), self.table, self.texts.ranks)

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        arrays = {each.name: getattr(self.texts, each.name) for each in fields(TokenizedTexts)}
        for name, array in (arrays | {name: getattr(self, name) for name in _ARRAYS}).items():
            np.save(folder / f"{name}.npy", array)
        StoredStrings.save(self.strings, folder)
        plain = {"max_tokens": self.max_tokens, "english": self.english, "task": self.task.to_dict()}
        (folder / "corpus.json").write_text(json.dumps(plain))

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        def mapped(name: str) -> Any:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        plain = json.loads((folder / "corpus.json").read_bytes())
        return cls(
            texts=TokenizedTexts(*(mapped(each.name) for each in fields(TokenizedTexts))),
            strings=StoredStrings(folder),
            task=task_from(plain.pop("task")),
            **plain,
            **{name: mapped(name) for name in _ARRAYS},
        )
