"""Pairs of numbered texts to the arrays that a network takes."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .order import word_order
from .overlap import compare
from .texts import TokenizedTexts

Batch = dict[str, NDArray[Any]]
SIDES = ("left", "right")
WORDS_A_STEP = 128
"""A batch's distinct words are padded to a multiple: oneDNN prepares and keeps code for each shape."""
COMPARED = frozenset(
    {"same", "overlap", *(f"{side}_{name}" for side in SIDES for name in ("marks", "sentence_vectors"))}
)


def make_batch(
    texts: TokenizedTexts, pairs: NDArray[np.integer], *, compared: bool, ordered: bool = False
) -> Batch:
    """`SIDE_tokens` (pairs, length). If `compared`, also `SIDE_sentence_vectors` and what `compare` gives;
    if `ordered`, also `order`.
    """
    batch: Batch = compare(texts, pairs) if compared else {}
    for side, rows in zip(SIDES, pairs.T, strict=False):
        batch[f"{side}_tokens"] = np.ascontiguousarray(texts.tokens(rows))
        if compared:
            batch[f"{side}_sentence_vectors"] = texts.sentence_vectors[rows]
    if ordered:
        batch["order"] = word_order(batch["left_tokens"], batch["right_tokens"], texts.rarity)
    return batch


def batch_with(names: Collection[str], texts: TokenizedTexts, pairs: NDArray[np.integer]) -> Batch:
    """A batch that has these inputs, without the work for others."""
    return make_batch(texts, pairs, compared=not COMPARED.isdisjoint(names), ordered="order" in names)


def with_distinct_words(batch: Batch, ranks: NDArray[np.int32]) -> Batch:
    """Give each side its distinct words once, since what a network makes of a word depends on it alone.

    Adds `SIDE_words` and `SIDE_ranks`, both (words,), to which the tokens then point.
    """
    batch = dict(batch)
    for side in SIDES:
        ids = batch[f"{side}_tokens"]
        present = np.zeros(len(ranks), np.bool_)
        present[0] = present[ids] = True
        words = np.flatnonzero(present).astype(np.int32)
        position = np.empty(len(ranks), np.int32)
        position[words] = np.arange(len(words))
        words = np.pad(words, (0, -len(words) % WORDS_A_STEP))
        batch[f"{side}_words"] = words
        batch[f"{side}_ranks"] = ranks[words]
        batch[f"{side}_tokens"] = position[ids]
    return batch


def with_vectors(batch: Batch, table: NDArray[np.float32], ranks: NDArray[np.int32]) -> Batch:
    """Like `with_distinct_words`, with `SIDE_vectors` (words, dimensions) in place of the words."""
    batch = with_distinct_words(batch, ranks)
    for side in SIDES:
        batch[f"{side}_vectors"] = table.take(batch.pop(f"{side}_words"), axis=0)
    return batch


def group_by_length(
    lengths: NDArray[np.integer], most_pairs: int, most_tokens: int
) -> list[NDArray[np.intp]]:
    """Batches that waste little on padding, as positions in `lengths`, which is (pairs, 2)."""
    left, right = lengths.T
    # The right lengths rise and fall in turn, so that a batch which spans two left lengths is even too.
    order = np.lexsort((np.where(left % 2, right, -right), left))
    room = np.maximum(1 / most_pairs, (left + right + 2)[order] / most_tokens).cumsum()
    return np.split(order, np.flatnonzero(np.diff((room * np.ceil(room[-1]) / room[-1] - 1e-9) // 1)) + 1)
