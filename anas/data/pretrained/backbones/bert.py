"""BERT, and RoBERTa with its multilingual kin. MiniLM and E5 are of these types."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from anas.data.pretrained.backbones.base import Backbone


class Bert(Backbone):
    prefix = "bert."
    layer_names: ClassVar[Mapping[str, str]] = {
        "query": "attention.self.query",
        "key": "attention.self.key",
        "value": "attention.self.value",
        "mix": "attention.output.dense",
        "mix_norm": "attention.output.LayerNorm",
        "expand": "intermediate.dense",
        "reduce": "output.dense",
        "reduce_norm": "output.LayerNorm",
    }
    head_names: ClassVar[Mapping[str, str]] = {"pool": "pooler.dense", "classes": "classifier"}

    def unsupported(self) -> Iterator[str]:
        yield from super().unsupported()
        kind = self.config.get("position_embedding_type", "absolute")
        if kind != "absolute":
            yield f"has positions of the type {kind}"

    def table_names(self) -> dict[str, str]:
        return super().table_names() | {"types": "embeddings.token_type_embeddings.weight"}


class Roberta(Bert):
    prefix = "roberta."
    head_names: ClassVar[Mapping[str, str]] = {"pool": "classifier.dense", "classes": "classifier.out_proj"}

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.first_position = config.get("pad_token_id", 1) + 1
        super().__init__(config)
