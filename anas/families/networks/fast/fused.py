"""Some steps of `plain` as compiled loops with their own gradients, for TensorFlow on a CPU."""

from collections.abc import Callable

import tensorflow as tf

from anas.families.networks.architecture.plain import EPSILON
from anas.families.networks.fast import kernels, token_kernels
from anas.training.backend import Tensor


def _run(kernel: Callable[..., object], inputs: list[Tensor], *outputs: tf.TensorSpec) -> list[Tensor]:
    results = tf.numpy_function(kernel, inputs, [spec.dtype for spec in outputs], stateful=False)
    results = tf.nest.flatten(results)
    for result, spec in zip(results, outputs, strict=True):
        result.set_shape(spec.shape)
    return list(results)


_VECTOR, _MATRIX, _CUBE = (tf.TensorSpec([None] * rank) for rank in (1, 2, 3))
_PLACES = tf.TensorSpec([None, None], tf.int32)


@tf.custom_gradient
def gather_max(words: Tensor, tokens: Tensor) -> Tensor:
    maxima, winners = _run(kernels.gather_max, [words, tokens], _MATRIX, _PLACES)

    def gradient(upstream: Tensor) -> Tensor:
        return *_run(kernels.gather_max_gradient, [upstream, winners, tf.shape(words)[0]], _MATRIX), None

    return maxima, gradient


def finish_block(*inputs: Tensor) -> Tensor:
    return _finish_block(*map(tf.convert_to_tensor, inputs))


@tf.custom_gradient
def _finish_block(
    product: Tensor, bias: Tensor, gamma: Tensor, beta: Tensor, rate: Tensor, seed: Tensor
) -> Tensor:
    inputs = [product, bias, gamma, beta, rate, seed, EPSILON]
    output, kept, mean, variance = _run(kernels.finish_block, inputs, _MATRIX, _MATRIX, _VECTOR, _VECTOR)

    def gradient(upstream: Tensor, *_of_moments: Tensor) -> Tensor:
        inputs = [upstream, kept, mean, variance, gamma, rate, EPSILON]
        return *_run(kernels.finish_block_gradient, inputs, _MATRIX, _VECTOR, _VECTOR, _VECTOR), None, None

    return (output, mean, variance), gradient


def activate(*inputs: Tensor) -> Tensor:
    return _activate(*map(tf.convert_to_tensor, inputs))


@tf.custom_gradient
def _activate(product: Tensor, bias: Tensor, rate: Tensor, seed: Tensor) -> Tensor:
    [kept] = _run(kernels.activate, [product, bias, rate, seed], _MATRIX)

    def gradient(upstream: Tensor) -> Tensor:
        return *_run(kernels.activate_gradient, [upstream, kept, rate], _MATRIX, _VECTOR), None, None

    return kept, gradient


def lookup(table: Tensor, rows: Tensor) -> Tensor:
    return _lookup(tf.convert_to_tensor(table), rows)


@tf.custom_gradient
def _lookup(table: Tensor, rows: Tensor) -> Tensor:
    def gradient(upstream: Tensor) -> Tensor:
        return *_run(token_kernels.scatter_sum, [upstream, rows, tf.shape(table)[0]], _MATRIX), None

    return tf.gather(table, rows), gradient


@tf.custom_gradient
def windows(tokens: Tensor, present: Tensor) -> Tensor:
    def gradient(upstream: Tensor) -> Tensor:
        return *_run(token_kernels.windows_gradient, [upstream, present], _MATRIX), None

    return *_run(token_kernels.windows, [tokens, present], _MATRIX), gradient


def align(*inputs: Tensor) -> Tensor:
    """oneDNN prepares and keeps code for each shape of a batched product, and nearly each batch is new."""
    return _align(*map(tf.convert_to_tensor, inputs))


@tf.custom_gradient
def _align(
    left: Tensor, right: Tensor, left_marks: Tensor, right_marks: Tensor, bonus: Tensor, focus: Tensor
) -> Tensor:
    texts = [left, right, left_marks, right_marks]
    outputs = _run(
        token_kernels.align, [*texts, bonus, focus], _MATRIX, _MATRIX, _CUBE, _CUBE, _MATRIX, _MATRIX
    )

    def gradient(*upstream: Tensor) -> Tensor:
        inputs = [*upstream, *texts, focus, *outputs[2:]]
        gradients = _run(token_kernels.align_gradient, inputs, _MATRIX, _MATRIX, _CUBE, _VECTOR)
        return *gradients[:2], None, None, *gradients[2:]

    return outputs[:2], gradient
