"""From a blueprint to a Keras model."""

from dataclasses import replace
from types import ModuleType
from typing import Any

import keras
from keras import ops

from anas.blueprint import Blueprint
from anas.features.batches import SIDES
from anas.network import plain
from anas.network.layers import Affine, Block, WordMax
from anas.network.plain import Tensor

ENCODER_UNITS = 300


@keras.saving.register_keras_serializable(package="anas")
class Network(keras.Model):
    """From a batch of `make_batch` to each pair's log-odds of being a duplicate: shape (pairs,)."""

    def __init__(self, blueprint: Blueprint, dimensions: int) -> None:
        super().__init__(name="network")
        self.blueprint = blueprint
        self.dimensions = dimensions
        self.encoders = [WordMax(dimensions, ENCODER_UNITS, f"{side}_encoder") for side in SIDES]
        widths = [2 * ENCODER_UNITS] + [blueprint.units] * blueprint.blocks
        self.blocks = [Block(width, blueprint.units, f"block_{i}") for i, width in enumerate(widths[:-1])]
        self.verdict = Affine(widths[-1], 1, "verdict")
        self.built = True

    @property
    def structure(self) -> tuple[Blueprint, int]:
        """Equal for networks that differ only in the sizes of their weights and in how they are trained."""
        shape = replace(Blueprint(), blocks=self.blueprint.blocks, both_orders=self.blueprint.both_orders)
        return shape, self.dimensions

    def call(self, batch: dict[str, Tensor], steps: ModuleType = plain) -> Tensor:
        orders = [SIDES, SIDES[::-1]] if self.blueprint.both_orders else [SIDES]
        values = ops.concatenate([self.encode(batch, order, steps) for order in orders])
        for block in self.blocks:
            values = block(values)
        return ops.mean(ops.reshape(self.verdict(values), (len(orders), -1)), axis=0)

    def learn(
        self, batch: dict[str, Tensor], rate: Tensor, momentum: Tensor, seeds: Tensor, steps: ModuleType
    ) -> Tensor:
        """The log-odds in training. Dropout's `rate` is a value, and `seeds` has one for each block."""
        values = self.encode(batch, SIDES, steps)
        for index, block in enumerate(self.blocks):
            values = block.learn(values, rate, momentum, seeds[index], steps)
        return self.verdict(values)[:, 0]

    def encode(self, batch: dict[str, Tensor], order: tuple[str, ...], steps: ModuleType) -> Tensor:
        """The two texts' vectors side by side. A batch of `Sentences` brings them along."""
        if "left_sentences" in batch:
            return ops.concatenate([batch[f"{side}_sentences"][:, i] for i, side in enumerate(order)], axis=1)
        texts = [
            encoder(batch[f"{side}_vectors"], batch[f"{side}_tokens"], steps=steps)
            for encoder, side in zip(self.encoders, order, strict=True)
        ]
        return ops.concatenate(texts, axis=1)

    def get_config(self) -> dict[str, Any]:
        return {"blueprint": self.blueprint.to_dict(), "dimensions": self.dimensions}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Network":
        return cls(Blueprint.from_dict(config["blueprint"]), config["dimensions"])
