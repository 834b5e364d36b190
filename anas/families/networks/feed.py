"""The batches that one network trains and is scored on."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.families.networks.architecture.network import Network
from anas.families.networks.sentences import Sentences
from anas.features.batches import SIDES, Batch, group_by_length, make_batch

SCORING_BATCH = 2048
TOKENS_A_BATCH = 16_384
BATCHES_SORTED_AT_ONCE = 200
"""More would waste less on padding, but make each batch a less fair sample."""

Source = Corpus | Sentences
Rows = NDArray[np.intp]


class Step(NamedTuple):
    batch: Batch
    labels: NDArray[Any]
    learning_rate: float


@dataclass
class Feed:
    source: Source
    network: Network
    random: np.random.Generator
    with_vectors: bool = True
    """False for a learner that keeps the table of vectors itself."""

    def example(self) -> Batch:
        return self._batch(self.source.train[:1])

    def overlap_sample(self) -> NDArray[np.float32]:
        pairs = self._sample(SCORING_BATCH)
        return np.concatenate([self._batch(pairs[rows])["overlap"] for rows in self._batches(pairs, 256)])

    def epoch(self, most: int, batch_size: int) -> list[NDArray[np.int32]]:
        """Up to `most` training pairs, in batches."""
        drawn = self._ordered(self._sample(most))
        chunks = np.array_split(drawn, math.ceil(len(drawn) / batch_size / BATCHES_SORTED_AT_ONCE))
        batches = [chunk[rows] for chunk in chunks for rows in self._batches(chunk, batch_size)]
        return [batches[index] for index in self.random.permutation(len(batches))]

    def for_training(self, pairs: NDArray[np.int32]) -> Batch:
        batch = self._batch(pairs)
        if rate := self.network.blueprint.token_dropout:
            for side in SIDES:
                batch[f"{side}_tokens"] = self._dropped(batch[f"{side}_tokens"], rate)
        return batch

    def score(
        self, predict: Callable[[Batch], NDArray[np.float32]], pairs: NDArray[np.int32]
    ) -> NDArray[np.float32]:
        logits = np.empty(len(pairs), np.float32)
        pairs = self._ordered(pairs) if self.network.blueprint.ignores_order else pairs
        for rows in self._batches(pairs, 256 if self.network.compares else SCORING_BATCH):
            logits[rows] = predict(self._batch(pairs[rows]))
        return logits

    def _sample(self, most: int) -> NDArray[np.int32]:
        pairs = self.source.train
        return pairs[self.random.choice(len(pairs), min(most, len(pairs)), replace=False)]

    def _batch(self, pairs: NDArray[np.int32]) -> Batch:
        if isinstance(self.source, Corpus) and not self.with_vectors:
            return make_batch(self.source.texts, pairs, compared=self.network.compares)
        return self.source.batch(pairs, compared=self.network.compares)

    def _batches(self, pairs: NDArray[np.int32], size: int) -> list[Rows]:
        if isinstance(self.source, Corpus) and self.network.compares:
            return group_by_length(self.source.texts.lengths[pairs[:, :2]], size, TOKENS_A_BATCH)
        # Even batches: a small last one would upset the batch statistics.
        return np.array_split(np.arange(len(pairs)), math.ceil(len(pairs) / size))

    def _ordered(self, pairs: NDArray[np.int32]) -> NDArray[np.int32]:
        """With the longer text first where the order cannot matter, since that saves padding."""
        blueprint = self.network.blueprint
        if blueprint.ignores_order and isinstance(self.source, Corpus):
            swapped = np.less(*self.source.texts.lengths[pairs[:, :2]].T)
        else:
            swapped = self.random.random(len(pairs)) < 0.5 * blueprint.both_orders
        return np.where(swapped[:, None], pairs[:, [1, 0, 2]], pairs)

    def _dropped(self, tokens: NDArray[np.int32], rate: float) -> NDArray[np.int32]:
        """A dropped token loses its vector. It keeps its place and its marks, so the label stays true."""
        kept: NDArray[np.int32] = tokens * (self.random.random(tokens.shape) >= rate)
        # The maximum over words stops at the first padding, so there the gaps move to the end.
        return (
            kept if self.network.blueprint.reads_in_context else np.ascontiguousarray(np.sort(kept)[:, ::-1])
        )
