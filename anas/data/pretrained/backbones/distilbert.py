"""DistilBERT: BERT without types of pieces, under other names."""

from collections.abc import Mapping
from typing import Any, ClassVar

from anas.data.pretrained.backbones.base import Backbone, Read
from anas.data.pretrained.operations import Weights


class DistilBert(Backbone):
    prefix = "distilbert."
    layer_prefix = "transformer.layer"
    layer_names: ClassVar[Mapping[str, str]] = {
        "query": "attention.q_lin",
        "key": "attention.k_lin",
        "value": "attention.v_lin",
        "mix": "attention.out_lin",
        "mix_norm": "sa_layer_norm",
        "expand": "ffn.lin1",
        "reduce": "ffn.lin2",
        "reduce_norm": "output_layer_norm",
    }
    head_names: ClassVar[Mapping[str, str]] = {"pool": "pre_classifier", "classes": "classifier"}
    head_activation = "relu"

    def __init__(self, config: Mapping[str, Any]) -> None:
        as_in_bert = {
            "num_hidden_layers": config["n_layers"],
            "hidden_size": config["dim"],
            "num_attention_heads": config["n_heads"],
            "hidden_act": config.get("activation", "gelu"),
            "layer_norm_eps": self.usual_epsilon,
        }
        super().__init__({**config, **as_in_bert})

    def saved(self, read: Read, layers: int, changed: Weights) -> tuple[dict[str, Any], Weights]:
        config, tensors = super().saved(read, layers, changed)
        return config | {"n_layers": layers}, tensors
