"""Training steps and predictions on TensorFlow, traced once for all networks of one structure.

Tracing costs more than a first short training. So the traced functions take the weights as flat variables,
with their shapes as values, and every width, dropout and learning rate runs through the same graph.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus, Sizes
from anas.families.networks.architecture import plain
from anas.families.networks.architecture.layers import Pass
from anas.families.networks.architecture.network import Network
from anas.families.networks.base import NetworkSettings
from anas.families.networks.fast import fused
from anas.features.batches import SIDES, Batch
from anas.features.texts import TokenizedTexts
from anas.training.backend import Tensor, multiplies_bfloat16, on_gpu
from anas.training.checkpoint import stored_weights
from anas.training.export import batch_signature
from anas.training.optimizers import ADAM_EPSILON, BETA_1, BETA_2, muon_places, muon_step

MOST_TRACES = 24
"""Enough for the paper's twenty depths. Each takes tens of megabytes."""


class _Flat(NamedTuple):
    """Many weights end to end. `shapes` is (weights, 2); a vector has the shape (1, length) there."""

    values: tf.Variable
    shapes: Tensor

    @classmethod
    def of(cls, weights: Sequence[keras.Variable]) -> "_Flat":
        values = np.concatenate([np.zeros(0, np.float32), *(weight.numpy().ravel() for weight in weights)])
        shapes = np.array([(1, *weight.shape)[-2:] for weight in weights], np.int32).reshape(-1, 2)
        return cls(tf.Variable(values, shape=[None]), tf.constant(shapes))

    def split(self, like: Sequence[keras.Variable]) -> list[Tensor]:
        if not like:
            return []
        parts = tf.split(self.values, tf.reduce_prod(self.shapes, axis=1), num=len(like))
        return [
            part if len(weight.shape) == 1 else tf.reshape(part, self.shapes[index])
            for index, (part, weight) in enumerate(zip(parts, like, strict=True))
        ]


def _join(tensors: Sequence[Tensor]) -> Tensor:
    return tf.concat([tf.reshape(tensor, [-1]) for tensor in tensors], axis=0)


class _Graphs:
    """The traced functions of one structure."""

    def __init__(self, structure: NetworkSettings, sizes: Sizes) -> None:
        self.network = Network(structure, sizes)
        self.steps = plain if on_gpu() else fused
        # bfloat16's three digits are enough to learn by. Answers stay in float32, as the export's are.
        self.rough = tf.bfloat16 if multiplies_bfloat16() and not on_gpu() else tf.float32
        self.product = tf.matmul if on_gpu() else fused.product
        self.rough_product = tf.matmul if on_gpu() else partial(fused.product, dtype=self.rough)
        self.step = tf.function(self._step, autograph=False)
        self.predict = tf.function(self._predict, autograph=False)

    @contextmanager
    def _holding(self, weights: _Flat, moments: _Flat) -> Iterator[list[Tensor]]:
        """Let the network run on another's weights; yields the trainable ones."""
        network = self.network
        trainable = weights.split(network.trainable_weights)
        values = trainable + moments.split(network.non_trainable_weights)
        with keras.StatelessScope() as scope:
            for update in zip(stored_weights(network), values, strict=True):
                scope.add_update(update)
            yield trainable

    def _predict(self, weights: _Flat, moments: _Flat, batch: Batch) -> Tensor:
        with self._holding(weights, moments):
            return self.network.answer(batch, Pass(self.steps, product=self.product))

    def _step(
        self,
        weights: _Flat,
        moments: _Flat,
        adam: list[tf.Variable],
        velocities: _Flat,
        table: Tensor,
        batch: Batch,
        labels: Tensor,
        dials: Tensor,
        seed: Tensor,
    ) -> Tensor:
        learning_rate, rate, momentum, count, decay = tf.unstack(dials)
        named = [side for side in SIDES if f"{side}_words" in batch]
        batch = batch | {f"{side}_vectors": tf.gather(table, batch[f"{side}_words"]) for side in named}
        with self._holding(weights, moments) as trainable:
            logits = self.network.answer(batch, Pass(self.steps, rate, momentum, seed, self.rough_product))
            if moved := [weight.value for weight in self.network.non_trainable_weights]:
                moments.values.assign(_join(moved))
        loss = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels, logits))
        gradients = tf.gradients(loss, trainable, unconnected_gradients="zero")

        values = list(trainable)
        if self.network.settings.weight_decay:
            shrink = 1 - learning_rate * decay
            values = [value * shrink if value.shape.rank == 2 else value for value in values]
        if places := muon_places(self.network, self.network.settings.recipe):
            momenta = velocities.split([self.network.trainable_weights[place] for place in places])
            for index, place in enumerate(places):
                momenta[index], direction = muon_step(momenta[index], gradients[place], self.rough_product)
                values[place] -= learning_rate * direction
                # Adam leaves a weight alone whose gradient is always zero.
                gradients[place] = tf.zeros_like(direction)
            velocities.values.assign(_join(momenta))
        if places or self.network.settings.weight_decay:
            weights.values.assign(_join(values))
        tf.raw_ops.ResourceApplyAdam(
            var=weights.values.handle,
            m=adam[0].handle,
            v=adam[1].handle,
            beta1_power=BETA_1**count,
            beta2_power=BETA_2**count,
            lr=learning_rate,
            beta1=BETA_1,
            beta2=BETA_2,
            epsilon=ADAM_EPSILON,
            grad=_join(gradients),
        )
        return loss


