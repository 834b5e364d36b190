"""The network's costly steps in `keras.ops`: what is exported, and what `fused` has to equal."""

import keras
from keras import ops

from anas.features.overlap import MARKS, PRESENT
from anas.training.backend import Product, Tensor

EPSILON = 1e-3
"""Keras's default for batch normalisation."""
# Keras takes no tensor as a seed, but a generator takes one as its state.
_DRAWS = keras.random.SeedGenerator(0)


def lookup(table: Tensor, rows: Tensor) -> Tensor:
    return ops.take(table, rows, axis=0)


def gather_max(words: Tensor, tokens: Tensor) -> Tensor:
    """(words, units) and (texts, length) to (texts, units): the maximum over each text's words."""
    return ops.max(lookup(words, tokens), axis=1)


def activate(products: Tensor, bias: Tensor, rate: Tensor, seed: Tensor) -> Tensor:
    """Bias, ReLU and dropout."""
    _DRAWS.state.assign(ops.stack([seed, seed]))
    keep = keras.random.uniform(ops.shape(products), seed=_DRAWS) >= rate
    return ops.where(keep, ops.relu(products + bias) / (1 - rate), 0.0)


def finish_block(
    products: Tensor, bias: Tensor, gamma: Tensor, beta: Tensor, rate: Tensor, seed: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """`activate`, then normalisation by the batch's mean and variance, which are returned too."""
    kept = activate(products, bias, rate, seed)
    mean, variance = ops.moments(kept, axes=[0])
    return normalize(kept, mean, variance, gamma, beta), mean, variance


def normalize(values: Tensor, mean: Tensor, variance: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    scale = gamma * ops.rsqrt(variance + EPSILON)
    return values * scale + (beta - mean * scale)


def by_text(tokens: Tensor, present: Tensor) -> Tensor:
    """(texts * length, units) to (texts, length, units)."""
    texts, length = ops.shape(present)
    return ops.reshape(tokens, (texts, length, ops.shape(tokens)[1]))


def windows(tokens: Tensor, present: Tensor) -> Tensor:
    """(tokens, 3 * units): each token between its two neighbours."""
    padded = ops.pad(by_text(tokens, present) * present[:, :, None], [(0, 0), (1, 1), (0, 0)])
    joined = ops.concatenate([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], axis=2)
    return ops.reshape(joined, (-1, 3 * ops.shape(tokens)[1]))


def attend(scores: Tensor, present: Tensor) -> Tensor:
    """The softmax over the tokens that are present. An empty text gets no weight at all."""
    return ops.softmax(scores + (present - 1) * 1e4) * present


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
    """(texts * length, units): each token's word plus the convolution. Without a `rate`, none is dropped."""
    flat = lookup(words, ops.reshape(tokens, (-1,)))
    products = product(windows(flat, present), kernel)
    return flat + (ops.relu(products + bias) if rate is None else activate(products, bias, rate, seed))


def align(
    tokens: list[Tensor], marks: list[Tensor], bonus: Tensor, focus: Tensor, kernel: Tensor, product: Product
) -> list[Tensor]:
    """For each side, (tokens, units): each token compared with what it attends to, times the kernel."""
    present = [each[:, :, PRESENT] for each in marks]
    texts = by_text(tokens[0], present[0]), by_text(tokens[1], present[1])
    scores = ops.matmul(texts[0] * focus, ops.transpose(texts[1], (0, 2, 1))) + bonus
    products = []
    for own, other, facing in [(0, 1, scores), (1, 0, ops.transpose(scores, (0, 2, 1)))]:
        found = ops.matmul(attend(facing, present[other][:, None, :]), texts[other])
        flat = tokens[own]
        found = ops.reshape(found, ops.shape(flat))
        view = [flat, ops.abs(flat - found), flat * found, ops.reshape(marks[own], (-1, len(MARKS)))]
        products.append(product(ops.concatenate(view, axis=1), kernel))
    return products


def align_max(
    tokens: list[Tensor],
    marks: list[Tensor],
    bonus: Tensor,
    focus: Tensor,
    kernel: Tensor,
    bias: Tensor,
    product: Product,
) -> list[Tensor]:
    """For each side, (texts, units): `align`, then bias, ReLU and the maximum over each text's tokens."""
    sides = zip(align(tokens, marks, bonus, focus, kernel, product), marks, strict=True)
    return [pool_max(ops.relu(products + bias), each[:, :, PRESENT]) for products, each in sides]


def pool_max(tokens: Tensor, present: Tensor) -> Tensor:
    """No value is negative, so padding that is zero never wins."""
    return ops.max(by_text(tokens, present) * present[:, :, None], axis=1)
