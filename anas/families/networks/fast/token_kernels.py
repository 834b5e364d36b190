"""Compiled loops for the steps that work on each token. They skip the padding, and leave zeros for it."""

import numpy as np

from anas.families.networks.fast.kernels import Floats, Ints, compiled
from anas.features.overlap import PRESENT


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
def _products(first: Floats, second: Floats, result: Floats) -> None:
    """Add `first @ second.T` to `result`."""
    for row in range(len(first)):
        for column in range(len(second)):
            total = np.float32(0)
            for unit in range(first.shape[1]):
                total += first[row, unit] * second[column, unit]
            result[row, column] += total


@compiled
def _mix(weights: Floats, tokens: Floats, result: Floats) -> None:
    """Add `weights @ tokens` to `result`."""
    for row in range(len(result)):
        for column in range(len(tokens)):
            weight = weights[row, column]
            for unit in range(tokens.shape[1]):
                result[row, unit] += weight * tokens[column, unit]


@compiled
def _view(own: Floats, other: Floats, scores: Floats, weights: Floats, found: Floats, view: Floats) -> None:
    units = own.shape[1]
    for row in range(len(own) if len(other) else 0):
        top, total = scores[row, : len(other)].max(), np.float32(0)
        for column in range(len(other)):
            weights[row, column] = np.exp(max(scores[row, column] - top, np.float32(-30)))
            total += weights[row, column]
        for column in range(len(other)):
            weights[row, column] /= total
    _mix(weights, other, found)
    for row in range(len(own)):
        same, gap, product = view[row], view[row, units:], view[row, 2 * units :]
        for unit in range(units):
            token, match = own[row, unit], found[row, unit]
            same[unit], gap[unit], product[unit] = token, abs(token - match), token * match


@compiled
def align(
    left: Floats, right: Floats, left_marks: Floats, right_marks: Floats, bonus: Floats, focus: Floats
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats]:
    """The two views; then, for the gradient, each side's attention weights and what they found."""
    (pairs, left_slots, right_slots), units, marks = bonus.shape, len(focus), left_marks.shape[2]
    left_view = np.zeros((len(left), 3 * units + marks), np.float32)
    right_view = np.zeros((len(right), 3 * units + marks), np.float32)
    left_view[:, 3 * units :] = left_marks.reshape(-1, marks)
    right_view[:, 3 * units :] = right_marks.reshape(-1, marks)
    left_weights = np.zeros((pairs, left_slots, right_slots), np.float32)
    right_weights = np.zeros((pairs, right_slots, left_slots), np.float32)
    left_found, right_found = np.zeros(left.shape, np.float32), np.zeros(right.shape, np.float32)
    for pair in range(pairs):
        a = slice(pair * left_slots, pair * left_slots + _length(left_marks[pair, :, PRESENT]))
        b = slice(pair * right_slots, pair * right_slots + _length(right_marks[pair, :, PRESENT]))
        scores = bonus[pair].copy()
        _products(left[a] * focus, right[b], scores)
        _view(left[a], right[b], scores, left_weights[pair], left_found[a], left_view[a])
        _view(right[b], left[a], scores.T.copy(), right_weights[pair], right_found[b], right_view[b])
    return left_view, right_view, left_weights, right_weights, left_found, right_found


@compiled
def _view_gradient(
    upstream: Floats,
    own: Floats,
    other: Floats,
    weights: Floats,
    found: Floats,
    for_own: Floats,
    for_other: Floats,
) -> Floats:
    """Adds to the gradients of both sides' tokens, and returns that of the scores."""
    units = own.shape[1]
    for_found = np.empty(own.shape, np.float32)
    for row in range(len(own)):
        same, gap, product = upstream[row], upstream[row, units:], upstream[row, 2 * units :]
        for unit in range(units):
            token, match = own[row, unit], found[row, unit]
            flow = gap[unit] * (np.float32(token > match) - np.float32(token < match))
            for_own[row, unit] += same[unit] + flow + product[unit] * match
            for_found[row, unit] = product[unit] * token - flow
    _mix(weights.T, for_found, for_other)
    for_scores = np.zeros((len(own), len(other)), np.float32)
    _products(for_found, other, for_scores)
    for row in range(len(own)):
        level = np.float32(0)
        for column in range(len(other)):
            level += for_scores[row, column] * weights[row, column]
        for column in range(len(other)):
            for_scores[row, column] = weights[row, column] * (for_scores[row, column] - level)
    return for_scores


@compiled
def align_gradient(
    left_upstream: Floats,
    right_upstream: Floats,
    left: Floats,
    right: Floats,
    left_marks: Floats,
    right_marks: Floats,
    focus: Floats,
    left_weights: Floats,
    right_weights: Floats,
    left_found: Floats,
    right_found: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """The gradients of the left tokens, the right tokens, the bonus and the focus."""
    pairs, left_slots, right_slots = left_weights.shape
    for_left, for_right = np.zeros(left.shape, np.float32), np.zeros(right.shape, np.float32)
    for_bonus, for_focus = np.zeros(left_weights.shape, np.float32), np.zeros(len(focus), np.float32)
    for pair in range(pairs):
        a = slice(pair * left_slots, pair * left_slots + _length(left_marks[pair, :, PRESENT]))
        b = slice(pair * right_slots, pair * right_slots + _length(right_marks[pair, :, PRESENT]))
        first, second, for_first, for_second = left[a], right[b], for_left[a], for_right[b]
        for_scores = _view_gradient(
            left_upstream[a], first, second, left_weights[pair], left_found[a], for_first, for_second
        )
        for_scores += _view_gradient(
            right_upstream[b], second, first, right_weights[pair], right_found[b], for_second, for_first
        ).T
        for_bonus[pair, : len(first), : len(second)] = for_scores
        _mix(for_scores.T, first * focus, for_second)
        for_focused = np.zeros(first.shape, np.float32)
        _mix(for_scores, second, for_focused)
        for row in range(len(first)):
            for unit in range(len(focus)):
                for_first[row, unit] += for_focused[row, unit] * focus[unit]
                for_focus[unit] += for_focused[row, unit] * first[row, unit]
    return for_left, for_right, for_bonus, for_focus


@compiled
def scatter_sum(upstream: Floats, rows: Ints, row_count: Ints) -> Floats:
    """The gradient of a lookup."""
    gradient = np.zeros((row_count.item(), upstream.shape[1]), np.float32)
    for source in range(len(rows)):
        row = np.uint32(rows[source])
        for unit in range(upstream.shape[1]):
            gradient[row, unit] += upstream[source, unit]
    return gradient
