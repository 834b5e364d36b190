"""Sentence vectors from one trained encoder, on which many candidates try their block stacks."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.families.networks.architecture.layers import Pass
from anas.families.networks.architecture.network import Network
from anas.features.batches import SIDES, Batch
from anas.training.checkpoint import unpack

TEXTS_AT_ONCE = 1024
LEAST_SPREAD = 0.05


@dataclass(frozen=True)
class Sentences:
    """For a sample of a corpus's pairs."""

    source: Network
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
        mean, spread = vectors.mean(axis=0), vectors.std(axis=0) + LEAST_SPREAD
        sampled = replace(corpus, train=pairs[: len(sample)], validation=pairs[len(sample) :])
        return cls(source, (vectors - mean) / spread, mean.ravel(), spread.ravel(), sampled)

    def batch(self, pairs: NDArray[np.int32]) -> Batch:
        return {f"{side}_sentences": self.vectors[pairs[:, column]] for column, side in enumerate(SIDES)}

    def complete(self, network: Network, checkpoint: bytes) -> bytes:
        """Put the encoder and the standardisation into a checkpoint, so that it reads text like any other."""
        whole = bytearray(checkpoint)
        values = unpack(network, whole)
        assert network.reader and self.source.reader
        for own, shared in zip(network.reader.encoders, self.source.reader.encoders, strict=True):
            values[id(own.kernel)][:], values[id(own.bias)][:] = shared.get_weights()
        first = [*network.blocks, network.verdict][0]
        values[id(first.kernel)] /= self.spread[:, None]
        values[id(first.bias)] -= self.mean @ values[id(first.kernel)]
        return bytes(whole)
