"""Some steps of `plain` as compiled loops with their own gradients, for TensorFlow on a CPU."""

from collections.abc import Callable

import tensorflow as tf

from anas.families.networks.architecture.plain import EPSILON
from anas.families.networks.fast import alignment_kernels, kernels, token_kernels
from anas.features.overlap import PRESENT
from anas.training.backend import Product, Tensor

ROWS_A_STEP = 64
SHAPES_A_DOUBLING = 16


def _run(kernel: Callable[..., object], inputs: list[Tensor], *outputs: tf.TensorSpec) -> list[Tensor]:
    results = tf.numpy_function(kernel, inputs, [spec.dtype for spec in outputs], stateful=False)
    results = tf.nest.flatten(results)
    for result, spec in zip(results, outputs, strict=True):
        result.set_shape(spec.shape)
    return list(results)


def _with_gradient(step: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """For a step that returns its gradient function too. Keras's variables reach it as plain tensors."""
    wrapped = tf.custom_gradient(step)
    return lambda *inputs: wrapped(*map(tf.convert_to_tensor, inputs))


def product(values: Tensor, kernel: Tensor, dtype: tf.DType = tf.float32) -> Tensor:
    """oneDNN prepares and keeps code for each shape, a megabyte each, so the rows are padded to few."""
    rows = tf.shape(values)[0]
    step = tf.maximum(ROWS_A_STEP, _power_of_two_below(rows) // SHAPES_A_DOUBLING)
    padded = tf.pad(tf.cast(values, dtype), [(0, -rows % step), (0, 0)])
    return tf.cast(tf.slice(tf.matmul(padded, tf.cast(kernel, dtype)), [0, 0], [rows, -1]), tf.float32)


def _power_of_two_below(number: Tensor) -> Tensor:
    powers = tf.constant([2**exponent for exponent in range(31)])
    return tf.reduce_max(tf.where(powers <= number, powers, 0))


_VECTOR, _MATRIX, _CUBE = (tf.TensorSpec([None] * rank) for rank in (1, 2, 3))
_PLACES = tf.TensorSpec([None, None], tf.int32)


@_with_gradient
def gather_max(words: Tensor, tokens: Tensor) -> Tensor:
    maxima, winners = _run(kernels.gather_max, [words, tokens], _MATRIX, _PLACES)

    def gradient(upstream: Tensor) -> Tensor:
        inputs = [upstream, winners, tokens, tf.shape(words)[0]]
        return *_run(kernels.gather_max_gradient, inputs, _MATRIX), None

    return maxima, gradient


@_with_gradient
def finish_block(
    products: Tensor, bias: Tensor, gamma: Tensor, beta: Tensor, rate: Tensor, seed: Tensor
) -> Tensor:
    inputs = [products, bias, gamma, beta, rate, seed, EPSILON]
    output, kept, mean, variance = _run(kernels.finish_block, inputs, _MATRIX, _MATRIX, _VECTOR, _VECTOR)

    def gradient(upstream: Tensor, *_of_moments: Tensor) -> Tensor:
        inputs = [upstream, kept, mean, variance, gamma, rate, EPSILON]
        return *_run(kernels.finish_block_gradient, inputs, _MATRIX, _VECTOR, _VECTOR, _VECTOR), None, None

    return (output, mean, variance), gradient


@_with_gradient
def lookup(table: Tensor, rows: Tensor) -> Tensor:
    def gradient(upstream: Tensor) -> Tensor:
        return *_run(token_kernels.scatter_sum, [upstream, rows, tf.shape(table)[0]], _MATRIX), None

    return tf.gather(table, rows), gradient


@_with_gradient
def windows(tokens: Tensor, present: Tensor) -> Tensor:
    def gradient(upstream: Tensor) -> Tensor:
        return *_run(token_kernels.windows_gradient, [upstream, present], _MATRIX), None

    return *_run(token_kernels.windows, [tokens, present], _MATRIX), gradient


def convolve_words(
    words: Tensor,
    tokens: Tensor,
    present: Tensor,
    kernel: Tensor,
    bias: Tensor,
    rate: Tensor,
    seed: Tensor,
    product: Product,
) -> Tensor:
    """What a neighbour adds depends on its word alone, so the product is taken once for each word."""
    parts = product(words, tf.concat(tf.split(kernel, 3), axis=1))
    dropout = (0.0, 0) if rate is None else (rate, seed)
    return _convolve_words(words, parts, bias, tokens, present, *dropout)


@_with_gradient
def _convolve_words(
    words: Tensor, parts: Tensor, bias: Tensor, tokens: Tensor, present: Tensor, rate: Tensor, seed: Tensor
) -> Tensor:
    [result] = _run(token_kernels.convolve_words, [words, parts, bias, tokens, present, rate, seed], _MATRIX)

    def gradient(upstream: Tensor) -> Tensor:
        inputs = [upstream, result, words, tokens, present, rate]
        return *_run(token_kernels.convolve_words_gradient, inputs, _MATRIX, _MATRIX, _VECTOR), *[None] * 4

    return result, gradient


def align(
    tokens: list[Tensor], marks: list[Tensor], bonus: Tensor, focus: Tensor, kernel: Tensor, product: Product
) -> list[Tensor]:
    products = product(_views(*tokens, *marks, bonus, focus, _starts(marks)), kernel)
    present = [tf.reshape(tf.cast(each[:, :, PRESENT], tf.int32), [-1]) for each in marks]
    left_rows = tf.cumsum(present[0])
    rows = left_rows, left_rows[-1] + tf.cumsum(present[1])
    return [lookup(products, each * real) for each, real in zip(rows, present, strict=True)]


def align_max(
    tokens: list[Tensor],
    marks: list[Tensor],
    bonus: Tensor,
    focus: Tensor,
    kernel: Tensor,
    bias: Tensor,
    product: Product,
) -> list[Tensor]:
    starts = _starts(marks)
    views = _views(*tokens, *marks, bonus, focus, starts)
    products = tf.stop_gradient(product(views, kernel))
    return list(tf.split(_rectified_max(products, views, kernel, bias, starts), 2))


def _starts(marks: list[Tensor]) -> Tensor:
    lengths = [tf.cast(tf.reduce_sum(each[:, :, PRESENT], axis=1), tf.int32) for each in marks]
    return tf.cumsum(tf.concat([[1], *lengths], axis=0))


@_with_gradient
def _views(
    left: Tensor,
    right: Tensor,
    left_marks: Tensor,
    right_marks: Tensor,
    bonus: Tensor,
    focus: Tensor,
    starts: Tensor,
) -> Tensor:
    """oneDNN prepares and keeps code for each shape of a batched product, and nearly each batch is new."""
    inputs = [left, right, left_marks, right_marks, bonus, focus, starts]
    views, *weights = _run(alignment_kernels.align, inputs, _MATRIX, _CUBE, _CUBE)

    def gradient(upstream: Tensor) -> Tensor:
        inputs = [upstream, left, right, focus, starts, *weights]
        gradients = _run(alignment_kernels.align_gradient, inputs, _MATRIX, _MATRIX, _CUBE, _VECTOR)
        return *gradients[:2], None, None, *gradients[2:], None

    return views, gradient


@_with_gradient
def _rectified_max(products: Tensor, views: Tensor, kernel: Tensor, bias: Tensor, starts: Tensor) -> Tensor:
    """Its gradient goes straight to the two factors of `products`."""
    maxima, winners = _run(alignment_kernels.rectified_max, [products, bias, starts], _MATRIX, _PLACES)

    def gradient(upstream: Tensor) -> Tensor:
        inputs = [upstream, winners, views, tf.transpose(kernel), starts]
        for_views, for_columns, for_bias = _run(
            alignment_kernels.rectified_max_gradient, inputs, _MATRIX, _MATRIX, _VECTOR
        )
        return None, for_views, tf.transpose(for_columns), for_bias, None

    return maxima, gradient
