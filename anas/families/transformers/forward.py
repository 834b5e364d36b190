"""From a batch of pairs to their logits, for the Keras model and for the exported graph alike."""

from collections.abc import Mapping

import numpy as np

from anas.data.pretrained.folder import pooled
from anas.data.pretrained.operations import UNSEEN, Operations, Tensor
from anas.families.transformers.design import Design
from anas.features.pieces import PADDING


def answer(ops: Operations, design: Design, inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor | None]:
    """Give the logits and, unless the rows are joint, unit vectors of the first texts and then the second.

    `inputs` are those of `stacked`, with either `words`, the vector of each piece, or `frozen_output`.
    """
    pieces = inputs["frozen_output"] if "frozen_output" in inputs else frozen_output(ops, design, inputs)
    pieces = _layers(ops, design, inputs, pieces, range(design.frozen, design.layers))
    return _head(ops, design, pieces, inputs["sides"])


def frozen_output(ops: Operations, design: Design, inputs: Mapping[str, Tensor]) -> Tensor:
    """Run the embedding and the layers that do not train: (rows, length, width)."""
    pieces = design.model.backbone.embed(ops, inputs["words"], inputs["positions"], inputs["types"])
    return _layers(ops, design, inputs, pieces, range(design.frozen))


def _layers(
    ops: Operations, design: Design, inputs: Mapping[str, Tensor], pieces: Tensor, numbers: range
) -> Tensor:
    padding = ops.expand_dims(ops.equal(inputs["sides"], np.int32(PADDING)) * UNSEEN, (1, 2))
    second = ops.equal(inputs["sides"], np.int32(1))
    across = ops.apply("abs", ops.expand_dims(second, (1, 2)) - ops.expand_dims(second, (1, 3)))
    for number in numbers:
        if ops.has(f"{number}/marks"):
            pieces = pieces + inputs["marks"] @ ops.weight(f"{number}/marks")
        bias = padding
        if design.reading.layout != "joint":
            gate = ops.weight(f"{number}/gate") if ops.has(f"{number}/gate") else -UNSEEN
            bias = padding - across * gate
        first_only = design.has_classifier and number == design.layers - 1
        pieces = design.model.backbone.layer(ops, pieces, number, bias, first_only=first_only)
    return pieces


def _head(ops: Operations, design: Design, pieces: Tensor, sides: Tensor) -> tuple[Tensor, Tensor | None]:
    """The logits: the published model's own score as a `prior`, rescaled, plus a trained linear layer."""
    model = design.model
    vectors = None
    if design.has_classifier:
        first = ops.reshape(pieces, (0, model.backbone.width))
        summary = ops.apply(model.backbone.head_activation, ops.dense(first, "pool"))
        prior = ops.sum(summary * ops.weight("prior"), axis=1)
    elif design.reading.layout == "joint":
        summary = pooled(ops, pieces, 1.0 - ops.equal(sides, np.int32(PADDING)), "mean")
        prior = 0.0
    else:
        left = model.text_vectors(ops, pieces, ops.equal(sides, np.int32(0)))
        right = model.text_vectors(ops, pieces, ops.equal(sides, np.int32(1)))
        summary = ops.concatenate(
            [ops.apply("abs", left - right), left * right, (left + right) * 0.5], axis=1
        )
        left = ops.apply("normalize", left)
        right = ops.apply("normalize", right)
        prior = ops.sum(left * right, axis=1)
        vectors = ops.concatenate([left, right], axis=0)
    standardised = (prior - ops.weight("centre")) / ops.weight("spread")
    logits = standardised * ops.apply("exp", ops.weight("scale")) + ops.weight("shift")
    if ops.has("verdict"):
        logits = logits + ops.sum(summary * ops.weight("verdict"), axis=1)
    return logits, vectors
