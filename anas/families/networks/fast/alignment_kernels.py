"""Compiled loops for the alignment, and for the maximum that follows it.

Their views are packed: after one row of zeros come the tokens of each left text and then of each right
text, without padding. `starts` is (2 * pairs + 1,), and says where each text's rows begin.
"""

import numpy as np

from anas.families.networks.fast.kernels import Floats, Ints, compiled

ROWS_A_STEP = 512
"""oneDNN prepares and keeps code for each shape of a product, so rows of zeros keep the shapes few."""
TEXTS_AT_ONCE = 16
"""Their views stay in the processor's cache."""


@compiled
def _products(first: Floats, second: Floats, result: Floats) -> None:
    """Add `first @ second.T` to `result`. Four columns at once share the loads of a row."""
    last = len(second) - 1
    for column in range(0, len(second), 4):
        a = second[column]
        b = second[min(column + 1, last)]
        c = second[min(column + 2, last)]
        d = second[min(column + 3, last)]
        for row in range(len(first)):
            for_a = for_b = for_c = for_d = np.float32(0)
            for unit in range(first.shape[1]):
                value = first[row, unit]
                for_a = for_a + value * a[unit]
                for_b = for_b + value * b[unit]
                for_c = for_c + value * c[unit]
                for_d = for_d + value * d[unit]
            for step, total in enumerate((for_a, for_b, for_c, for_d)):
                if column + step <= last:
                    result[row, column + step] += total


@compiled
def _mix(weights: Floats, tokens: Floats, result: Floats) -> None:
    """Add `weights @ tokens` to `result`. Four tokens at once share the stores of a row."""
    last = len(tokens) - 1
    zero = np.float32(0)
    for column in range(0, len(tokens), 4):
        a = tokens[column]
        b = tokens[min(column + 1, last)]
        c = tokens[min(column + 2, last)]
        d = tokens[min(column + 3, last)]
        for row in range(len(result)):
            of_a = weights[row, column]
            of_b = weights[row, column + 1] if column + 1 <= last else zero
            of_c = weights[row, column + 2] if column + 2 <= last else zero
            of_d = weights[row, column + 3] if column + 3 <= last else zero
            for unit in range(tokens.shape[1]):
                result[row, unit] += of_a * a[unit] + of_b * b[unit] + of_c * c[unit] + of_d * d[unit]


@compiled
def _view(own: Floats, other: Floats, marks: Floats, scores: Floats, weights: Floats, view: Floats) -> None:
    units = own.shape[1]
    for row in range(len(own)):
        top = np.float32(-np.inf)
        total = np.float32(0)
        for column in range(len(other)):
            top = max(top, scores[row, column])
        for column in range(len(other)):
            weights[row, column] = np.exp(max(scores[row, column] - top, np.float32(-30)))
            total += weights[row, column]
        for column in range(len(other)):
            weights[row, column] /= total
    found = np.zeros(own.shape, np.float32)
    _mix(weights, other, found)
    for row in range(len(own)):
        same = view[row]
        gap = view[row, units:]
        product = view[row, 2 * units :]
        for unit in range(units):
            token = own[row, unit]
            match = found[row, unit]
            same[unit] = token
            gap[unit] = abs(token - match)
            product[unit] = token * match
        for mark in range(marks.shape[1]):
            same[3 * units + mark] = marks[row, mark]


@compiled
def _rows(starts: Ints, text: int, first_slot: int) -> tuple[slice, slice]:
    """A text's rows among the padded tokens, and among the packed ones."""
    length = starts[text + 1] - starts[text]
    return slice(first_slot, first_slot + length), slice(starts[text], starts[text + 1])


@compiled
def align(
    left: Floats,
    right: Floats,
    left_marks: Floats,
    right_marks: Floats,
    bonus: Floats,
    focus: Floats,
    starts: Ints,
) -> tuple[Floats, Floats, Floats]:
    """The views; then, for the gradient, each side's attention weights."""
    pairs, left_slots, right_slots = bonus.shape
    views = np.empty(
        (starts[-1] - starts[-1] % -ROWS_A_STEP, 3 * len(focus) + left_marks.shape[2]), np.float32
    )
    views[0] = views[starts[-1] :] = 0
    left_weights = np.zeros((pairs, left_slots, right_slots), np.float32)
    right_weights = np.zeros((pairs, right_slots, left_slots), np.float32)
    for pair in range(pairs):
        a, packed_a = _rows(starts, pair, pair * left_slots)
        b, packed_b = _rows(starts, pairs + pair, pair * right_slots)
        scores = bonus[pair].copy()
        _products(_focused(left[a], focus), right[b], scores)
        _view(left[a], right[b], left_marks[pair], scores, left_weights[pair], views[packed_a])
        _view(right[b], left[a], right_marks[pair], scores.T, right_weights[pair], views[packed_b])
    return views, left_weights, right_weights


@compiled
def _focused(tokens: Floats, focus: Floats) -> Floats:
    result = np.empty(tokens.shape, np.float32)
    for row in range(len(tokens)):
        for unit in range(len(focus)):
            result[row, unit] = tokens[row, unit] * focus[unit]
    return result


