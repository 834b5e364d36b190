"""The network's two costly steps in `keras.ops`: what is exported, and what `fused` has to equal."""

from typing import Any

import keras
from keras import ops

Tensor = Any
EPSILON = 1e-3
"""Keras's default for batch normalisation."""
# Keras takes no tensor as a seed, but a generator takes one as its state.
_DRAWS = keras.random.SeedGenerator(0)


def gather_max(words: Tensor, tokens: Tensor) -> Tensor:
    """(words, units) and (texts, length) to (texts, units): the maximum over each text's words."""
    return ops.max(ops.take(words, tokens, axis=0), axis=1)


def finish_block(
    product: Tensor, bias: Tensor, gamma: Tensor, beta: Tensor, rate: Tensor, seed: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Bias, ReLU, dropout and normalisation by the batch's mean and variance, which are returned too."""
    _DRAWS.state.assign(ops.stack([seed, seed]))
    keep = keras.random.uniform(ops.shape(product), seed=_DRAWS) >= rate
    kept = ops.where(keep, ops.relu(product + bias) / (1 - rate), 0.0)
    mean, variance = ops.moments(kept, axes=[0])
    return normalize(kept, mean, variance, gamma, beta), mean, variance


def normalize(values: Tensor, mean: Tensor, variance: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    scale = gamma * ops.rsqrt(variance + EPSILON)
    return values * scale + (beta - mean * scale)
