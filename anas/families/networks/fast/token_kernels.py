"""Compiled loops for the steps that work on each token. They skip the padding, and leave zeros for it."""

import numpy as np

from anas.families.networks.fast.kernels import Floats, Ints, compiled


@compiled
def _length(present: Floats) -> int:
    length = 0
    while length < len(present) and present[length]:
        length += 1
    return length


@compiled
def windows(tokens: Floats, present: Floats) -> Floats:
    (texts, slots), units = present.shape, tokens.shape[1]
    result = np.zeros((len(tokens), 3, units), np.float32)
    for text in range(texts):
        for slot in range(_length(present[text])):
            row = text * slots + slot
            for place in range(slot == slots - 1, 3 - (slot == 0)):
                for unit in range(units):
                    result[row + 1 - place, place, unit] = tokens[row, unit]
    return result.reshape(len(tokens), 3 * units)


@compiled
def windows_gradient(upstream: Floats, present: Floats) -> Floats:
    (texts, slots), units = present.shape, upstream.shape[1] // 3
    parts = upstream.reshape(len(upstream), 3, units)
    gradient = np.zeros((len(upstream), units), np.float32)
    for text in range(texts):
        for slot in range(_length(present[text])):
            row = text * slots + slot
            for place in range(slot == slots - 1, 3 - (slot == 0)):
                for unit in range(units):
                    gradient[row, unit] += parts[row + 1 - place, place, unit]
    return gradient


@compiled
def scatter_sum(upstream: Floats, rows: Ints, row_count: Ints) -> Floats:
    """The gradient of a lookup."""
    gradient = np.zeros((row_count.item(), upstream.shape[1]), np.float32)
    for source in range(len(rows)):
        row = np.uint32(rows[source])
        for unit in range(upstream.shape[1]):
            gradient[row, unit] += upstream[source, unit]
    return gradient
