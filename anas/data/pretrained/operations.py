"""The operations in which a transformer is written once, to be trained in Keras and exported to ONNX."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[np.float32]]
Tensor = Any
"""A backend's array, or a node of a graph. It has the operators +, -, *, / and @."""

UNSEEN = -1e4
"""Added to the attention that a piece must not get."""


class Operations(ABC):
    """A model's weights by name, and array functions. Those without a docstring are as in NumPy."""

    @abstractmethod
    def has(self, name: str) -> bool:
        """Tell whether there is such a weight."""

    @abstractmethod
    def weight(self, name: str) -> Tensor:
        """Get a weight by its name."""

    @abstractmethod
    def dense(self, inputs: Tensor, name: str) -> Tensor:
        """Apply the weights `name/kernel`, of shape (outputs, inputs), and `name/bias` to the last axis."""

    @abstractmethod
    def layer_norm(self, inputs: Tensor, name: str, epsilon: float) -> Tensor:
        """Standardise the last axis, then scale it by `name/kernel` and shift it by `name/bias`."""

    @abstractmethod
    def apply(self, function: str, inputs: Tensor) -> Tensor:
        """Apply abs, exp, gelu, identity, relu or tanh to each value, or softmax or normalize to each row."""

    @abstractmethod
    def equal(self, inputs: Tensor, value: np.generic) -> Tensor:
        """Give 1.0 where the input is `value`, which has its type, and 0.0 elsewhere."""

    @abstractmethod
    def reshape(self, inputs: Tensor, shape: Sequence[int | Tensor]) -> Tensor:
        """Reshape as NumPy does, except that a 0 keeps the size of that axis."""

    @abstractmethod
    def slice(self, inputs: Tensor, start: int | Tensor, stop: int | Tensor | None, axis: int) -> Tensor:
        """Take `start:stop` along one axis."""

    @abstractmethod
    def size(self, inputs: Tensor, axis: int) -> Tensor: ...

    @abstractmethod
    def arange(self, start: int | Tensor, stop: int | Tensor) -> Tensor: ...

    @abstractmethod
    def clip(self, inputs: Tensor, low: int, high: int) -> Tensor: ...

    @abstractmethod
    def take(self, table: Tensor, indices: Tensor, axis: int = 0) -> Tensor: ...

    @abstractmethod
    def transpose(self, inputs: Tensor, axes: Sequence[int]) -> Tensor: ...

    @abstractmethod
    def expand_dims(self, inputs: Tensor, axes: Sequence[int]) -> Tensor: ...

    @abstractmethod
    def concatenate(self, parts: Sequence[Tensor], axis: int) -> Tensor: ...

    @abstractmethod
    def sum(self, inputs: Tensor, axis: int) -> Tensor: ...

    @abstractmethod
    def max(self, inputs: Tensor, axis: int) -> Tensor: ...

    @abstractmethod
    def cumsum(self, inputs: Tensor, axis: int) -> Tensor: ...
