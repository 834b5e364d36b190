"""Grown trees as plain arrays, whichever library grew them. This is their checkpoint."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

INPUTS = ("order", "overlap")
"""The arrays of a batch that are a pair's features, side by side. An encoder's come last, unread."""
LEAST_SHARE = 0.005
"""A forest is never surer than this, or its logit could be infinite."""


@dataclass(frozen=True)
class Nodes:
    """A pair goes to the first child if its feature is at most the threshold. A leaf is its own child."""

    features: NDArray[np.int32]
    thresholds: NDArray[np.float32]
    children: NDArray[np.int32]
    """(nodes, 2)"""
    values: NDArray[np.float32]
    roots: NDArray[np.int32]
    """Each tree's nodes follow its root."""
    sums_to_share: bool
    """Whether the values of a pair's leaves add up to a probability, and not to a logit."""

    @classmethod
    def join(cls, trees: Sequence[Sequence[Any]], *, sums_to_share: bool) -> "Nodes":
        """Each tree is its features, thresholds, children (negative for a leaf's) and values."""
        features, thresholds, children, values = (
            np.concatenate(column) for column in zip(*trees, strict=True)
        )
        sizes = [len(tree[0]) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.where(
            children < 0, np.arange(len(values))[:, None], children + np.repeat(roots, sizes)[:, None]
        )
        return cls(
            features.clip(min=0).astype(np.int32),
            thresholds.astype(np.float32),
            children.astype(np.int32),
            values.astype(np.float32),
            roots.astype(np.int32),
            sums_to_share,
        )

    @property
    def is_leaf(self) -> NDArray[np.bool_]:
        return np.asarray(self.children[:, 0] == np.arange(len(self.children)))

    @property
    def depth(self) -> int:
        level = self.roots
        depth = 0
        leaves = self.is_leaf
        while len(level := self.children[level[~leaves[level]]].ravel()):
            depth += 1
        return depth

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, **vars(self))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Nodes":
        arrays = dict(np.load(io.BytesIO(content)))
        return cls(sums_to_share=bool(arrays.pop("sums_to_share")), **arrays)
