"""Numbered texts to the arrays that a network takes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Batch = dict[str, NDArray[Any]]
SIDES = ("left", "right")


def make_batch(table: NDArray[np.float32], left: NDArray[np.int32], right: NDArray[np.int32]) -> Batch:
    """Give each side its distinct words once, since what a network makes of a word depends on it alone.

    `left` and `right` are (pairs, max_tokens) rows of `table`, padded with 0. For each side the batch has
    `SIDE_vectors`, (distinct words, dimensions), and `SIDE_tokens`, (pairs, length) rows of those vectors.
    Row 0 is the padding.
    """
    batch: Batch = {}
    for side, ids in zip(SIDES, (left, right), strict=True):
        # In the paper's network padding takes part in the maximum, so one column of it has to stay.
        ids = ids[:, : np.count_nonzero(ids.any(axis=0)) + 1]
        present = np.zeros(len(table), np.bool_)
        present[0] = present[ids] = True
        words = np.flatnonzero(present)
        position = np.empty(len(table), np.int32)
        position[words] = np.arange(len(words))
        batch[f"{side}_vectors"] = table.take(words, axis=0)
        batch[f"{side}_tokens"] = position[ids]
    return batch
