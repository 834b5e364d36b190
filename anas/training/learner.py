"""Training steps for any Keras model, by Keras itself, on any backend and device."""

from collections.abc import Iterator
from contextlib import contextmanager

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from anas.features.batches import Batch
from anas.training.backend import ON_JAX, Tensor, on_gpu
from anas.training.checkpoint import pack
from anas.training.fixed_shapes import padded
from anas.training.optimizers import optimizer_for
from anas.training.recipe import Recipe


def soft_cross_entropy(targets: Tensor, logits: Tensor) -> Tensor:
    """For each pair. A target may lie anywhere from 0 to 1."""
    return ops.softplus(logits) - targets * logits


class KerasLearner:
    """The model gives a logit for each pair: shape (pairs,).

    On JAX and on a GPU, XLA compiles anew for each shape, so batches of words are padded to a few.
    `most_tokens` is their greatest length.
    """

    def __init__(self, model: keras.Model, recipe: Recipe, most_tokens: int) -> None:
        self.model = model
        self._most_tokens = most_tokens
        self._fixes_shapes = ON_JAX or on_gpu()
        self._averaged = _values(model) if recipe.averaging else None
        model.compile(optimizer_for(model, recipe), soft_cross_entropy, jit_compile=self._fixes_shapes)

    def step(self, batch: Batch, targets: NDArray[np.float32], learning_rate: float) -> float:
        batch = self._shaped(batch)
        real = len(targets)
        rows = len(batch["left_tokens"])
        weights = (np.arange(rows) < real) * np.float32(rows / real)
        self.model.optimizer.learning_rate = learning_rate
        self.model.reset_metrics()
        return float(self.model.train_on_batch(batch, np.resize(targets, rows), sample_weight=weights))

    def average(self, share: float) -> None:
        for old, new in zip(self._averaged or (), _values(self.model), strict=True):
            old += np.float32(share) * (new - old)

    def predict(self, batch: Batch) -> NDArray[np.float32]:
        with self._answering():
            return np.asarray(self.model.predict_on_batch(self._shaped(batch)))[: len(batch["left_tokens"])]

    def checkpoint(self) -> bytes:
        with self._answering():
            return pack(self.model)

    def _shaped(self, batch: Batch) -> Batch:
        return padded(batch, self._most_tokens) if self._fixes_shapes else batch

    @contextmanager
    def _answering(self) -> Iterator[None]:
        """With the averaged weights in the model, if there are any."""
        trained = _values(self.model) if self._averaged else []
        _assign(self.model, self._averaged or [])
        yield
        _assign(self.model, trained)


def _values(model: keras.Model) -> list[NDArray[np.float32]]:
    return [np.array(weight.numpy()) for weight in model.trainable_weights]


def _assign(model: keras.Model, values: list[NDArray[np.float32]]) -> None:
    for weight, value in zip(model.trainable_weights, values, strict=False):
        weight.assign(value)
