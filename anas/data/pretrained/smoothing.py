"""Evening out the inputs of int8 products, a method known as SmoothQuant.

A few channels of a norm's output are many times larger than the rest, in every text. They would set the
step to which all are rounded, so part of their size is moved into the kernels that read them.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from anas.data.pretrained.folder import Pretrained
from anas.data.pretrained.graph import Graph, Node
from anas.data.pretrained.operations import Weights
from anas.data.pretrained.weights_file import Table

SAMPLE = "Order 1032 arrived late, and the box was open. The committee will review that. Can I pay by phone?"
"""Any text shows those channels, so none of a user's has to leave a trace in the graph."""
_AFTER_A_NORM = ("key", "value", "query", "expand")


class _Probe(Graph):
    """Notes the inputs of the dense layers that follow a norm."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights, int8=True)
        self.probed: dict[str, Node] = {}

    def dense(self, inputs: Node, name: str) -> Node:
        if name.endswith(_AFTER_A_NORM):
            self.probed[name] = inputs
        return super().dense(inputs, name)


def smoothing_weights(
    model: Pretrained, weights: Weights, table: Table, layers: int, sample: list[int]
) -> Weights:
    """Measure `name/smoothing`, the factor for each input of a dense layer.

    `table` holds the word vectors, and `sample` the ids of `SAMPLE`'s pieces.
    """
    ids = sample[: model.most_tokens]
    probe = _Probe(weights)
    probe.texts(model.backbone, table[ids], layers)
    shape = ("rows", "length", model.backbone.width)
    content = probe.finished({name: (node, shape) for name, node in probe.probed.items()})
    places = np.arange(len(ids))[None]
    inputs = {"input_ids": places, "attention_mask": np.ones_like(places)}
    factors = smoothing_factors(content, list(probe.probed), inputs)
    return {f"{name}/smoothing": each for name, each in factors.items()}


def smoothing_factors(graph: bytes, outputs: list[str], inputs: Mapping[str, NDArray[Any]]) -> Weights:
    """Run a graph on one text, and give a factor for each channel of each of these outputs."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    factors = {}
    for name, values in zip(outputs, session.run(outputs, inputs), strict=True):
        peaks = np.abs(values).reshape(-1, values.shape[-1]).max(axis=0)
        factors[name] = (peaks + 1e-3) ** -0.5
    return factors
