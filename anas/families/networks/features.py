"""The settings of feature networks, which weigh what two texts have in common and read no single word."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Self

from anas.dataset.corpus import DataProfile
from anas.families.networks.base import NetworkSettings


class FeatureSettings(NetworkSettings):
    name = "features"

    @classmethod
    def suits(cls, data: DataProfile) -> bool:
        return not data.is_large

    @classmethod
    def starters(cls, data: DataProfile) -> Sequence[Self]:
        small = cls(units=64, normalization="none", batch_size=64, schedule="linear", weight_decay=0.01)
        linear = replace(small, blocks=0, learning_rate=0.03, epochs=15)
        one_block = replace(small, blocks=1, learning_rate=0.005, dropout=0.2, epochs=8)
        return [
            linear,
            replace(linear, sentence_vectors=True, learning_rate=0.02, epochs=12),
            one_block,
            replace(one_block, sentence_vectors=True, learning_rate=0.003, dropout=0.3, epochs=6),
        ]

    @property
    def canonical(self) -> Hashable:
        if self.blocks:
            return self
        return replace(self, units=1, residual=False, normalization="none", dropout=0.0, optimizer="adam")

    def describe(self) -> str:
        return f"features of the pair, {super().describe()}"
