"""The network's costly steps in `keras.ops`: what is exported, and what `fused` has to equal."""

import keras
from keras import ops

from anas.features.overlap import MARKS, PRESENT
from anas.training.backend import Tensor

EPSILON = 1e-3
"""Keras's default for batch normalisation."""
# Keras takes no tensor as a seed, but a generator takes one as its state.
_DRAWS = keras.random.SeedGenerator(0)


def lookup(table: Tensor, rows: Tensor) -> Tensor:
    return ops.take(table, rows, axis=0)


def gather_max(words: Tensor, tokens: Tensor) -> Tensor:
    """(words, units) and (texts, length) to (texts, units): the maximum over each text's words."""
    return ops.max(lookup(words, tokens), axis=1)


def activate(product: Tensor, bias: Tensor, rate: Tensor, seed: Tensor) -> Tensor:
    """Bias, ReLU and dropout."""
    _DRAWS.state.assign(ops.stack([seed, seed]))
    keep = keras.random.uniform(ops.shape(product), seed=_DRAWS) >= rate
    return ops.where(keep, ops.relu(product + bias) / (1 - rate), 0.0)


def finish_block(
    product: Tensor, bias: Tensor, gamma: Tensor, beta: Tensor, rate: Tensor, seed: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """`activate`, then normalisation by the batch's mean and variance, which are returned too."""
    kept = activate(product, bias, rate, seed)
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


def align(
    left: Tensor, right: Tensor, left_marks: Tensor, right_marks: Tensor, bonus: Tensor, focus: Tensor
) -> list[Tensor]:
    """For each side, (tokens, 3 * units + marks): each token, compared with what it attends to."""
    marks = left_marks, right_marks
    present = [each[:, :, PRESENT] for each in marks]
    texts = by_text(left, present[0]), by_text(right, present[1])
    scores = ops.matmul(texts[0] * focus, ops.transpose(texts[1], (0, 2, 1))) + bonus
    views = []
    for own, other, facing in [(0, 1, scores), (1, 0, ops.transpose(scores, (0, 2, 1)))]:
        tokens = (left, right)[own]
        found = ops.matmul(attend(facing, present[other][:, None, :]), texts[other])
        found = ops.reshape(found, ops.shape(tokens))
        flat_marks = ops.reshape(marks[own], (-1, len(MARKS)))
        views.append(ops.concatenate([tokens, ops.abs(tokens - found), tokens * found, flat_marks], axis=1))
    return views


def pool_max(tokens: Tensor, present: Tensor) -> Tensor:
    """No value is negative, so padding that is zero never wins."""
    return ops.max(by_text(tokens, present) * present[:, :, None], axis=1)
