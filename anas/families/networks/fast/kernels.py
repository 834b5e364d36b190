"""Compiled loops for the steps on which TensorFlow's CPU kernels spend many passes over memory."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]

# Reordered arithmetic lets the loops use vector instructions. NaN must still spread, so no full fastmath.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}


def compiled(function: Callable[..., Any]) -> Any:
    try:
        return njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # No folder can be written to, so each process compiles for itself.
        return njit(function, **_OPTIONS)


@compiled
def gather_max(words: Floats, tokens: Ints) -> tuple[Floats, Ints]:
    """For each text and unit, the largest value among the text's words, and that word's place in the text."""
    units = words.shape[1]
    maxima = np.empty((len(tokens), units), np.float32)
    winners = np.empty((len(tokens), units), np.int32)
    for text in range(len(tokens)):
        word = np.uint32(tokens[text, 0])
        for unit in range(units):
            maxima[text, unit] = words[word, unit]
            winners[text, unit] = 0
        for place in range(1, tokens.shape[1]):
            if word == 0:
                break
            word = np.uint32(tokens[text, place])
            for unit in range(units):
                value = words[word, unit]
                top = maxima[text, unit]
                # A choice between old and new would compile to masked stores, slow on AMD processors.
                winners[text, unit] = max(winners[text, unit], np.int32(place if value > top else 0))
                maxima[text, unit] = max(value, top)
    return maxima, winners


@compiled
def gather_max_gradient(upstream: Floats, winners: Ints, tokens: Ints, word_count: Ints) -> Floats:
    gradient = np.zeros((word_count.item(), upstream.shape[1]), np.float32)
    for text in range(len(upstream)):
        for unit in range(upstream.shape[1]):
            word = tokens[text, np.uint32(winners[text, unit])]
            gradient[np.uint32(word), unit] += upstream[text, unit]
    return gradient


@compiled
def scramble(counter: np.uint32) -> np.uint32:
    """A hash of the position stands in for a random generator, which could not use vector instructions."""
    bits = np.uint32(counter * np.uint32(0x9E3779B1))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * np.uint32(0x85EBCA6B))
    return np.uint32(np.uint32(bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))


@compiled
def finish_block(
    product: Floats, bias: Floats, gamma: Floats, beta: Floats, rate: Floats, seed: Ints, epsilon: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Bias, ReLU, dropout and batch normalisation. Also returns what was normalised, and its moments."""
    rows, units = product.shape
    kept = activate(product, bias, rate, seed)
    total = np.zeros(units)
    squares = np.zeros(units)
    for row in range(rows):
        for unit in range(units):
            precise = np.float64(kept[row, unit])
            total[unit] += precise
            squares[unit] += precise * precise
    mean = (total / rows).astype(np.float32)
    variance = np.maximum(squares / rows - (total / rows) ** 2, 0).astype(np.float32)
    scale = gamma / np.sqrt(variance + epsilon.item())
    output = np.empty((rows, units), np.float32)
    for row in range(rows):
        for unit in range(units):
            output[row, unit] = (kept[row, unit] - mean[unit]) * scale[unit] + beta[unit]
    return output, kept, mean, variance


@compiled
def finish_block_gradient(
    upstream: Floats,
    kept: Floats,
    mean: Floats,
    variance: Floats,
    gamma: Floats,
    rate: Floats,
    epsilon: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """The gradients of the product, the bias, gamma and beta."""
    rows, units = upstream.shape
    for_bias, for_gamma, for_beta = np.zeros((3, units), np.float32)
    for row in range(rows):
        for unit in range(units):
            for_beta[unit] += upstream[row, unit]
            for_gamma[unit] += upstream[row, unit] * (kept[row, unit] - mean[unit])
    deviation = np.sqrt(variance + epsilon.item())
    for_gamma /= deviation
    scale = gamma / deviation * np.float32(1 / (1 - rate.item()))
    level = for_beta / np.float32(rows)
    slope = for_gamma / deviation / np.float32(rows)
    for_product = np.empty((rows, units), np.float32)
    for row in range(rows):
        for unit in range(units):
            value = kept[row, unit]
            flow = scale[unit] * (upstream[row, unit] - level[unit] - slope[unit] * (value - mean[unit]))
            for_product[row, unit] = flow if value > 0 else np.float32(0)
        for unit in range(units):
            for_bias[unit] += for_product[row, unit]
    return for_product, for_bias, for_gamma, for_beta


@compiled
def activate(product: Floats, bias: Floats, rate: Floats, seed: Ints) -> Floats:
    """Bias, ReLU and dropout."""
    rows, units = product.shape
    cut = np.uint32(rate.item() * 2.0**32)
    boost = np.float32(1 / (1 - rate.item()))
    kept = np.empty((rows, units), np.float32)
    for row in range(rows):
        first = np.uint32(seed.item() + row * units)
        for unit in range(units):
            value = (product[row, unit] + bias[unit]) * boost
            dropped = (value < 0) | (scramble(np.uint32(first + np.uint32(unit))) < cut)
            kept[row, unit] = np.float32(0) if dropped else value
    return kept


@compiled
def adam(
    values: Floats, gradient: Floats, first_moment: Floats, second_moment: Floats, hyperparameters: Floats
) -> None:
    """Take one step in place. The learning rate in `hyperparameters` is already bias-corrected."""
    learning_rate = hyperparameters[0]
    beta_1 = hyperparameters[1]
    beta_2 = hyperparameters[2]
    epsilon = hyperparameters[3]
    for at in range(len(values)):
        square = gradient[at] * gradient[at]
        first_moment[at] = gradient[at] + beta_1 * (first_moment[at] - gradient[at])
        second_moment[at] = square + beta_2 * (second_moment[at] - square)
        values[at] -= learning_rate * first_moment[at] / (np.sqrt(second_moment[at]) + epsilon)
