"""A transformer's checkpoint: what was trained, and some of its answers, by which an export is checked."""

import io
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anas.data.pretrained.operations import Weights

CHECKING_PAIRS = 48
_OWN = ("word_ids", "pairs", "logits")


class Checkpoint(NamedTuple):
    weights: Weights
    """By their names in `PairTransformer`: those that train, with `centre` and `spread`."""
    word_ids: NDArray[np.int64]
    """Whose vectors `words` holds, after its first row."""
    pairs: NDArray[np.int32]
    logits: NDArray[np.float32]

    def packed(self) -> bytes:
        arrays: dict[str, Any] = self.weights | dict(zip(_OWN, self[1:], strict=True))
        content = io.BytesIO()
        np.savez(content, allow_pickle=False, **arrays)
        return content.getvalue()

    @classmethod
    def unpacked(cls, content: bytes) -> "Checkpoint":
        arrays = dict(np.load(io.BytesIO(content)))
        own = [arrays.pop(name) for name in _OWN]
        return cls(arrays, *own)
