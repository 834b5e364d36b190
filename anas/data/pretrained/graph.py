"""The operations of a transformer as an ONNX graph.

The graph is written node by node, since a converter would need a training library and most of a minute.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from anas.data.pretrained.backbones.base import Backbone
from anas.data.pretrained.operations import UNSEEN, Operations, Tensor, Weights
from anas.data.pretrained.weights_file import Table

OPSET = 20
IR_VERSION = 9
ROWS_AT_ONCE = 8192
FLOAT = TensorProto.FLOAT
INTEGER = TensorProto.INT32
WEIGHT_LEVELS = 63
"""Seven bits: AVX2 adds two products of bytes in 16 bits, which eight would overflow."""
_FUNCTIONS = {
    "abs": "Abs",
    "exp": "Exp",
    "gelu": "Gelu",
    "identity": "Identity",
    "normalize": "LpNormalization",
    "relu": "Relu",
    "tanh": "Tanh",
}


@dataclass(frozen=True)
class Node:
    """A value in a graph. Its operators add further nodes."""

    graph: "Graph"
    name: str

    def __add__(self, other: Tensor) -> "Node":
        return self.graph.node("Add", self, other)

    def __sub__(self, other: Tensor) -> "Node":
        return self.graph.node("Sub", self, other)

    def __rsub__(self, other: Tensor) -> "Node":
        return self.graph.node("Sub", other, self)

    def __mul__(self, other: Tensor) -> "Node":
        return self.graph.node("Mul", self, other)

    def __truediv__(self, other: Tensor) -> "Node":
        return self.graph.node("Div", self, other)

    def __matmul__(self, other: Tensor) -> "Node":
        return self.graph.node("MatMul", self, other)


class Graph(Operations):
    """With `int8`, dense layers multiply whole numbers, with the weight `name/smoothing` if there is one."""

    prefix = ""
    """Before the names of the values that it adds."""

    def __init__(self, weights: Weights, *, int8: bool = False) -> None:
        self.weights = weights
        self.int8 = int8
        self._stored: dict[str, str] = {}
        self._rounded: dict[str, tuple[Node, Node]] = {}
        self._onnx = helper.make_model(
            helper.make_graph([], "transformer", [], []),
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=IR_VERSION,
        )

    def input(self, name: str, kind: int, *widths: int) -> Node:
        """Add an input of shape (rows, length, *widths)."""
        self._onnx.graph.input.append(helper.make_tensor_value_info(name, kind, ["rows", "length", *widths]))
        return Node(self, name)

    def node(self, kind: str, *inputs: Tensor, **attributes: Any) -> Node:
        """Add an ONNX operator. An input that is no `Node` becomes a constant."""
        names = [each.name if isinstance(each, Node) else self._constant(each) for each in inputs]
        name = f"{self.prefix}{kind}-{len(self._onnx.graph.node)}"
        self._onnx.graph.node.append(helper.make_node(kind, names, [name], **attributes))
        return Node(self, name)

    def rename(self, value: Node, name: str) -> None:
        """Make a value known under this name too."""
        self._onnx.graph.node.append(helper.make_node("Identity", [value.name], [name]))

    def finished(self, outputs: Mapping[str, tuple[Node, Sequence[str | int]]]) -> bytes:
        """Serialise the graph. `outputs` gives a value and its shape for each name."""
        for name, (value, shape) in outputs.items():
            self.rename(value, name)
            self._onnx.graph.output.append(helper.make_tensor_value_info(name, FLOAT, shape))
        content: bytes = self._onnx.SerializeToString()
        return content

    def looked_up(self, ids: Node, table: Table, *, int8: bool = True) -> Node:
        """Look up word vectors. They are most of a multilingual model, so a value gets one or two bytes."""
        if not int8:
            return self.node("Cast", self.take(table[:].astype(np.float16), ids), to=FLOAT)
        levels, steps = quantised(table)
        return self.node("Cast", self.take(levels, ids), to=FLOAT) * self.take(steps[:, None], ids)

    def texts(self, backbone: Backbone, table: Table, layers: int, *, int8: bool = True) -> tuple[Node, Node]:
        """Encode one text a row, from the usual inputs. Returns the pieces, and 1 where there is one."""
        ids = self.input("input_ids", TensorProto.INT64)
        mask = self.input("attention_mask", TensorProto.INT64)
        positions = self.node("CumSum", mask, 1, exclusive=1)
        pieces = backbone.embed(self, self.looked_up(ids, table, int8=int8), positions, 0)
        present = self.node("Cast", mask, to=FLOAT)
        bias = self.expand_dims((1.0 - present) * UNSEEN, (1, 2))
        for number in range(layers):
            pieces = backbone.layer(self, pieces, number, bias)
        return pieces, present

    def has(self, name: str) -> bool:
        return name in self.weights

    def weight(self, name: str) -> Node:
        if name not in self._stored:
            self._stored[name] = self._constant(self.weights[name])
        return Node(self, self._stored[name])

    def dense(self, inputs: Node, name: str) -> Node:
        kernel = self.weights[f"{name}/kernel"]
        bias = self.weights[f"{name}/bias"]
        if not self.int8:
            return inputs @ kernel.T + bias
        return self.int8_product(inputs, kernel, self.weights.get(f"{name}/smoothing")) + bias

    def int8_product(
        self, inputs: Node, kernel: NDArray[np.float32], smoothing: NDArray[np.float32] | None = None
    ) -> Node:
        """Multiply by a kernel of shape (outputs, inputs) in whole numbers."""
        if smoothing is not None:
            kernel = kernel / smoothing
        # The query, the key and the value have one input.
        if inputs.name not in self._rounded:
            self._rounded[inputs.name] = self._round(inputs if smoothing is None else inputs * smoothing)
        levels, scale = self._rounded[inputs.name]
        columns, steps = quantised(kernel, WEIGHT_LEVELS)
        product = self.node("Cast", self.node("MatMulInteger", levels, columns.T, np.uint8(128)), to=FLOAT)
        return product * steps * scale

    def layer_norm(self, inputs: Node, name: str, epsilon: float) -> Node:
        scale = self.weight(f"{name}/kernel")
        shift = self.weight(f"{name}/bias")
        return self.node("LayerNormalization", inputs, scale, shift, epsilon=epsilon)

    def apply(self, function: str, inputs: Node) -> Node:
        if function == "softmax":
            return self.node("Softmax", inputs, axis=-1)
        return self.node(_FUNCTIONS[function], inputs)

    def equal(self, inputs: Node, value: np.generic) -> Node:
        return self.node("Cast", self.node("Equal", inputs, value), to=FLOAT)

    def reshape(self, inputs: Node, shape: Sequence[int | Node]) -> Node:
        return self.node("Reshape", inputs, self._vector(shape))

    def slice(self, inputs: Node, start: int | Node, stop: int | Node | None, axis: int) -> Node:
        end = np.iinfo(np.int64).max if stop is None else stop
        return self.node("Slice", inputs, self._vector([start]), self._vector([end]), [axis])

    def size(self, inputs: Node, axis: int) -> Node:
        return self.take(self.node("Shape", inputs), axis)

    def arange(self, start: int | Node, stop: int | Node) -> Node:
        return self.node("Range", start, stop, 1)

    def clip(self, inputs: Node, low: int, high: int) -> Node:
        return self.node("Clip", inputs, low, high)

    def take(self, table: Tensor, indices: Tensor, axis: int = 0) -> Node:
        return self.node("Gather", table, indices, axis=axis or None)

    def transpose(self, inputs: Node, axes: Sequence[int]) -> Node:
        return self.node("Transpose", inputs, perm=list(axes))

    def expand_dims(self, inputs: Tensor, axes: Sequence[int]) -> Node:
        return self.node("Unsqueeze", inputs, axes)

    def concatenate(self, parts: Sequence[Node], axis: int) -> Node:
        return self.node("Concat", *parts, axis=axis)

    def sum(self, inputs: Node, axis: int) -> Node:
        return self.node("ReduceSum", inputs, [axis], keepdims=0)

    def max(self, inputs: Node, axis: int) -> Node:
        return self.node("ReduceMax", inputs, [axis], keepdims=0)

    def cumsum(self, inputs: Node, axis: int) -> Node:
        return self.node("CumSum", inputs, axis)

    def _round(self, inputs: Node) -> tuple[Node, Node]:
        """Each piece gets a scale of its own, so that no answer depends on the rest of its batch."""
        largest = self._row_maxima(self.apply("abs", inputs))
        scale = self.node("Max", largest, 1e-9) / 127.0
        scaled = inputs * self.node("Reciprocal", scale)
        return self.node("QuantizeLinear", scaled, 1.0, np.uint8(128)), scale

    def _row_maxima(self, inputs: Node) -> Node:
        return self.node("ReduceMax", inputs, [-1])

    def _constant(self, value: Tensor) -> str:
        name = f"{self.prefix}constant-{len(self._onnx.graph.initializer)}"
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        self._onnx.graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def _vector(self, numbers: Sequence[int | Node]) -> Tensor:
        if not any(isinstance(number, Node) for number in numbers):
            return numbers
        return self.concatenate([self.expand_dims(number, (0,)) for number in numbers], axis=0)


def quantised(rows: Table, levels: int = 127) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Round to whole numbers up to `levels`. Returns them, and the step of each row."""
    rounded = np.empty(rows.shape, np.int8)
    steps = np.empty(len(rows), np.float32)
    # In parts, so that a stored table is never in memory whole.
    for start in range(0, len(rows), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        values = rows[part]
        steps[part] = np.maximum(np.abs(values).max(axis=1), 1e-12) / np.float32(levels)
        rounded[part] = np.rint(values / steps[part, None])
    return rounded, steps
