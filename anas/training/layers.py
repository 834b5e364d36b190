"""What Keras models of several families do with a batch."""

import keras
from keras import ops

from anas.features.batches import SIDES
from anas.training.backend import Tensor


def with_word_rows(batch: dict[str, Tensor]) -> dict[str, Tensor]:
    """A batch for `fit` has a vector for each token. Each of those then counts as a word of its own."""
    if "left_vectors" not in batch or len(batch["left_vectors"].shape) == 2:
        return batch
    batch = dict(batch)
    for side in SIDES:
        vectors = batch[f"{side}_vectors"]
        shape = ops.shape(batch[f"{side}_tokens"])
        batch[f"{side}_vectors"] = ops.reshape(vectors, (-1, vectors.shape[2]))
        batch[f"{side}_ranks"] = ops.reshape(batch[f"{side}_ranks"], (-1,))
        batch[f"{side}_tokens"] = ops.reshape(ops.arange(shape[0] * shape[1], dtype="int32"), shape)
    return batch


class Standardize(keras.Layer):
    def __init__(self, features: int, name: str) -> None:
        super().__init__(name=name)
        self.mean = self.add_weight(name="mean", shape=(features,), initializer="zeros", trainable=False)
        self.scale = self.add_weight(name="scale", shape=(features,), initializer="ones", trainable=False)
        self.built = True

    def adapt(self, sample: Tensor) -> None:
        self.mean.assign(sample.mean(axis=0))
        # The floor keeps a feature that never varies in training from exploding later.
        self.scale.assign(1 / sample.std(axis=0).clip(min=0.03))

    def call(self, values: Tensor) -> Tensor:
        return (values - self.mean) * self.scale
