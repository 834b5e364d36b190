"""Sentence vectors from one trained encoder, on which many candidates try their block stacks."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.families.networks.architecture.layers import Pass
from anas.families.networks.architecture.network import Network
from anas.families.networks.words import WordSettings
from anas.features.batches import SIDES, Batch
from anas.training.checkpoint import pack
from anas.training.feed import WordFeed
from anas.training.trainer import Rows

TEXTS_AT_ONCE = 1024
LEAST_SPREAD = 0.05


@dataclass(frozen=True)
class Sentences:
    """For a sample of a corpus's pairs."""

    reader: bytes
    """The weights of the encoder, with which a network's checkpoint begins."""
    vectors: NDArray[np.float32]
    """(texts, sides, units): what the encoder of each side makes of each text, standardised.

    Without that, a deep stack learns nothing in so few steps.
    """
    mean: NDArray[np.float32]
    spread: NDArray[np.float32]
    corpus: Corpus
    """Its pairs point into `vectors`."""

    @classmethod
    def encode(cls, source: Network, corpus: Corpus, train: int, validation: int | None) -> "Sentences":
        sample = np.random.default_rng(0).permutation(corpus.train)[:train]
        pairs = np.concatenate([sample, corpus.validation[:validation]])
        texts, pairs[:, :2] = np.unique(pairs[:, :2], return_inverse=True)
        encoded = []
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            some = texts[start : start + TEXTS_AT_ONCE]
            batch = corpus.batch(np.column_stack([some, some]))
            encoded.append(np.reshape(source.describe(batch, SIDES, Pass()), (len(some), len(SIDES), -1)))
        vectors = np.concatenate(encoded)
        mean = vectors.mean(axis=0)
        spread = vectors.std(axis=0) + LEAST_SPREAD
        sampled = replace(corpus, train=pairs[: len(sample)], validation=pairs[len(sample) :])
        return cls(pack(source.reader), (vectors - mean) / spread, mean.ravel(), spread.ravel(), sampled)

    def complete(self, settings: WordSettings, stack: bytes) -> bytes:
        """A stack's checkpoint with the encoder and the standardisation, so that it reads text."""
        values = np.frombuffer(stack, np.float32).copy()
        units = settings.units if settings.blocks else 1
        first = values[: (settings.word_inputs + 1) * units].reshape(-1, units)
        kernel = first[:-1]
        bias = first[-1]
        kernel /= self.spread[:, None]
        bias -= self.mean @ kernel
        return self.reader + values.tobytes()


@dataclass(kw_only=True)
class SentenceFeed(WordFeed):
    sentences: Sentences

    def batch(self, pairs: Rows) -> Batch:
        return {f"{side}_sentences": self.sentences.vectors[pairs[:, at]] for at, side in enumerate(SIDES)}
