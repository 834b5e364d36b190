"""Muon (Jordan et al., 2024): a matrix moves along its momentum with all singular values made alike."""

from keras import ops

from anas.network.plain import Tensor

MOMENTUM = 0.95
_POLYNOMIAL = 3.4445, -4.7750, 2.0315
_ROUNDS = 5


def direction(momentum: Tensor) -> Tensor:
    """About as large as a step of Adam, so that one learning rate serves both."""
    matrix = momentum * ops.rsqrt(ops.sum(ops.square(momentum)) + 1e-20)
    linear, cubic, quintic = _POLYNOMIAL
    for _ in range(_ROUNDS):
        gram = ops.matmul(ops.transpose(matrix), matrix)
        matrix = linear * matrix + ops.matmul(matrix, cubic * gram + quintic * ops.matmul(gram, gram))
    return matrix * (0.2 * ops.sqrt(ops.cast(ops.maximum(*ops.shape(matrix)), "float32")))
