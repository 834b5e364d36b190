"""The operations of a transformer in Keras, with a low-rank adapter beside each dense layer that has one."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from keras import ops

from anas.data.pretrained.operations import Operations, Tensor
from anas.training.backend import matmul_transposed


def _gelu(inputs: Tensor) -> Tensor:
    # TensorFlow's own goes through erfc, which takes three times as long as erf.
    return inputs * (0.5 + 0.5 * ops.erf(inputs * 0.5**0.5))


_FUNCTIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "abs": ops.abs,
    "exp": ops.exp,
    "gelu": _gelu,
    "identity": lambda inputs: inputs,
    "normalize": ops.normalize,
    "relu": ops.relu,
    "softmax": ops.softmax,
    "tanh": ops.tanh,
}


class KerasOperations(Operations):
    """Dense layers multiply in their kernel's type. All else is float32."""

    def __init__(self, weights: Mapping[str, Tensor], adapter_gain: float) -> None:
        self._weights = weights
        self._adapter_gain = adapter_gain

    def has(self, name: str) -> bool:
        return name in self._weights

    def weight(self, name: str) -> Tensor:
        return ops.convert_to_tensor(self._weights[name])

    def dense(self, inputs: Tensor, name: str) -> Tensor:
        kernel = self.weight(f"{name}/kernel")
        rows = ops.reshape(inputs, (-1, kernel.shape[1]))
        # oneDNN multiplies by a kernel of shape (outputs, inputs) almost half again as fast.
        product = matmul_transposed(ops.cast(rows, kernel.dtype), kernel)
        outputs = ops.cast(product, "float32") + self.weight(f"{name}/bias")
        if self.has(f"{name}/down"):
            narrow = ops.matmul(rows, self.weight(f"{name}/down")) * self._adapter_gain
            outputs += ops.matmul(narrow, self.weight(f"{name}/up"))
        return ops.reshape(outputs, (*ops.shape(inputs)[:-1], kernel.shape[0]))

    def layer_norm(self, inputs: Tensor, name: str, epsilon: float) -> Tensor:
        centred = inputs - ops.mean(inputs, axis=-1, keepdims=True)
        variance = ops.mean(ops.square(centred), axis=-1, keepdims=True)
        scaled = centred * ops.rsqrt(variance + epsilon)
        return scaled * self.weight(f"{name}/kernel") + self.weight(f"{name}/bias")

    def apply(self, function: str, inputs: Tensor) -> Tensor:
        return _FUNCTIONS[function](inputs)

    def equal(self, inputs: Tensor, value: np.generic) -> Tensor:
        return ops.cast(ops.equal(inputs, value), "float32")

    def reshape(self, inputs: Tensor, shape: Sequence[int | Tensor]) -> Tensor:
        old = ops.shape(inputs)
        new = [old[axis] if isinstance(size, int) and size == 0 else size for axis, size in enumerate(shape)]
        return ops.reshape(inputs, new)

    def slice(self, inputs: Tensor, start: int | Tensor, stop: int | Tensor | None, axis: int) -> Tensor:
        # The gradient of plain indexing is many times slower in TensorFlow.
        starts = [start if each == axis else 0 for each in range(len(inputs.shape))]
        sizes = list(ops.shape(inputs))
        sizes[axis] = (sizes[axis] if stop is None else stop) - start
        return ops.slice(inputs, starts, sizes)

    def size(self, inputs: Tensor, axis: int) -> Tensor:
        return ops.shape(inputs)[axis]

    def arange(self, start: int | Tensor, stop: int | Tensor) -> Tensor:
        return ops.arange(start, stop, dtype="int32")

    def clip(self, inputs: Tensor, low: int, high: int) -> Tensor:
        return ops.clip(inputs, low, high)

    def take(self, table: Tensor, indices: Tensor, axis: int = 0) -> Tensor:
        return ops.take(table, indices, axis=axis)

    def transpose(self, inputs: Tensor, axes: Sequence[int]) -> Tensor:
        return ops.transpose(inputs, axes)

    def expand_dims(self, inputs: Tensor, axes: Sequence[int]) -> Tensor:
        return ops.expand_dims(inputs, axes)

    def concatenate(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        return ops.concatenate(parts, axis=axis)

    def sum(self, inputs: Tensor, axis: int) -> Tensor:
        return ops.sum(inputs, axis=axis)

    def max(self, inputs: Tensor, axis: int) -> Tensor:
        return ops.max(inputs, axis=axis)

    def cumsum(self, inputs: Tensor, axis: int) -> Tensor:
        return ops.cumsum(inputs, axis=axis)