@compiled
def _view_gradient(
    upstream: Floats, own: Floats, other: Floats, weights: Floats, for_own: Floats, for_other: Floats
) -> Floats:
    """Adds to the gradients of both sides' tokens, and returns that of the scores."""
    units = own.shape[1]
    found = np.zeros(own.shape, np.float32)
    for_found = np.empty(own.shape, np.float32)
    _mix(weights, other, found)
    for row in range(len(own)):
        same = upstream[row]
        gap = upstream[row, units:]
        product = upstream[row, 2 * units :]
        for unit in range(units):
            token = own[row, unit]
            match = found[row, unit]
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
    upstream: Floats,
    left: Floats,
    right: Floats,
    focus: Floats,
    starts: Ints,
    left_weights: Floats,
    right_weights: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """The gradients of the left tokens, the right tokens, the bonus and the focus."""
    pairs, left_slots, right_slots = left_weights.shape
    for_left = np.zeros(left.shape, np.float32)
    for_right = np.zeros(right.shape, np.float32)
    for_bonus = np.zeros(left_weights.shape, np.float32)
    for_focus = np.zeros(len(focus), np.float32)
    for pair in range(pairs):
        a, packed_a = _rows(starts, pair, pair * left_slots)
        b, packed_b = _rows(starts, pairs + pair, pair * right_slots)
        first = left[a]
        second = right[b]
        for_first = for_left[a]
        for_second = for_right[b]
        of_left = _view_gradient(upstream[packed_a], first, second, left_weights[pair], for_first, for_second)
        of_right = _view_gradient(
            upstream[packed_b], second, first, right_weights[pair], for_second, for_first
        )
        for_scores = for_bonus[pair]
        for row in range(len(first)):
            for column in range(len(second)):
                for_scores[row, column] = of_left[row, column] + of_right[column, row]
        _mix(for_scores.T, _focused(first, focus), for_second)
        for_focused = np.zeros(first.shape, np.float32)
        _mix(for_scores, second, for_focused)
        for row in range(len(first)):
            for unit in range(len(focus)):
                for_first[row, unit] += for_focused[row, unit] * focus[unit]
                for_focus[unit] += for_focused[row, unit] * first[row, unit]
    return for_left, for_right, for_bonus, for_focus


@compiled
def rectified_max(products: Floats, bias: Floats, starts: Ints) -> tuple[Floats, Ints]:
    """For each text and unit, the maximum after bias and ReLU, and the row that holds it or else 0."""
    units = len(bias)
    maxima = np.empty((len(starts) - 1, units), np.float32)
    winners = np.empty((len(starts) - 1, units), np.int32)
    for text in range(len(maxima)):
        for unit in range(units):
            maxima[text, unit] = -bias[unit]
            winners[text, unit] = 0
        for position in range(starts[text], starts[text + 1]):
            row = np.uint32(position)
            for unit in range(units):
                value = products[row, unit]
                top = maxima[text, unit]
                # Without a masked store, as in `gather_max`.
                winners[text, unit] = max(winners[text, unit], np.int32(position if value > top else 0))
                maxima[text, unit] = max(value, top)
        for unit in range(units):
            maxima[text, unit] += bias[unit]
    return maxima, winners


@compiled
def _add_rows(table: Floats, rows: Ints, weights: Floats, count: int, result: Floats) -> None:
    """Add the first `count` of these rows to `result`, weighted. The lists have room for three more."""
    for spare in range(count, count + 3):
        rows[spare] = 0
        weights[spare] = 0
    for at in range(0, count, 4):
        a = table[rows[at]]
        b = table[rows[at + 1]]
        c = table[rows[at + 2]]
        d = table[rows[at + 3]]
        of_a = weights[at]
        of_b = weights[at + 1]
        of_c = weights[at + 2]
        of_d = weights[at + 3]
        for unit in range(len(result)):
            result[unit] += of_a * a[unit] + of_b * b[unit] + of_c * c[unit] + of_d * d[unit]


@compiled
def rectified_max_gradient(
    upstream: Floats, winners: Ints, views: Floats, columns: Floats, starts: Ints
) -> tuple[Floats, Floats, Floats]:
    """The gradients of the views, of the kernel's `columns` and of the bias.

    Each unit hears from one token of a text, so this does a tenth of the work of two matrix products.
    """
    texts, units = upstream.shape
    for_views = np.zeros(views.shape, np.float32)
    for_columns = np.zeros(columns.shape, np.float32)
    for_bias = np.zeros(units, np.float32)
    longest = 1
    for text in range(texts):
        longest = max(longest, starts[text + 1] - starts[text])
    shape = longest, max(units, TEXTS_AT_ONCE) + 3
    rows = np.empty(shape, np.int32)
    flows = np.empty(shape, np.float32)
    counts = np.zeros(longest, np.int64)
    for text in range(texts):
        for unit in range(units):
            if winners[text, unit] > 0:
                slot = winners[text, unit] - starts[text]
                rows[slot, counts[slot]] = unit
                flows[slot, counts[slot]] = upstream[text, unit]
                counts[slot] += 1
        for slot in range(starts[text + 1] - starts[text]):
            _add_rows(columns, rows[slot], flows[slot], counts[slot], for_views[starts[text] + slot])
            counts[slot] = 0
    for first in range(0, texts, TEXTS_AT_ONCE):
        for unit in range(units):
            count = 0
            for text in range(first, min(first + TEXTS_AT_ONCE, texts)):
                if winners[text, unit] > 0:
                    rows[0, count] = winners[text, unit]
                    flows[0, count] = upstream[text, unit]
                    for_bias[unit] += upstream[text, unit]
                    count += 1
            _add_rows(views, rows[0], flows[0], count, for_columns[unit])
    return for_views, for_columns, for_bias
