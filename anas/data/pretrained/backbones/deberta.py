"""DeBERTa v2 and v3, whose attention also compares each piece with a vector for the other's distance.

A layer's projections of those vectors are worked out once, from the published weights. Fine-tuning adapts
the projections of the pieces alone, so they stay constant in trained layers too.
"""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from anas.data.pretrained.backbones.base import Backbone, Read, kernels_and_biases
from anas.data.pretrained.backbones.bert import Bert
from anas.data.pretrained.operations import Operations, Tensor, Weights

_PROJECTIONS = {"c2p": "key", "p2c": "query"}
"""The role of the distance's vector in each term: content to position, and position to content."""


class Deberta(Backbone):
    prefix = "deberta."
    layer_names: ClassVar[Mapping[str, str]] = {
        **Bert.layer_names,
        "query": "attention.self.query_proj",
        "key": "attention.self.key_proj",
        "value": "attention.self.value_proj",
    }
    head_names = Bert.head_names
    usual_epsilon = 1e-7

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config)
        self.head_activation = config.get("pooler_hidden_act", "gelu")
        terms = config.get("pos_att_type") or ()
        self._roles = [role for term, role in _PROJECTIONS.items() if term in terms]
        self._shared = bool(config.get("share_att_key"))

    def unsupported(self) -> Iterator[str]:
        yield from super().unsupported()
        if not self.config.get("relative_attention"):
            yield "has no relative attention"
        if self.config.get("conv_kernel_size", 0) > 0:
            yield "has a convolution after its first layer"
        if self.config.get("embedding_size", self.width) != self.width:
            yield "has word vectors of another width than its layers"
        if self.config.get("attention_head_size", self.width // self.heads) * self.heads != self.width:
            yield "has attention of another width than its layers"
        if self.head_activation not in ("gelu", "relu", "tanh"):
            yield f"has the activation {self.head_activation}"

    def table_names(self) -> dict[str, str]:
        names = super().table_names() if self.config.get("position_biased_input", True) else {}
        if self.config.get("type_vocab_size", 0) > 0:
            names["types"] = "embeddings.token_type_embeddings.weight"
        return names

    def weights(self, read: Read, layers: int) -> Weights:
        weights = super().weights(read, layers)
        vectors = self._distance_vectors(read)
        for number in range(layers):
            for role in self._roles:
                name = self._projection_name(number, role, self._shared)
                dense = read(kernels_and_biases({"dense": name}))
                weights[f"{number}/distance_{role}"] = vectors @ dense["dense/kernel"].T + dense["dense/bias"]
        return weights

    def saved(self, read: Read, layers: int, changed: Weights) -> tuple[dict[str, Any], Weights]:
        config, tensors = super().saved(read, layers, changed)
        # The distances keep the published projections, so they no longer share those of the pieces.
        projections = {
            self._projection_name(number, role, shared=False): self._projection_name(
                number, role, self._shared
            )
            for number in range(layers)
            for role in self._roles
        }
        for part in ("weight", "bias"):
            tensors |= read({f"{new}.{part}": f"{old}.{part}" for new, old in projections.items()})
        return config | {"share_att_key": False}, tensors

    def scores(self, ops: Operations, queries: Tensor, keys: Tensor, number: int) -> Tensor:
        query_count = ops.size(queries, 2)
        key_count = ops.size(keys, 3)
        scores = queries @ keys
        if "key" in self._roles:
            # A distance is the query's place less the key's.
            distances = 0 - ops.arange(0 - query_count, key_count)
            products = queries @ self._projected(ops, f"{number}/distance_key", distances)
            scores = scores + _by_place(ops, products, query_count, key_count)
        if "query" in self._roles:
            distances = ops.arange(0 - key_count, query_count)
            projected = self._projected(ops, f"{number}/distance_query", distances)
            products = ops.transpose(keys, (0, 1, 3, 2)) @ projected
            scores = scores + ops.transpose(_by_place(ops, products, key_count, query_count), (0, 1, 3, 2))
        return scores * ((1 + len(self._roles)) * self.width // self.heads) ** -0.5

    def _projection_name(self, number: int, role: str, shared: bool) -> str:
        own = "" if shared else "pos_"
        return f"{self.layer_prefix}.{number}.attention.self.{own}{role}_proj"

    def _distance_vectors(self, read: Read) -> NDArray[np.float32]:
        vectors = read({"vectors": "encoder.rel_embeddings.weight"})["vectors"]
        if "layer_norm" not in self.config.get("norm_rel_ebd", "none").lower():
            return vectors
        norm = read(kernels_and_biases({"norm": "encoder.LayerNorm"}))
        centred = vectors - vectors.mean(axis=1, keepdims=True)
        scaled = centred / np.sqrt(centred.var(axis=1, keepdims=True) + self.epsilon)
        return np.asarray(scaled * norm["norm/kernel"] + norm["norm/bias"], np.float32)

    def _projected(self, ops: Operations, name: str, distances: Tensor) -> Tensor:
        """(heads, d, distances)"""
        places = ops.clip(distances, -self.positions, self.positions) + self.positions
        vectors = ops.take(ops.weight(name), ops.take(self._buckets(), places))
        return ops.transpose(ops.reshape(vectors, (0, self.heads, self.width // self.heads)), (1, 2, 0))

    def _buckets(self) -> NDArray[np.int32]:
        """The row of the distance vectors, for each distance from -positions to positions."""
        distances = np.arange(-self.positions, self.positions + 1)
        farthest = self.config.get("max_relative_positions", -1)
        if farthest < 1:
            farthest = self.positions
        span = self.config.get("position_buckets", -1)
        if span < 1:
            span = farthest
        else:
            # Up to half of the span each distance has a row. The other half covers the rest on a log scale.
            near = span // 2
            share = np.log(np.maximum(np.abs(distances), near) / near) / np.log((farthest - 1) / near)
            far = np.sign(distances) * (near + np.ceil(share * (near - 1)))
            distances = np.where(np.abs(distances) <= near, distances, far)
        return np.asarray(np.clip(distances + span, 0, 2 * span - 1), np.int32)


def _by_place(ops: Operations, products: Tensor, own: Tensor, others: Tensor) -> Tensor:
    """From (rows, heads, own, own + others) to (rows, heads, own, others): [i, j] is [i, own + j - i].

    Rows that are read one value shorter than they were written shift by one each, which needs no gather.
    """
    flat = ops.slice(ops.reshape(products, (0, 0, -1)), own, None, axis=2)
    return ops.slice(ops.reshape(flat, (0, 0, own, -1)), 0, others, axis=3)
