"""A transformer's weights as an ONNX graph.

The graph is written node by node, since a converter would need a training library and most of a minute.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from anas.data.pretrained.folder import Pretrained, Weights

OPSET, IR_VERSION = 20, 9
FLOAT, INTEGER = TensorProto.FLOAT, TensorProto.INT32
UNSEEN = np.float32(-1e4)
"""Added to the attention that a piece must not get."""
WEIGHT_LEVELS = 63
"""Seven bits: AVX2 adds two products of bytes in 16 bits, which eight would overflow."""

Value = str | NDArray[Any] | np.generic
"""A node's output by its name, or a constant."""


class Graph:
    """Pieces are (rows, length, width) throughout."""

    def __init__(self, model: Pretrained, weights: Weights, *, int8: bool = False) -> None:
        self.model, self.weights, self.int8 = model, weights, int8
        self._onnx = helper.make_model(
            helper.make_graph([], "transformer", [], []),
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=IR_VERSION,
        )

    def input(self, name: str, kind: int, *widths: int) -> str:
        self._onnx.graph.input.append(helper.make_tensor_value_info(name, kind, ["rows", "length", *widths]))
        return name

    def node(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        graph, names = self._onnx.graph, []
        for value in inputs:
            names.append(value if isinstance(value, str) else f"constant-{len(graph.initializer)}")
            if not isinstance(value, str):
                graph.initializer.append(numpy_helper.from_array(np.asarray(value), names[-1]))
        graph.node.append(helper.make_node(kind, names, [name := f"{kind}-{len(graph.node)}"], **attributes))
        return name

    def finished(self, outputs: Mapping[str, tuple[str, Sequence[str | int]]]) -> bytes:
        """`outputs` gives a value and its shape for each name."""
        for name, (value, shape) in outputs.items():
            self._onnx.graph.node.append(helper.make_node("Identity", [value], [name]))
            self._onnx.graph.output.append(helper.make_tensor_value_info(name, FLOAT, shape))
        content: bytes = self._onnx.SerializeToString()
        return content

    def looked_up(self, ids: str, table: NDArray[np.float32], *, int8: bool = True) -> str:
        """The table is most of a multilingual model, so it is stored in one or two bytes a value."""
        if not int8:
            return self.node("Cast", self.node("Gather", table.astype(np.float16), ids), to=FLOAT)
        levels, steps = quantised(table)
        rows = self.node("Cast", self.node("Gather", levels, ids), to=FLOAT)
        return self.node("Mul", rows, self.node("Gather", steps[:, None], ids))

    def texts(self, table: NDArray[np.float32], layers: int, *, int8: bool = True) -> tuple[str, str]:
        """Encode one text a row, from the usual inputs. Returns the pieces, and 1 where there is one."""
        node = self.node
        ids, mask = (self.input(name, TensorProto.INT64) for name in ("input_ids", "attention_mask"))
        positions = node("CumSum", mask, np.array(1), exclusive=1)
        pieces = self.embedded(self.looked_up(ids, table, int8=int8), positions, np.array(0))
        present = node("Cast", mask, to=FLOAT)
        bias = node("Unsqueeze", self._hidden(present), np.array([1, 2]))
        for number in range(layers):
            pieces = self.layer(pieces, number, bias)
        return pieces, present

    def embedded(self, words: Value, positions: Value, types: Value) -> str:
        placed = self.node("Add", words, self.node("Gather", self.weights["positions"], positions))
        return self._norm(self.node("Add", placed, self.node("Gather", self.weights["types"], types)), "norm")

    def layer(self, pieces: str, number: int, bias: str | None = None, *, first_only: bool = False) -> str:
        """`bias` is added to the attention. With `first_only`, the result has a length of 1."""
        node, heads, width = self.node, self.model.heads, self.model.width

        def by_head(source: str, name: str, order: list[int]) -> str:
            shape = np.array([0, 0, heads, width // heads])
            return node(
                "Transpose", node("Reshape", self.dense(source, f"{number}/{name}"), shape), perm=order
            )

        keys, values = by_head(pieces, "key", [0, 2, 3, 1]), by_head(pieces, "value", [0, 2, 1, 3])
        if first_only:
            pieces = node("Gather", pieces, np.array([0]), axis=1)
        scores = node("MatMul", by_head(pieces, "query", [0, 2, 1, 3]), keys)
        scores = node("Mul", scores, np.float32((width // heads) ** -0.5))
        attention = node("Softmax", node("Add", scores, bias) if bias else scores, axis=-1)
        mixed = node("Transpose", node("MatMul", attention, values), perm=[0, 2, 1, 3])
        mixed = self.dense(node("Reshape", mixed, np.array([0, 0, width])), f"{number}/mix")
        pieces = self._norm(node("Add", pieces, mixed), f"{number}/mix_norm")
        inner = node("Gelu", self.dense(pieces, f"{number}/expand"))
        return self._norm(node("Add", pieces, self.dense(inner, f"{number}/reduce")), f"{number}/reduce_norm")

    def pooled(self, pieces: str, chosen: str, pooling: str) -> str:
        """(rows, width), of the pieces where `chosen`, of shape (rows, length), is 1."""
        node, across = self.node, np.array([1])
        chosen = node("Unsqueeze", chosen, np.array([2]))
        if pooling == "max":
            return node("ReduceMax", node("Add", pieces, self._hidden(chosen)), across, keepdims=0)
        if pooling == "cls":
            first = node("Equal", node("CumSum", chosen, np.array(1)), np.float32(1))
            chosen = node("Mul", chosen, node("Cast", first, to=FLOAT))
        total = node("ReduceSum", node("Mul", pieces, chosen), across, keepdims=0)
        return node("Div", total, node("ReduceSum", chosen, across, keepdims=0))

    def dense(self, inputs: str, name: str) -> str:
        node, kernel = self.node, self.weights[f"{name}/kernel"]
        if not self.int8:
            return node("Add", node("MatMul", inputs, kernel.T), self.weights[f"{name}/bias"])
        # Each piece gets a scale of its own, so that no answer depends on the rest of its batch.
        largest = node("ReduceMax", node("Abs", inputs), np.array([-1]))
        scale = node("Div", node("Max", largest, np.float32(1e-9)), np.float32(127))
        levels = node("QuantizeLinear", node("Div", inputs, scale), np.float32(1), np.uint8(128))
        columns, steps = quantised(kernel, WEIGHT_LEVELS)
        product = node("Cast", node("MatMulInteger", levels, columns.T, np.uint8(128)), to=FLOAT)
        return node("Add", node("Mul", node("Mul", product, steps), scale), self.weights[f"{name}/bias"])

    def _hidden(self, chosen: str) -> str:
        return self.node("Mul", self.node("Sub", np.float32(1), chosen), UNSEEN)

    def _norm(self, inputs: str, name: str) -> str:
        scale, shift = self.weights[f"{name}/kernel"], self.weights[f"{name}/bias"]
        return self.node("LayerNormalization", inputs, scale, shift, epsilon=self.model.epsilon)


def quantised(rows: NDArray[np.float32], levels: int = 127) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers up to `levels`, and the step of each row."""
    steps = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12) / np.float32(levels)
    scaled = rows / steps[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), steps
