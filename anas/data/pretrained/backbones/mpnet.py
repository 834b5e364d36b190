"""MPNet: RoBERTa's layers, in which each head also has a bias for the distance between two pieces."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from anas.data.pretrained.backbones.base import Backbone, Read
from anas.data.pretrained.operations import Operations, Tensor, Weights

FARTHEST = 128
"""All greater distances have the same bias."""


class MPNet(Backbone):
    prefix = "mpnet."
    layer_names: ClassVar[Mapping[str, str]] = {
        "query": "attention.attn.q",
        "key": "attention.attn.k",
        "value": "attention.attn.v",
        "mix": "attention.attn.o",
        "mix_norm": "attention.LayerNorm",
        "expand": "intermediate.dense",
        "reduce": "output.dense",
        "reduce_norm": "output.LayerNorm",
    }
    head_names: ClassVar[Mapping[str, str]] = {"pool": "classifier.dense", "classes": "classifier.out_proj"}
    first_position = 2

    def weights(self, read: Read, layers: int) -> Weights:
        by_bucket = read({"bias": "encoder.relative_attention_bias.weight"})["bias"]
        by_offset = by_bucket[_buckets(np.arange(-FARTHEST, FARTHEST + 1))]
        return super().weights(read, layers) | {"offset_bias": by_offset.T}

    def scores(self, ops: Operations, queries: Tensor, keys: Tensor, number: int) -> Tensor:
        query_places = ops.expand_dims(ops.arange(0, ops.size(queries, 2)), (1,))
        offsets = ops.arange(0, ops.size(keys, 3)) - query_places
        columns = ops.clip(offsets, -FARTHEST, FARTHEST) + FARTHEST
        bias = ops.take(ops.weight("offset_bias"), columns, axis=1)
        return super().scores(ops, queries, keys, number) + bias


def _buckets(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each direction has 16: one for each distance below 8, and then two for each doubling."""
    distances = np.abs(offsets)
    far = 8 + np.floor(2 * np.log2(np.maximum(distances, 8) / 8)).astype(np.int64)
    buckets = np.where(distances < 8, distances, np.minimum(far, 15))
    return np.where(offsets > 0, 16 + buckets, buckets)
