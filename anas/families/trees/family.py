"""Trees on the pair's features: gradient boosting by LightGBM, and a random forest."""

from collections.abc import Sequence
from typing import Self

from anas.dataset.corpus import Corpus, DataProfile
from anas.families.base import Box, Family
from anas.families.networks.base import features_box
from anas.families.networks.features import MOST_PAIRS
from anas.families.settings import POSITIVE, Rule, at_least, one_of, setting
from anas.runs.jobs import Result, Training
from anas.training.recipe import Recipe
from anas.training.trainer import Monitor

_METHODS = {"boosting": "boosted trees", "forest": "random forest"}


class Trees(Family):
    name = "trees"

    method: str = setting("boosting", list(_METHODS), one_of(*_METHODS))
    trees: int = setting(250, {"low": 50, "high": 500, "log": True}, at_least(1))
    leaves: int = setting(15, {"low": 4, "high": 128, "log": True}, at_least(2))
    """The most in one boosted tree. A forest's trees may have sixteen times as many."""
    leaf_pairs: int = setting(20, {"low": 2, "high": 100, "log": True}, at_least(1))
    """The fewest training pairs in a leaf."""
    feature_share: float = setting(
        0.5, {"low": 0.1, "high": 0.8}, Rule("above 0 and up to 1", lambda share: 0 < share <= 1)
    )
    shrinkage: float = setting(0.03, {"low": 0.01, "high": 0.2, "log": True}, POSITIVE)
    """The learning rate of boosting."""

    @classmethod
    def suits(cls, data: DataProfile) -> bool:
        return data.pairs <= MOST_PAIRS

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
        return f"{_METHODS[self.method]}, {self.trees} trees, at least {self.leaf_pairs} pairs a leaf"

    def diagram(self, *, has_encoder: bool) -> list[list[Box]]:
        return [[features_box(False)], [Box(_METHODS[self.method].capitalize(), f"{self.trees} trees")]]
