"""A published BERT, RoBERTa or XLM-R model, in the files that Hugging Face serves."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.data.pretrained.pipeline import Pipeline, model_name, read_json
from anas.errors import AnasError

FILES = ("config.json", "model.safetensors", "tokenizer.json")
KINDS = ("bert", "roberta", "xlm-roberta", "camembert")
POOLINGS = ("mean", "cls", "max")

Weights = dict[str, NDArray[np.float32]]

_IN_A_LAYER = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "reduce": "output.dense",
    "reduce_norm": "output.LayerNorm",
}


@dataclass(frozen=True)
class Pretrained:
    folder: Path
    layers: int
    width: int
    inner_width: int
    heads: int
    epsilon: float
    first_position: int
    positions: int
    pipeline: Pipeline
    labels: tuple[str, ...]
    """Those of a classifier."""

    @classmethod
    def open(cls, folder: Path) -> "Pretrained":
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise AnasError(f"{folder} has no {missing[0]}. A pretrained model needs {', '.join(FILES)}.")
        config = read_json(folder / "config.json")
        kind = config.get("model_type")
        activation = config.get("hidden_act", "gelu")
        has_positions = config.get("position_embedding_type", "absolute") == "absolute"
        if kind not in KINDS or activation != "gelu" or not has_positions:
            raise AnasError(
                f"{model_name(folder)} is a model of type {kind} with {activation}. A pretrained model must "
                f"be of type {', '.join(KINDS)}, with gelu and absolute positions."
            )
        pipeline = Pipeline.of_folder(folder)
        pipeline.check(POOLINGS)
        first = 0 if kind == "bert" else config.get("pad_token_id", 1) + 1
        try:
            return cls(
                folder=folder,
                layers=config["num_hidden_layers"],
                width=config["hidden_size"],
                inner_width=config["intermediate_size"],
                heads=config["num_attention_heads"],
                epsilon=config.get("layer_norm_eps", 1e-12),
                first_position=first,
                positions=config["max_position_embeddings"] - first,
                pipeline=pipeline,
                labels=_labels(config),
            )
        except KeyError as error:
            raise AnasError(f"{folder / 'config.json'} does not give {error}.") from None

    @property
    def most_tokens(self) -> int:
        """In one text of a sentence model, or else in one row."""
        return self.pipeline.limit(self.positions)

    @property
    def tokenizer(self) -> bytes:
        return self.pipeline.tokenizer(self.folder / "tokenizer.json")

    def table(self) -> NDArray[np.float32]:
        """(pieces, width)"""
        return self._read({"table": "embeddings.word_embeddings.weight"})["table"]

    def weights(self, layers: int, with_head: bool = False) -> Weights:
        """All but the table. Kernels are (outputs, inputs)."""
        names = {"norm": "embeddings.LayerNorm"} | {
            f"{layer}/{own}": f"encoder.layer.{layer}.{theirs}"
            for layer in range(layers)
            for own, theirs in _IN_A_LAYER.items()
        }
        if with_head:
            on_bert = self.first_position == 0
            names["pool"] = "pooler.dense" if on_bert else "classifier.dense"
            names["classes"] = "classifier" if on_bert else "classifier.out_proj"
        weights = self._read(
            {f"{own}/kernel": f"{theirs}.weight" for own, theirs in names.items()}
            | {f"{own}/bias": f"{theirs}.bias" for own, theirs in names.items()}
            | {"positions": "embeddings.position_embeddings.weight"}
            | {"types": "embeddings.token_type_embeddings.weight"}
        )
        weights["positions"] = weights["positions"][self.first_position :]
        return weights

    def _read(self, names: dict[str, str]) -> Weights:
        import ml_dtypes  # noqa: F401  It gives NumPy the type bfloat16.
        from safetensors import SafetensorError, safe_open

        path = self.folder / "model.safetensors"
        try:
            with safe_open(path, "numpy") as file:
                stored = {_plain(name): name for name in file.keys()}  # noqa: SIM118
                return {
                    own: np.asarray(file.get_tensor(stored[theirs]), np.float32)
                    for own, theirs in names.items()
                }
        except SafetensorError as error:
            raise AnasError(f"{path} is damaged: {error}") from None
        except KeyError as error:
            raise AnasError(f"{path} lacks the weight {error}.") from None


def _plain(name: str) -> str:
    """A weight's name without its model's prefix, and with the oldest spellings renewed."""
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


def _labels(config: dict[str, Any]) -> tuple[str, ...]:
    if not any(name.endswith("SequenceClassification") for name in config.get("architectures") or []):
        return ()
    # The transformers library leaves out its default of two unnamed labels.
    unnamed = {number: f"label_{number}" for number in range(config.get("num_labels", 2))}
    names = config.get("id2label") or unnamed
    return tuple(names[number].lower() for number in sorted(names, key=int))
