"""Rewriting a published ONNX graph, so that it looks words up and multiplies as anas's int8 graphs do."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, ModelProto, NodeProto, ValueInfoProto, numpy_helper

from anas.data.pretrained.graph import FLOAT, Graph, Node
from anas.data.pretrained.operations import Weights
from anas.data.pretrained.smoothing import smoothing_factors

FIRST_OPSET = 11
"""An earlier one lacks the operators."""
AXES_AS_INPUT = 18
"""Before this opset, the axes of a reduction are an attribute."""


def int8_graph(content: bytes, sample: Mapping[str, NDArray[Any]]) -> bytes | None:
    """Quantise a graph's dense layers and word vectors. Returns None if it has no dense layer in float32.

    Args:
        content: The graph.
        sample: Its inputs for one text, which shows the channels that need smoothing.
    """
    return _Rewriter(content, sample).rewritten()


class _Rewriter(Graph):
    prefix = "int8-"

    def __init__(self, content: bytes, sample: Mapping[str, NDArray[Any]]) -> None:
        super().__init__({}, int8=True)
        model = ModelProto.FromString(content)
        self._content = content
        self._sample = sample
        self._onnx = model
        self._opset = max(each.version for each in model.opset_import if each.domain in ("", "ai.onnx"))
        self._matrices = {
            each.name: each
            for each in model.graph.initializer
            if each.data_type == FLOAT and len(each.dims) == 2
        }

    def rewritten(self) -> bytes | None:
        graph = self._onnx.graph
        nodes = list(graph.node)
        if self._opset < FIRST_OPSET or not any(map(self._is_dense, nodes)):
            return None
        smoothing = self._smoothing()
        graph.ClearField("node")
        for node in nodes:
            self._rewrite(node, smoothing)
        self._drop_unused_matrices()
        content: bytes = self._onnx.SerializeToString()
        return content

    def _smoothing(self) -> Weights:
        """The factors for each output of a norm. A dense layer reads it, and it is added to what follows."""
        nodes = self._onnx.graph.node
        added = {name for node in nodes if node.op_type == "Add" for name in node.input}
        names = sorted(added & {node.input[0] for node in nodes if self._is_dense(node)})
        if not names:
            return {}
        outputs = [ValueInfoProto(name=name) for name in names]
        # Protocol buffers that follow each other are read as one.
        probe = self._content + ModelProto(graph=GraphProto(output=outputs)).SerializeToString()
        factors = smoothing_factors(probe, names, self._sample)
        # In coarse steps, so that processors which differ in the last digit make the same graph.
        return {name: np.exp2(np.rint(2 * np.log2(each)) / 2) for name, each in factors.items()}

    def _rewrite(self, node: NodeProto, smoothing: Weights) -> None:
        if self._is_dense(node):
            inputs, kernel = node.input
            result = self.int8_product(Node(self, inputs), self._matrix(kernel).T, smoothing.get(inputs))
        elif self._looks_words_up(node):
            result = self.looked_up(Node(self, node.input[1]), self._matrix(node.input[0]))
        else:
            self._onnx.graph.node.append(node)
            return
        self.rename(result, node.output[0])

    def _is_dense(self, node: NodeProto) -> bool:
        return node.op_type == "MatMul" and node.input[1] in self._matrices

    def _looks_words_up(self, node: NodeProto) -> bool:
        if node.op_type != "Gather" or any(attribute.i for attribute in node.attribute):
            return False
        return node.input[0] in self._matrices and node.input[1] == "input_ids"

    def _matrix(self, name: str) -> NDArray[np.float32]:
        return numpy_helper.to_array(self._matrices[name])

    def _drop_unused_matrices(self) -> None:
        graph = self._onnx.graph
        unused = self._matrices.keys() - {name for node in graph.node for name in node.input}
        # Some exporters list the weights among the inputs too.
        for listing in (graph.initializer, graph.input):
            for place in reversed(range(len(listing))):
                if listing[place].name in unused:
                    del listing[place]

    def _row_maxima(self, inputs: Node) -> Node:
        if self._opset < AXES_AS_INPUT:
            return self.node("ReduceMax", inputs, axes=[-1])
        return super()._row_maxima(inputs)
