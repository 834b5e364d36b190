"""Batches of words and pair features, to train a model and to score it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.features.batches import Batch, group_by_length
from anas.training.trainer import Logits, Rows

SCORING_BATCH = 2048
TOKENS_A_BATCH = 16_384
BATCHES_SORTED_AT_ONCE = 200
"""More would waste less on padding, but make each batch a less fair sample."""


@dataclass(kw_only=True)
class WordFeed:
    corpus: Corpus
    random: np.random.Generator
    compared: bool
    """Whether the model reads what the two texts have in common. Such batches are grouped by length."""
    ignores_order: bool = False
    """Whether the model's parts make it give one answer for both orders of a pair."""
    swaps: bool = True
    """Whether a model that does not ignore the order trains on either."""

    def batch(self, pairs: Rows) -> Batch:
        return self.corpus.batch(pairs, compared=self.compared)

    def overlap_sample(self) -> NDArray[np.float32]:
        pairs = self._sample(SCORING_BATCH)
        return np.concatenate([self.batch(pairs[rows])["overlap"] for rows in self._batches(pairs, 256)])

    def batch_size(self, wanted: int) -> int:
        if not self.compared:
            return wanted
        tokens = self.corpus.texts.lengths[self.corpus.train[:SCORING_BATCH, :2]].sum(axis=1) + 2
        return max(1, round(1 / np.maximum(1 / wanted, tokens / TOKENS_A_BATCH).mean()))

    def epoch(self, most: int, batch_size: int) -> list[Rows]:
        drawn = self._ordered(self._sample(most))
        chunks = np.array_split(drawn, math.ceil(len(drawn) / batch_size / BATCHES_SORTED_AT_ONCE))
        batches = [chunk[rows] for chunk in chunks for rows in self._batches(chunk, batch_size)]
        return [batches[index] for index in self.random.permutation(len(batches))]

    def for_training(self, pairs: Rows) -> Batch:
        return self.batch(pairs)

    def score(self, predict: Callable[[Batch], Logits], pairs: Rows) -> Logits:
        logits = np.empty(len(pairs), np.float32)
        pairs = self._ordered(pairs) if self.ignores_order else pairs
        for rows in self._batches(pairs, 256 if self.compared else SCORING_BATCH):
            logits[rows] = predict(self.batch(pairs[rows]))
        return logits

    def _sample(self, most: int) -> Rows:
        pairs = self.corpus.train
        return pairs[self.random.choice(len(pairs), min(most, len(pairs)), replace=False)]

    def _batches(self, pairs: Rows, size: int) -> list[NDArray[np.intp]]:
        if self.compared:
            return group_by_length(self.corpus.texts.lengths[pairs[:, :2]], size, TOKENS_A_BATCH)
        # Even batches: a small last one would upset the batch statistics.
        return np.array_split(np.arange(len(pairs)), math.ceil(len(pairs) / size))

    def _ordered(self, pairs: Rows) -> Rows:
        """With the longer text first where the order cannot matter, since that saves padding."""
        if self.ignores_order:
            swapped = np.less(*self.corpus.texts.lengths[pairs[:, :2]].T)
        else:
            swapped = self.random.random(len(pairs)) < 0.5 * self.swaps
        return np.where(swapped[:, None], pairs[:, [1, 0, 2]], pairs)
