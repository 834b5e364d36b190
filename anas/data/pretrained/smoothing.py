"""Evening out the inputs of int8 products, a method known as SmoothQuant.

A few channels of a norm's output are many times larger than the rest, in every text. They would set the
step to which all are rounded, so part of their size is moved into the kernels that read them.
"""

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from anas.data.pretrained.folder import Pretrained
from anas.data.pretrained.graph import Graph, Node
from anas.data.pretrained.operations import Weights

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


def smoothing_weights(model: Pretrained, weights: Weights, layers: int) -> Weights:
    """Measure `name/smoothing`, the factor for each input of a dense layer. `weights` include the table."""
    tokenizer = Tokenizer.from_buffer(model.tokenizer)
    tokenizer.no_padding()
    tokenizer.enable_truncation(model.most_tokens)
    ids = tokenizer.encode(SAMPLE).ids
    probe = _Probe(weights)
    probe.texts(model.backbone, weights["table"][ids], layers)
    shape = ("rows", "length", model.backbone.width)
    content = probe.finished({name: (node, shape) for name, node in probe.probed.items()})
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    places = np.arange(len(ids))[None]
    outputs = session.run(None, {"input_ids": places, "attention_mask": np.ones_like(places)})
    return {
        f"{name}/smoothing": (np.abs(values).max(axis=(0, 1)) + 1e-3) ** -0.5
        for name, values in zip(probe.probed, outputs, strict=True)
    }