_graphs = lru_cache(MOST_TRACES)(_Graphs)
_tables: WeakKeyDictionary[TokenizedTexts, dict[tf.DType, Tensor]] = WeakKeyDictionary()


def _table(corpus: Corpus, dtype: tf.DType) -> Tensor:
    """One copy of the word vectors serves all candidates and folds."""
    known = _tables.setdefault(corpus.texts, {})
    if dtype not in known:
        known[dtype] = tf.constant(corpus.table.astype(dtype.as_numpy_dtype, copy=False))
    return known[dtype]


class FastLearner:
    """Trains a copy of a network's weights. It takes the steps that `KerasLearner` would."""

    def __init__(self, network: Network, corpus: Corpus, random: np.random.Generator) -> None:
        self.network = network
        self.random = random
        self._steps = 0
        self._recipe = network.settings.recipe
        self._weights = _Flat.of(network.trainable_weights)
        self._moments = _Flat.of(network.non_trainable_weights)
        self._answering = _Flat.of(network.trainable_weights) if self._recipe.averaging else self._weights
        adam = [tf.Variable(tf.zeros_like(self._weights.values), shape=[None]) for _ in range(2)]
        velocities = _Flat.of([network.trainable_weights[at] for at in muon_places(network, self._recipe)])
        velocities.values.assign(tf.zeros_like(velocities.values))
        self._state = self._weights, self._moments, adam, velocities

        self._graphs = _graphs(network.settings.structure, network.sizes._replace(ranked_words=1))
        self._table = _table(corpus, self._graphs.rough) if network.reader else tf.zeros((0, 0))
        self._step: Callable[..., Tensor] | None = None
        self._predict: Callable[..., Tensor] | None = None

    def step(self, batch: Batch, targets: NDArray[np.float32], learning_rate: float) -> float:
        self._steps += 1
        own = self.network.settings
        dials = [learning_rate, own.dropout, self.network.momentum, self._steps, own.weight_decay]
        seed = self.random.integers(2**31, dtype=np.int32)
        if self._step is None:
            table = tf.TensorSpec([None, None], self._table.dtype)
            others = tf.TensorSpec([None]), tf.TensorSpec([5]), tf.TensorSpec([], tf.int32)
            self._step = self._graphs.step.get_concrete_function(
                *self._state, table, batch_signature(batch), *others
            )
        inputs = _tensors([batch, targets, np.array(dials, np.float32), seed])
        return float(self._step(*self._state, self._table, *inputs))

    def average(self, share: float) -> None:
        self._answering.values.assign_add(share * (self._weights.values - self._answering.values))

    def predict(self, batch: Batch) -> NDArray[np.float32]:
        weights = self._answering, self._moments
        if self._predict is None:
            self._predict = self._graphs.predict.get_concrete_function(*weights, batch_signature(batch))
        return np.asarray(self._predict(*weights, _tensors(batch)))

    def checkpoint(self) -> bytes:
        return np.concatenate([self._answering.values.numpy(), self._moments.values.numpy()]).tobytes()


def _tensors(arrays: object) -> Tensor:
    return tf.nest.map_structure(tf.convert_to_tensor, arrays)
