"""The weights of a fine-tuned model, read back from the graph that a model folder holds of it."""

import math

import numpy as np
import onnx
from numpy.typing import NDArray

from anas.data.pretrained.operations import Weights

_ORDER_IN_A_LAYER = ("key", "value", "query", "mix", "expand", "reduce")
"""Of the kernels in every stored graph, which does not name them."""


class StoredGraph:
    """A graph that `Graph.texts` began, in this release or an earlier one."""

    def __init__(self, content: bytes) -> None:
        graph = onnx.ModelProto.FromString(content).graph
        self._nodes = list(graph.node)
        self._constants = {each.name: each for each in graph.initializer}
        self._producers = {node.output[0]: node for node in self._nodes}
        self._consumers = {name: node for node in self._nodes for name in node.input}

    def trained_weights(self) -> Weights:
        """Give the table and the layers' kernels, as they were rounded."""
        layers = sum(node.op_type == "Softmax" for node in self._nodes)
        names = [f"{number}/{name}/kernel" for number in range(layers) for name in _ORDER_IN_A_LAYER]
        products = [
            node
            for node in self._nodes
            if node.op_type in ("MatMul", "MatMulInteger") and node.input[1] in self._constants
        ]
        kernels = map(self._kernel, products[: len(names)])
        return {"table": self._table(), **dict(zip(names, kernels, strict=True))}

    def _table(self) -> NDArray[np.float32]:
        # In int8 there are two look-ups: of the levels, and of each row's step.
        lookups = [node for node in self._nodes if node.op_type == "Gather" and "input_ids" in node.input]
        return np.asarray(math.prod(self._constant(node.input[0]) for node in lookups), np.float32)

    def _kernel(self, product: onnx.NodeProto) -> NDArray[np.float32]:
        kernel = self._constant(product.input[1]).T
        if product.op_type == "MatMul":
            return kernel
        cast = self._consumers[product.output[0]]
        steps = self._constant(self._consumers[cast.output[0]].input[1])
        kernel = kernel * steps[:, None]
        rounding = self._producers[product.input[0]]
        scaling = self._producers[rounding.input[0]]
        source = self._producers[scaling.input[0]]
        is_smoothed = source.op_type == "Mul"
        return kernel * self._constant(source.input[1]) if is_smoothed else kernel

    def _constant(self, name: str) -> NDArray[np.float32]:
        return np.asarray(onnx.numpy_helper.to_array(self._constants[name]), np.float32)
