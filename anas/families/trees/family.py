"""Trees on the pair's features: gradient boosting by LightGBM, and a random forest."""

from collections.abc import Sequence
from typing import Self

from anas.dataset.corpus import Corpus, DataProfile
from anas.families.base import Box
from anas.families.networks.base import features_box
from anas.families.trees.settings import METHODS, TreeSettings
from anas.runs.jobs import Result, Training
from anas.training.recipe import Recipe
from anas.training.trainer import Monitor


class Trees(TreeSettings):
    name = "trees"

    @classmethod
    def suits(cls, data: DataProfile) -> bool:
        return not data.is_large

    @classmethod
    def starters(cls, data: DataProfile) -> Sequence[Self]:
        return [cls(), cls(method="forest", trees=100, leaves=32, leaf_pairs=3, feature_share=0.2)]

    @property
    def recipe(self) -> Recipe:
        return Recipe(epochs=1)

    @property
    def reads_encoder(self) -> bool:
        """Without it, a search always has a fast model to offer."""
        return False

    def cost(self, data: DataProfile) -> float:
        return self.trees * self.feature_share * (1e-5 if self.method == "forest" else 1e-6)

    def train(self, job: Training, corpus: Corpus, monitor: Monitor, start: bytes | None = None) -> Result:
        from anas.families.trees.growing import train

        return train(self, job, corpus, monitor)

    def export(self, checkpoint: bytes, corpus: Corpus) -> dict[str, bytes]:
        from anas.families.trees.export import export

        return export(checkpoint, corpus)

    def describe(self) -> str:
        return f"{METHODS[self.method]}, {self.trees} trees, at least {self.leaf_pairs} pairs a leaf"

    def diagram(self, *, has_encoder: bool) -> list[list[Box]]:
        return [[features_box(False)], [Box(METHODS[self.method].capitalize(), f"{self.trees} trees")]]
