"""A published BERT, RoBERTa or XLM-R model, in the files that Hugging Face serves."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.errors import AnasError

FILES = ("config.json", "model.safetensors", "tokenizer.json")
KINDS = ("bert", "roberta", "xlm-roberta", "camembert")
POOLINGS = {"mean": "mean_tokens", "cls": "cls_token", "max": "max_tokens"}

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
    most_tokens: int
    """In one text of a sentence model, or else in one row."""
    positions: int
    pooling: str | None
    """That of a sentence model."""
    prompt: str
    lower_case: bool
    labels: tuple[str, ...]
    """Those of a classifier."""

    @classmethod
    def open(cls, folder: Path) -> "Pretrained":
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise AnasError(f"{folder} has no {missing[0]}. A pretrained model needs {', '.join(FILES)}.")
        config = _json(folder / "config.json")
        found = config.get("model_type"), config.get("hidden_act", "gelu")
        if (
            found[0] not in KINDS
            or found[1] != "gelu"
            or config.get("position_embedding_type", "absolute") != "absolute"
        ):
            raise AnasError(
                f"{folder} holds a model of type {found[0]} with {found[1]}. A pretrained model must be of "
                f"type {', '.join(KINDS)}, with gelu and absolute positions."
            )
        if (folder / "2_Dense").exists():
            raise AnasError(f"{folder} has a dense layer after its pooling, which anas cannot read.")
        sentence = _json(folder / "sentence_bert_config.json")
        prompts = _json(folder / "config_sentence_transformers.json")
        first = 0 if found[0] == "bert" else config.get("pad_token_id", 1) + 1
        classifies = any(name.endswith("SequenceClassification") for name in config.get("architectures", []))
        try:
            positions = config["max_position_embeddings"] - first
            return cls(
                folder=folder,
                layers=config["num_hidden_layers"],
                width=config["hidden_size"],
                inner_width=config["intermediate_size"],
                heads=config["num_attention_heads"],
                epsilon=config.get("layer_norm_eps", 1e-12),
                first_position=first,
                most_tokens=min(sentence.get("max_seq_length") or positions, positions),
                positions=positions,
                pooling=_pooling(folder),
                # Models that tell queries from documents are told to read two texts of one kind as queries.
                prompt=(prompts.get("prompts") or {}).get(prompts.get("default_prompt_name") or "query", ""),
                lower_case=sentence.get("do_lower_case", False),
                labels=tuple(
                    name.lower()
                    for _, name in sorted(config.get("id2label", {}).items(), key=lambda each: int(each[0]))
                    if classifies
                ),
            )
        except KeyError as error:
            raise AnasError(f"{folder / 'config.json'} does not give {error}.") from None

    @property
    def tokenizer(self) -> bytes:
        """With the model's prompt and lower-casing made part of it."""
        content = (self.folder / "tokenizer.json").read_bytes()
        steps: list[Any] = [{"type": "Prepend", "prepend": self.prompt}] if self.prompt else []
        steps += [{"type": "Lowercase"}] * self.lower_case
        if not steps:
            return content
        tokenizer = _json(self.folder / "tokenizer.json")
        steps += filter(None, [tokenizer.get("normalizer")])
        return json.dumps(tokenizer | {"normalizer": {"type": "Sequence", "normalizers": steps}}).encode()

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


def _pooling(folder: Path) -> str | None:
    config = _json(folder / "1_Pooling" / "config.json")
    if not config:
        return None
    for name, key in POOLINGS.items():
        if config.get(f"pooling_mode_{key}") or config.get("pooling_mode") == name:
            return name
    raise AnasError(f"{folder} pools its word pieces by none of {', '.join(POOLINGS)}.")


def _json(path: Path) -> dict[str, Any]:
    """Empty where there is no such file."""
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise AnasError(f"{path} is not a JSON object: {error}") from None
