"""Batches padded to a few shapes, since XLA compiles anew for each."""

from collections.abc import Sequence

import numpy as np

from anas.features.batches import SIDES, Batch

FEWEST_TOKENS = 16


def shape_for(batches: Sequence[Batch], most_tokens: int | None = None) -> tuple[int, int]:
    """Rows and tokens that hold each of the batches."""
    shapes = [batch[f"{side}_tokens"].shape for batch in batches for side in SIDES]
    rows, tokens = (1 << int(size - 1).bit_length() for size in np.max(shapes, axis=0))
    return rows, min(max(tokens, FEWEST_TOKENS), most_tokens or tokens + FEWEST_TOKENS)


def padded(batch: Batch, rows: int, tokens: int) -> Batch:
    """Added rows repeat the real ones, which keeps the batch's statistics about right.

    Added tokens are marked as absent, and repeat the last one, which leaves a maximum as it is.
    """
    result = {}
    for name, array in batch.items():
        token_axes = 2 if name == "same" else int(name.endswith(("_tokens", "_marks")))
        margins = [
            (0, tokens - size if 0 < axis <= token_axes else 0) for axis, size in enumerate(array.shape)
        ]
        wide = np.pad(array, margins, "edge" if name.endswith("_tokens") else "constant")
        result[name] = wide.take(np.arange(rows), axis=0, mode="wrap")
    return result
