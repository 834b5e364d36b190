"""A pretrained transformer as a Keras model from a pair to its logit.

The published weights stay as they are. What trains is a low-rank adapter (LoRA) beside each dense layer,
which saves a third of the arithmetic, and keeps optimiser steps and checkpoints small.
"""

from collections.abc import Mapping

import keras
import numpy as np
from keras import ops
from numpy.typing import ArrayLike

from anas.data.pretrained.folder import Weights
from anas.families.transformers.design import ADAPTED, ADAPTER_GAIN, Design
from anas.features.pieces import MARKS, PADDING
from anas.training.backend import Tensor

UNSEEN = -1e4
FIRST_GATE = 3.0
"""By how much attention to the other text is lowered at first, where a model has only known single texts."""


class PairTransformer(keras.Model):
    """Its inputs are those of `stacked`, with `words`, the published vector of each piece, for the ids.

    If it trains `own_words` word vectors, `slots` says which one a piece has, from 1, or 0 for none.
    Dense layers multiply in the type `products`; all else is float32.
    """

    def __init__(
        self, design: Design, random: np.random.Generator, *, own_words: int = 0, products: str = "float32"
    ) -> None:
        super().__init__(name="transformer")
        self.design, self.products = design, products
        published = design.weights()
        fixed: dict[str, ArrayLike] = {**published, "centre": 0.0, "spread": 1.0}
        self.fixed = {
            name: self._weight(name, values, False, products if _is_matrix(name, values) else "float32")
            for name, values in fixed.items()
        }
        self.trained = {
            name: self._weight(name, values, True)
            for name, values in _first_values(design, published, own_words, random).items()
        }
        self.built = True

    def call(self, inputs: Mapping[str, Tensor]) -> Tensor:
        return self.answer(inputs)[0]

    def answer(self, inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor | None]:
        """The logits and, unless the rows are joint, unit vectors of the first texts and then the second."""
        design, sides = self.design, inputs["sides"]
        pieces, vectors = self._encoded(inputs), None
        if design.has_classifier:
            summary = ops.tanh(self._dense(pieces[:, 0], "pool"))
            lean = ops.sum(summary * self.fixed["lean"], axis=1)
        elif design.reading.layout == "joint":
            summary, lean = _pooled(pieces, ops.not_equal(sides, PADDING), "mean"), 0.0
        else:
            left, right = (_pooled(pieces, ops.equal(sides, side), design.pooling) for side in (0, 1))
            summary = ops.concatenate([ops.abs(left - right), left * right, (left + right) / 2], axis=1)
            left, right = ops.normalize(left), ops.normalize(right)
            lean, vectors = ops.sum(left * right, axis=1), ops.concatenate([left, right])
        logits = (lean - self.fixed["centre"]) / self.fixed["spread"] * ops.exp(self.trained["scale"])
        logits += self.trained["shift"]
        if "verdict" in self.trained:
            logits += ops.sum(summary * self.trained["verdict"], axis=1)
        return logits, vectors

    def _encoded(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """(rows, length, width). On the way there, pieces are (rows * length, width)."""
        design, sides = self.design, inputs["sides"]
        rows, width = ops.shape(sides)[0], design.model.width
        pieces = inputs["words"] + ops.take(self.fixed["positions"], inputs["positions"], axis=0)
        pieces += ops.take(self.fixed["types"], inputs["types"], axis=0)
        if "words" in self.trained:
            own = ops.take(self.trained["words"], inputs["slots"], axis=0)
            pieces += own * ops.cast(inputs["slots"] > 0, "float32")[..., None]
        pieces = self._norm(ops.reshape(pieces, (-1, width)), "norm")
        marks = ops.reshape(inputs["marks"], (-1, len(MARKS)))
        padding = UNSEEN * ops.cast(ops.equal(sides, PADDING), "float32")[:, None, None]
        across = ops.cast(ops.not_equal(sides[:, :, None], sides[:, None]), "float32")[:, None]
        for number in range(design.layers):
            if f"{number}/marks" in self.trained:
                pieces += ops.matmul(marks, self.trained[f"{number}/marks"])
            gate = self.trained.get(f"{number}/gate", -UNSEEN)
            bias = padding if design.reading.layout == "joint" else padding - across * gate
            pieces = self._layer(pieces, rows, number, bias)
        return ops.reshape(pieces, (rows, -1, width))

    def _layer(self, pieces: Tensor, rows: Tensor, number: int, bias: Tensor) -> Tensor:
        heads, width = self.design.model.heads, self.design.model.width

        def by_head(source: Tensor, name: str, order: tuple[int, ...] = (0, 2, 1, 3)) -> Tensor:
            parts = ops.reshape(self._dense(source, f"{number}/{name}"), (rows, -1, heads, width // heads))
            return ops.transpose(parts, order)

        keys, values = by_head(pieces, "key", (0, 2, 3, 1)), by_head(pieces, "value")
        if self.design.has_classifier and number == self.design.layers - 1:
            pieces = ops.reshape(pieces, (rows, -1, width))[:, 0]
        scores = ops.matmul(by_head(pieces, "query"), keys) * (width // heads) ** -0.5
        mixed = ops.transpose(ops.matmul(ops.softmax(scores + bias), values), (0, 2, 1, 3))
        mixed = self._dense(ops.reshape(mixed, (-1, width)), f"{number}/mix")
        pieces = self._norm(pieces + mixed, f"{number}/mix_norm")
        inner = self._dense(pieces, f"{number}/expand")
        # TensorFlow's own GELU goes through erfc, which takes three times as long as erf.
        inner *= 0.5 + 0.5 * ops.erf(inner * 0.5**0.5)
        return self._norm(pieces + self._dense(inner, f"{number}/reduce"), f"{number}/reduce_norm")

    def _dense(self, inputs: Tensor, name: str) -> Tensor:
        # oneDNN multiplies by a kernel of shape (outputs, inputs) almost half again as fast.
        product = ops.matmul(ops.cast(inputs, self.products), ops.transpose(self.fixed[f"{name}/kernel"]))
        outputs = ops.cast(product, "float32") + self.fixed[f"{name}/bias"]
        if f"{name}/down" not in self.trained:
            return outputs
        narrow = ops.matmul(inputs, self.trained[f"{name}/down"]) * (ADAPTER_GAIN / self.design.rank)
        return outputs + ops.matmul(narrow, self.trained[f"{name}/up"])

    def _norm(self, inputs: Tensor, name: str) -> Tensor:
        centred = inputs - ops.mean(inputs, axis=1, keepdims=True)
        variance = ops.mean(ops.square(centred), axis=1, keepdims=True)
        scaled = centred * ops.rsqrt(variance + self.design.model.epsilon)
        return scaled * self.fixed[f"{name}/kernel"] + self.fixed[f"{name}/bias"]

    def _weight(
        self, name: str, values: ArrayLike, trainable: bool, dtype: str = "float32"
    ) -> keras.Variable:
        return self.add_weight(
            np.shape(values),
            lambda shape, dtype: ops.cast(np.asarray(values, np.float32), dtype),
            dtype=dtype,
            trainable=trainable,
            autocast=False,
            name=name.replace("/", "_"),
        )


def _is_matrix(name: str, values: ArrayLike) -> bool:
    return name.endswith("kernel") and np.ndim(values) == 2


def _first_values(
    design: Design, published: Weights, own_words: int, random: np.random.Generator
) -> dict[str, ArrayLike]:
    """Of the weights that train. With them, the network is the published one but for its gates."""
    width, layout = design.model.width, design.reading.layout
    values: dict[str, ArrayLike] = {"scale": 0.0, "shift": 0.0}
    if layout != "alone":
        values["verdict"] = np.zeros(width if layout == "joint" else 3 * width)
    if design.words:
        values["words"] = np.zeros((1 + own_words, width))
    for number in range(design.frozen, design.layers):
        for name in ADAPTED:
            outputs, inputs = published[f"{number}/{name}/kernel"].shape
            values[f"{number}/{name}/down"] = random.uniform(-1, 1, (inputs, design.rank)) * inputs**-0.5
            values[f"{number}/{name}/up"] = np.zeros((design.rank, outputs))
        if design.reading.marks:
            values[f"{number}/marks"] = np.zeros((len(MARKS), width))
        if layout == "parallel":
            values[f"{number}/gate"] = np.full((design.model.heads, 1, 1), FIRST_GATE)
    return values


def _pooled(pieces: Tensor, chosen: Tensor, pooling: str) -> Tensor:
    chosen = ops.cast(chosen, "float32")[..., None]
    if pooling == "max":
        return ops.max(pieces + UNSEEN * (1 - chosen), axis=1)
    if pooling == "cls":
        chosen *= ops.cast(ops.equal(ops.cumsum(chosen, axis=1), 1), "float32")
    return ops.sum(pieces * chosen, axis=1) / ops.sum(chosen, axis=1)
