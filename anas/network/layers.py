"""The network's parts. None reads a width from its own settings while it runs, so one trace serves all."""

from types import ModuleType

import keras
from keras import ops

from anas.network import plain
from anas.network.plain import Tensor


class Affine(keras.Layer):
    """A Dense layer's weights, made at once."""

    def __init__(self, inputs: int, units: int, name: str) -> None:
        super().__init__(name=name)
        self.kernel = self.add_weight(name="kernel", shape=(inputs, units), initializer="glorot_uniform")
        self.bias = self.add_weight(name="bias", shape=(units,), initializer="zeros")
        self.built = True

    def call(self, values: Tensor) -> Tensor:
        return ops.matmul(values, self.kernel) + self.bias


class WordMax(Affine):
    """TimeDistributed(Dense) with ReLU, then the maximum over a text's tokens."""

    def call(self, vectors: Tensor, tokens: Tensor, *, steps: ModuleType) -> Tensor:  # type: ignore[override]
        # Bias and ReLU keep the order of values, so they can wait until the maximum is taken.
        return ops.relu(steps.gather_max(ops.matmul(vectors, self.kernel), tokens) + self.bias)


class Block(Affine):
    """Dense with ReLU, Dropout, BatchNormalization."""

    def __init__(self, inputs: int, units: int, name: str) -> None:
        super().__init__(inputs, units, name)
        self.gamma = self.add_weight(name="gamma", shape=(units,), initializer="ones")
        self.beta = self.add_weight(name="beta", shape=(units,), initializer="zeros")
        self.mean = self.add_weight(name="mean", shape=(units,), initializer="zeros", trainable=False)
        self.variance = self.add_weight(name="variance", shape=(units,), initializer="ones", trainable=False)

    def call(self, values: Tensor) -> Tensor:
        return plain.normalize(
            ops.relu(super().call(values)), self.mean, self.variance, self.gamma, self.beta
        )

    def learn(
        self, values: Tensor, rate: Tensor, momentum: Tensor, seed: Tensor, steps: ModuleType
    ) -> Tensor:
        """The block in training: it drops units, and follows the batch's moments."""
        product = ops.matmul(values, self.kernel)
        output, *moments = steps.finish_block(product, self.bias, self.gamma, self.beta, rate, seed)
        for moving, moment in zip((self.mean, self.variance), moments, strict=True):
            moving.assign(momentum * moving + (1 - momentum) * ops.stop_gradient(moment))
        return output
