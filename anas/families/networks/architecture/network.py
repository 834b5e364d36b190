"""From a blueprint to a Keras model."""

import math
from dataclasses import replace
from typing import Any

import keras
from keras import ops

from anas.dataset.corpus import Sizes
from anas.families.networks.architecture.layers import Affine, Block, Pass, Standardize
from anas.families.networks.architecture.plain import Tensor
from anas.families.networks.architecture.reader import Reader
from anas.features.batches import SIDES
from anas.features.overlap import FEATURES
from anas.features.similarity import SIMILARITY_FEATURES
from anas.runs.blueprint import Blueprint

_SHAPING = (
    *("blocks", "both_orders", "shared_encoder", "convolution", "alignments", "pooling", "symmetric"),
    *("overlap", "sentence_vectors", "residual", "normalization", "optimizer"),
)


@keras.saving.register_keras_serializable(package="anas")
class Network(keras.Model):
    """From a batch of `Corpus.batch` to each pair's log-odds of being a duplicate: shape (pairs,)."""

    def __init__(self, blueprint: Blueprint, sizes: Sizes) -> None:
        super().__init__(name="network")
        self.blueprint = blueprint
        self.sizes = sizes
        self.reader = Reader(blueprint, sizes) if blueprint.width else None
        features = FEATURES + SIMILARITY_FEATURES * (sizes.sentence_dimensions > 0)
        self.overlap = Standardize(features, "overlap") if blueprint.reads_overlap else None
        self.reads_sentence_vectors = blueprint.sentence_vectors and sizes.sentence_dimensions > 0
        inputs = (3 if blueprint.symmetric else 2) * blueprint.width + features * blueprint.reads_overlap
        inputs += 3 * sizes.sentence_dimensions * self.reads_sentence_vectors
        widths = [inputs] + [blueprint.units] * blueprint.blocks
        self.blocks = [
            Block(width, blueprint.units, blueprint.normalization, f"block_{i}")
            for i, width in enumerate(widths[:-1])
        ]
        # Features that are much alike would take long to lose a random start.
        self.verdict = Affine(widths[-1], 1, "verdict", "glorot_uniform" if self.reader else "zeros")
        self.built = True

    @property
    def structure(self) -> tuple[Blueprint, Sizes]:
        """Equal for networks that differ only in the sizes of their weights and in how they are trained."""
        own = self.blueprint
        shape = replace(
            Blueprint(**{name: getattr(own, name) for name in _SHAPING}),
            width=min(own.width, 1),
            offsets=min(own.offsets, 1),
            weight_decay=float(own.weight_decay > 0),
        )
        return shape, self.sizes

    @property
    def stored_weights(self) -> list[keras.Variable]:
        """In the order of a checkpoint."""
        return [*self.trainable_weights, *self.non_trainable_weights]

    @property
    def compares(self) -> bool:
        """Whether its batches must be `compared`."""
        return self.blueprint.reads_in_context or self.blueprint.reads_overlap or self.reads_sentence_vectors

    def call(self, batch: dict[str, Tensor]) -> Tensor:
        return self.answer(batch, Pass())

    def answer(self, batch: dict[str, Tensor], run: Pass) -> Tensor:
        twice = self.blueprint.both_orders and not self.blueprint.ignores_order and not run.learning
        orders = [SIDES, SIDES[::-1]] if twice else [SIDES]
        values = _join([self.describe(batch, order, run) for order in orders], axis=0)
        for index, block in enumerate(self.blocks):
            output = block.transform(values, run)
            values = values + output if self.blueprint.residual and index > 0 else output
        logits = ops.reshape(self.verdict(values), (len(orders), -1))
        return ops.mean(logits, axis=0)

    def describe(self, batch: dict[str, Tensor], order: tuple[str, ...], run: Pass) -> Tensor:
        """All that the blocks get to know of a pair. A batch of `Sentences` brings it along."""
        if "left_sentences" in batch:
            return _join([batch[f"{side}_sentences"][:, i] for i, side in enumerate(order)], axis=1)
        parts = []
        if self.reader:
            first, second = self.reader.read(batch, order, run)
            symmetric = self.blueprint.symmetric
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
        return {"blueprint": self.blueprint.to_dict(), "sizes": self.sizes._asdict()}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Network":
        return cls(Blueprint.from_dict(config["blueprint"]), Sizes(**config["sizes"]))


def _join(parts: list[Tensor], axis: int) -> Tensor:
    return parts[0] if len(parts) == 1 else ops.concatenate(parts, axis=axis)
