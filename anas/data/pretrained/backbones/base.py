"""The contract of a published architecture: its layers, and where its weights are."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

from anas.data.pretrained.operations import Operations, Tensor, Weights

Read = Callable[[Mapping[str, str]], Weights]
"""From anas's names for some weights, each with its published name, to their values."""


class Backbone:
    """A stack of transformer layers. A subclass names its weights, and overrides what differs from BERT.

    Pieces are (rows, length, width) throughout. A missing setting raises KeyError.
    """

    prefix: ClassVar[str]
    """Before the published names, in a model that has a head."""
    layer_prefix: ClassVar[str] = "encoder.layer"
    layer_names: ClassVar[Mapping[str, str]]
    """The published names of a layer's query, key, value, mix, mix_norm, expand, reduce and reduce_norm."""
    head_names: ClassVar[Mapping[str, str]]
    """Those of a classifier's two dense layers, pool and classes."""
    table_name: ClassVar[str] = "embeddings.word_embeddings.weight"
    usual_epsilon: ClassVar[float] = 1e-12
    head_activation = "tanh"
    first_position = 0
    """The row of the published position vectors that a text's first piece gets."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = config
        self.layers: int = config["num_hidden_layers"]
        self.width: int = config["hidden_size"]
        self.heads: int = config["num_attention_heads"]
        self.epsilon: float = config.get("layer_norm_eps", self.usual_epsilon)
        self.positions: int = config["max_position_embeddings"] - self.first_position
        """The most pieces in one text."""

    def unsupported(self) -> Iterator[str]:
        """Name each trait of this model that the code below does not reproduce, as in "has ..."."""
        activation = self.config.get("hidden_act", "gelu")
        if activation != "gelu":
            yield f"has the activation {activation}"
        if self.config.get("is_decoder"):
            yield "is a decoder"

    def table_names(self) -> dict[str, str]:
        """The published names of the vectors that are added to a word's: positions, types, both or none."""
        return {"positions": "embeddings.position_embeddings.weight"}

    def module_names(self, layers: int) -> dict[str, str]:
        """The published names of the dense layers and norms, up to that many layers."""
        names = {"norm": "embeddings.LayerNorm"}
        for number in range(layers):
            for own, published in self.layer_names.items():
                names[f"{number}/{own}"] = f"{self.layer_prefix}.{number}.{published}"
        return names

    def weights(self, read: Read, layers: int) -> Weights:
        """Read all that `embed` and the lowest `layers` need, and work out what is constant in them."""
        weights = read(kernels_and_biases(self.module_names(layers)) | self.table_names())
        if "positions" in weights:
            weights["positions"] = weights["positions"][self.first_position :]
        return weights

    def saved(self, read: Read, layers: int, changed: Weights) -> tuple[dict[str, Any], Weights]:
        """Make the config.json and the weights by which `transformers` loads the lowest `layers`.

        `changed` has anas's names, and replaces the table or kernels of the published model.
        """
        tensors: Weights = {}

        def read_and_keep(names: Mapping[str, str]) -> Weights:
            weights = read(names)
            tensors.update((published, weights[own]) for own, published in names.items())
            return weights

        self.weights(read_and_keep, layers)
        names = kernels_and_biases(self.module_names(layers)) | {"table": self.table_name}
        tensors.update((names[own], values) for own, values in changed.items())
        return {**self.config, "num_hidden_layers": layers}, tensors

    def embed(self, ops: Operations, words: Tensor, positions: Tensor, types: Tensor) -> Tensor:
        """Make the first layer's input from each piece's word vector, position and type."""
        pieces = words
        for table, indices in (("positions", positions), ("types", types)):
            if ops.has(table):
                pieces = pieces + ops.take(ops.weight(table), indices)
        return ops.layer_norm(pieces, "norm", self.epsilon)

    def layer(
        self, ops: Operations, pieces: Tensor, number: int, bias: Tensor, *, first_only: bool = False
    ) -> Tensor:
        """Run one layer. `bias` is added to the attention. With `first_only` the result has a length of 1."""

        def by_head(source: Tensor, name: str, order: tuple[int, ...] = (0, 2, 1, 3)) -> Tensor:
            projected = ops.dense(source, f"{number}/{name}")
            return ops.transpose(ops.reshape(projected, (0, 0, self.heads, self.width // self.heads)), order)

        keys = by_head(pieces, "key", (0, 2, 3, 1))
        values = by_head(pieces, "value")
        if first_only:
            pieces = ops.slice(pieces, 0, 1, axis=1)
        scores = self.scores(ops, by_head(pieces, "query"), keys, number)
        mixed = ops.transpose(ops.apply("softmax", scores + bias) @ values, (0, 2, 1, 3))
        mixed = ops.dense(ops.reshape(mixed, (0, 0, self.width)), f"{number}/mix")
        pieces = ops.layer_norm(pieces + mixed, f"{number}/mix_norm", self.epsilon)
        inner = ops.apply("gelu", ops.dense(pieces, f"{number}/expand"))
        reduced = ops.dense(inner, f"{number}/reduce")
        return ops.layer_norm(pieces + reduced, f"{number}/reduce_norm", self.epsilon)

    def scores(self, ops: Operations, queries: Tensor, keys: Tensor, number: int) -> Tensor:
        """Score queries (rows, heads, m, d) against keys (rows, heads, d, n): (rows, heads, m, n)."""
        return (queries @ keys) * (self.width // self.heads) ** -0.5


def kernels_and_biases(modules: Mapping[str, str]) -> dict[str, str]:
    """Turn the names of dense layers and norms into those of their two weights."""
    names = {}
    for own, published in modules.items():
        names[f"{own}/kernel"] = f"{published}.weight"
        names[f"{own}/bias"] = f"{published}.bias"
    return names
