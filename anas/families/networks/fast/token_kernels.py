"""Compiled loops for the steps that work on each token. They skip the padding, and leave zeros for it."""

import numpy as np

from anas.families.networks.fast.kernels import Floats, Ints, compiled, scramble


@compiled
def _length(present: Floats) -> int:
    length = 0
    while length < len(present) and present[length]:
        length += 1
    return length


@compiled
def windows(tokens: Floats, present: Floats) -> Floats:
    texts, slots = present.shape
    units = tokens.shape[1]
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
    texts, slots = present.shape
    units = upstream.shape[1] // 3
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
def convolve_words(
    words: Floats, parts: Floats, bias: Floats, tokens: Ints, present: Floats, rate: Floats, seed: Ints
) -> Floats:
    """`parts` is (words, 3 * units): what a word adds to the token after it, to itself and to that before."""
    texts, slots = tokens.shape
    units = len(bias)
    cut = np.uint32(rate.item() * 2.0**32)
    boost = np.float32(1 / (1 - rate.item()))
    result = np.zeros((texts * slots, units), np.float32)
    nothing = np.zeros(units, np.float32)
    for text in range(texts):
        length = _length(present[text])
        for slot in range(length):
            row = text * slots + slot
            word = words[tokens[text, slot]]
            middle = parts[tokens[text, slot], units:]
            before = parts[tokens[text, slot - 1]] if slot else nothing
            after = parts[tokens[text, slot + 1], 2 * units :] if slot + 1 < length else nothing
            first = np.uint32(seed.item() + row * units)
            for unit in range(units):
                value = (before[unit] + middle[unit] + after[unit] + bias[unit]) * boost
                dropped = (value < 0) | (scramble(np.uint32(first + np.uint32(unit))) < cut)
                result[row, unit] = word[unit] + (np.float32(0) if dropped else value)
    return result


@compiled
def convolve_words_gradient(
    upstream: Floats, result: Floats, words: Floats, tokens: Ints, present: Floats, rate: Floats
) -> tuple[Floats, Floats, Floats]:
    """The gradients of the words, the parts and the bias."""
    texts, slots = tokens.shape
    units = words.shape[1]
    boost = np.float32(1 / (1 - rate.item()))
    for_words = np.zeros(words.shape, np.float32)
    for_parts = np.zeros((len(words), 3, units), np.float32)
    for_bias = np.zeros(units, np.float32)
    flow = np.empty(units, np.float32)
    for text in range(texts):
        length = _length(present[text])
        for slot in range(length):
            row = text * slots + slot
            word = np.uint32(tokens[text, slot])
            for unit in range(units):
                flow[unit] = upstream[row, unit] * boost * np.float32(result[row, unit] > words[word, unit])
            for unit in range(units):
                for_words[word, unit] += upstream[row, unit]
                for_bias[unit] += flow[unit]
            for place in range(slot == 0, 3 - (slot == length - 1)):
                source = np.uint32(tokens[text, slot + place - 1])
                for unit in range(units):
                    for_parts[source, place, unit] += flow[unit]
    return for_words, for_parts.reshape(len(words), 3 * units), for_bias


@compiled
def scatter_sum(upstream: Floats, rows: Ints, row_count: Ints) -> Floats:
    """The gradient of a lookup."""
    gradient = np.zeros((row_count.item(), upstream.shape[1]), np.float32)
    for source in range(len(rows)):
        row = np.uint32(rows[source])
        for unit in range(upstream.shape[1]):
            gradient[row, unit] += upstream[source, unit]
    return gradient
