"""Grown trees as a Keras model, so that every member of an ensemble opens the same way."""

from typing import Any

import keras
from keras import ops

from anas.families.trees.nodes import INPUTS, LEAST_SHARE, Nodes
from anas.training.backend import Tensor


@keras.saving.register_keras_serializable(package="anas")
class TreeEnsemble(keras.Model):
    """From a batch to each pair's logit: shape (pairs,). It has nothing to train."""

    def __init__(self, nodes: int, trees: int, depth: int, sums_to_share: bool) -> None:
        super().__init__(name="trees")
        self.depth = depth
        self.sums_to_share = sums_to_share

        def table(shape: tuple[int, ...], kind: str) -> keras.Variable:
            return self.add_weight(shape=shape, dtype=kind, initializer="zeros", trainable=False)

        self.features = table((nodes,), "int32")
        self.thresholds = table((nodes,), "float32")
        self.children = table((nodes, 2), "int32")
        self.values = table((nodes,), "float32")
        self.roots = table((trees,), "int32")
        self.built = True

    @classmethod
    def of(cls, nodes: Nodes) -> "TreeEnsemble":
        model = cls(len(nodes.values), len(nodes.roots), nodes.depth, nodes.sums_to_share)
        model.set_weights([nodes.features, nodes.thresholds, nodes.children, nodes.values, nodes.roots])
        return model

    def call(self, batch: dict[str, Tensor]) -> Tensor:
        features = ops.concatenate([batch[name] for name in INPUTS], axis=1)
        places = ops.zeros_like(features[:, :1], "int32") + self.roots
        for _ in range(self.depth):
            asked = ops.take_along_axis(features, ops.take(self.features, places), axis=1)
            places = ops.take(
                self.children, 2 * places + ops.cast(asked > ops.take(self.thresholds, places), "int32")
            )
        total = ops.sum(ops.take(self.values, places), axis=1)
        if not self.sums_to_share:
            return total
        share = ops.clip(total, LEAST_SHARE, 1 - LEAST_SHARE)
        return ops.log(share / (1 - share))

    def get_config(self) -> dict[str, Any]:
        sizes = {"nodes": self.values.shape[0], "trees": self.roots.shape[0]}
        return sizes | {"depth": self.depth, "sums_to_share": self.sums_to_share}
