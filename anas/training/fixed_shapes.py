"""Batches padded to a few shapes, since XLA compiles anew for each."""

import numpy as np

from anas.features.batches import SIDES, Batch

FEWEST_TOKENS = 16
_OF_WORDS = frozenset(f"{side}_{name}" for side in SIDES for name in ("vectors", "ranks"))


def padded(batch: Batch, most_tokens: int | None = None) -> Batch:
    """Added rows repeat the real ones, which keeps the batch's statistics about right.

    Added tokens are marked as absent, and repeat the last one, which leaves a maximum as it is.
    """
    rows, tokens = map(_power_of_two, np.max([batch[f"{side}_tokens"].shape for side in SIDES], axis=0))
    tokens = min(max(tokens, FEWEST_TOKENS), most_tokens or tokens + FEWEST_TOKENS)
    words = _power_of_two(max(len(batch[f"{side}_ranks"]) for side in SIDES))
    result = {}
    for name, array in batch.items():
        token_axes = 2 if name == "same" else int(name.endswith(("_tokens", "_marks")))
        margins = [
            (0, tokens - size if 0 < axis <= token_axes else 0) for axis, size in enumerate(array.shape)
        ]
        wide = np.pad(array, margins, "edge" if name.endswith("_tokens") else "constant")
        result[name] = wide.take(np.arange(words if name in _OF_WORDS else rows), axis=0, mode="wrap")
    return result


def _power_of_two(size: int) -> int:
    return 1 << int(size - 1).bit_length()
