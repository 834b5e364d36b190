"""A pretrained transformer as a Keras model from a pair to its logit.

The published weights stay as they are. What trains is a low-rank adapter (LoRA) beside each dense layer,
which saves a third of the arithmetic, and keeps optimiser steps and checkpoints small.
"""

from collections.abc import Mapping

import keras
import numpy as np
from keras import ops
from numpy.typing import ArrayLike

from anas.families.transformers import forward
from anas.families.transformers.design import ADAPTED, ADAPTER_GAIN, Design
from anas.families.transformers.keras_operations import KerasOperations
from anas.features.pieces import MARKS
from anas.training.backend import Tensor

FIRST_GATE = 3.0
"""By how much attention to the other text is lowered at first, where a model has only known single texts."""
_UNCALIBRATED: dict[str, ArrayLike] = {"centre": 0.0, "spread": 1.0}


class PairTransformer(keras.Model):
    """Its inputs are those of `stacked`, with `words`, the published vector of each piece, for the ids.

    If it trains `own_words` word vectors, `slots` says which one a piece has, from 1, or 0 for none.
    Dense layers multiply in the type `products`; all else is float32.
    """

    def __init__(
        self, design: Design, random: np.random.Generator, *, own_words: int = 0, products: str = "float32"
    ) -> None:
        super().__init__(name="transformer")
        self.design = design
        published = design.weights()
        fixed: dict[str, ArrayLike] = {**published, **_UNCALIBRATED}
        self.fixed = {
            name: self._weight(name, values, False, products if _is_matrix(name, values) else "float32")
            for name, values in fixed.items()
        }
        self.trained = {
            name: self._weight(name, values, True)
            for name, values in _first_values(design, published, own_words, random).items()
        }
        self.built = True

    def reset(self, random: np.random.Generator) -> None:
        """Give it the weights of a new network."""
        own_words = self.trained["words"].shape[0] - 1 if self.design.words else 0
        self.load(_first_values(self.design, self.fixed, own_words, random) | _UNCALIBRATED)

    def load(self, weights: Mapping[str, ArrayLike]) -> None:
        variables = self.fixed | self.trained
        for name, values in weights.items():
            variables[name].assign(values)

    def call(self, inputs: Mapping[str, Tensor]) -> Tensor:
        return self.answer(inputs)[0]

    def answer(self, inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor | None]:
        """Give the logits and, unless rows are joint, unit vectors of the first texts and then the second."""
        tensors = {name: ops.convert_to_tensor(each) for name, each in inputs.items()}
        if "words" in self.trained:
            own = ops.take(self.trained["words"], tensors["slots"], axis=0)
            tensors["words"] += own * ops.cast(tensors["slots"] > 0, "float32")[..., None]
        return forward.answer(self._operations(), self.design, tensors)

    def frozen_output(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """Run the frozen layers alone. As the input `frozen_output`, the result stands in for `words`."""
        return forward.frozen_output(self._operations(), self.design, inputs)

    def _operations(self) -> KerasOperations:
        return KerasOperations(self.fixed | self.trained, ADAPTER_GAIN / self.design.rank)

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
    design: Design, published: Mapping[str, Tensor], own_words: int, random: np.random.Generator
) -> dict[str, ArrayLike]:
    """Of the weights that train. With them, the network is the published one but for its gates."""
    width = design.model.backbone.width
    layout = design.reading.layout
    values: dict[str, ArrayLike] = {"scale": 0.0, "shift": 0.0}
    if layout != "alone":
        values["verdict"] = np.zeros(width if layout == "joint" else 3 * design.model.dimensions)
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
            values[f"{number}/gate"] = np.full((design.model.backbone.heads, 1, 1), FIRST_GATE)
    return values
