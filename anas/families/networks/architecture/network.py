"""The Keras model of word networks and feature networks."""

import math
from typing import Any

import keras
from keras import ops

from anas.dataset.corpus import Sizes
from anas.families.networks.architecture.layers import Affine, Block, Pass
from anas.families.networks.architecture.reader import Reader
from anas.families.networks.base import NetworkSettings
from anas.families.networks.features import FeatureSettings
from anas.families.networks.words import WordSettings
from anas.features.batches import SIDES
from anas.features.overlap import FEATURES
from anas.features.similarity import SIMILARITY_FEATURES
from anas.runs.candidate import Candidate
from anas.training.backend import Tensor
from anas.training.layers import Standardize, with_word_rows

MOMENTUM = 0.99


@keras.saving.register_keras_serializable(package="anas")
class Network(keras.Model):
    """The Keras model in a network's `.keras` file: from a batch to each pair's log-odds, of shape (pairs,).

    To train it further, compile it with a loss on logits, and fit it on `Feeder.prepare(pairs).for_fit()`.

    Args:
        settings: The candidate that it is.
        sizes: The sizes of its data's word vectors, vocabulary and sentence vectors.
        momentum: That of the batch normalisation.

    Example:
        >>> network = keras.saving.load_model("runs/first/model/member-1.keras", {"Network": anas.Network})
        >>> network.compile("adam", keras.losses.BinaryCrossentropy(from_logits=True))
    """

    def __init__(self, settings: NetworkSettings, sizes: Sizes, momentum: float = MOMENTUM) -> None:
        super().__init__(name="network")
        self.settings = settings
        self.sizes = sizes
        self.momentum = momentum
        self.reader = Reader(settings, sizes) if isinstance(settings, WordSettings) else None
        features = FEATURES + SIMILARITY_FEATURES * (sizes.sentence_dimensions > 0)
        self.overlap = Standardize(features, "overlap") if settings.reads_overlap else None
        self.reads_sentence_vectors = settings.sentence_vectors and sizes.sentence_dimensions > 0
        inputs = settings.word_inputs + features * settings.reads_overlap
        inputs += 3 * sizes.sentence_dimensions * self.reads_sentence_vectors
        widths = [inputs] + [settings.units] * settings.blocks
        self.blocks = [
            Block(width, settings.units, settings.normalization, f"block_{i}")
            for i, width in enumerate(widths[:-1])
        ]
        # Features that are much alike would take long to lose a random start.
        self.verdict = Affine(widths[-1], 1, "verdict", "glorot_uniform" if self.reader else "zeros")
        self.seeds = keras.random.SeedGenerator()
        self.built = True

    @property
    def compares(self) -> bool:
        """Whether its batches must be `compared`."""
        return self.settings.reads_in_context or self.settings.reads_overlap or self.reads_sentence_vectors

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Tensor:
        run = Pass()
        if training:
            seed = keras.random.randint((), 0, 2**31 - 1, "int32", seed=self.seeds)
            run = Pass(rate=self.settings.dropout, momentum=self.momentum, seed=seed)
        return self.answer(with_word_rows(batch), run)

    def answer(self, batch: dict[str, Tensor], run: Pass) -> Tensor:
        twice = self.settings.is_symmetric and not self.settings.ignores_order and not run.learning
        orders = [SIDES, SIDES[::-1]] if twice else [SIDES]
        values = _join([self.describe(batch, order, run) for order in orders], axis=0)
        for index, block in enumerate(self.blocks):
            output = block.transform(values, run)
            values = values + output if self.settings.residual and index > 0 else output
        logits = ops.reshape(self.verdict(values), (len(orders), -1))
        return ops.mean(logits, axis=0)

    def describe(self, batch: dict[str, Tensor], order: tuple[str, ...], run: Pass) -> Tensor:
        """All that the blocks get to know of a pair."""
        parts = []
        if self.reader:
            first, second = self.reader.read(batch, order, run)
            symmetric = self.reader.settings.symmetric
            parts += (
                [ops.abs(first - second), first * second, first + second] if symmetric else [first, second]
            )
        if self.overlap:
            parts.append(self.overlap(batch["overlap"]))
        if self.reads_sentence_vectors:
            # Scaled so that each kind of comparison weighs like one feature, or they would drown the rest.
            scale = math.sqrt(self.sizes.sentence_dimensions)
            first, second = (batch[f"{side}_sentence_vectors"] for side in SIDES)
            parts += [ops.abs(first - second), first * second * (scale / 2), (first + second) / 2]
        return _join(parts, axis=1)

    def get_config(self) -> dict[str, Any]:
        return {"blueprint": self.settings.candidate.to_dict(), "sizes": self.sizes._asdict()}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Network":
        candidate = Candidate.from_dict(config["blueprint"])
        family = WordSettings if candidate.family == WordSettings.name else FeatureSettings
        return cls(family.of(candidate.settings), Sizes(**config["sizes"]))


def _join(parts: list[Tensor], axis: int) -> Tensor:
    return parts[0] if len(parts) == 1 else ops.concatenate(parts, axis=axis)
