"""A published model, in the files that Hugging Face serves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from anas.data.pretrained.backbones import BACKBONES
from anas.data.pretrained.backbones.base import Backbone, kernels_and_biases
from anas.data.pretrained.operations import UNSEEN, Operations, Tensor, Weights
from anas.data.pretrained.pipeline import (
    WEIGHTS_FILE,
    SentencePipeline,
    cannot_reproduce,
    model_name,
    read_json,
)
from anas.data.pretrained.weights_file import StoredTable, read_weights
from anas.errors import AnasError

FILES = ("config.json", WEIGHTS_FILE, "tokenizer.json")
POOLINGS = ("mean", "cls", "max")


@dataclass(frozen=True)
class Pretrained:
    """All that frozen use, training and export know of a model. Get one from `open`."""

    folder: Path
    changed: int
    """When its weights were written. With the folder, it tells whether two models are the same."""
    backbone: Backbone = field(compare=False)
    pipeline: SentencePipeline = field(compare=False)
    labels: tuple[str, ...]
    """Those of a classifier."""

    @classmethod
    def open(cls, folder: Path) -> "Pretrained":
        """Read a model's settings, and refuse it unless anas can reproduce its outputs."""
        missing = [name for name in FILES if not (folder / name).is_file()]
        if missing:
            raise AnasError(f"{folder} has no {missing[0]}. A pretrained model needs {', '.join(FILES)}.")
        config = read_json(folder / "config.json")
        backbone = _backbone(folder, config)
        pipeline = SentencePipeline.of_folder(folder)
        pipeline.check(POOLINGS, allow_dense=True)
        return cls(folder, (folder / WEIGHTS_FILE).stat().st_mtime_ns, backbone, pipeline, _labels(config))

    @property
    def most_tokens(self) -> int:
        """In one text of a sentence model, or else in one row."""
        return self.pipeline.limit(self.backbone.positions)

    @property
    def dimensions(self) -> int:
        """Of a text's vector."""
        return self.pipeline.dense[-1].outputs if self.pipeline.dense else self.backbone.width

    @property
    def tokenizer(self) -> bytes:
        return self.pipeline.tokenizer(self.folder / "tokenizer.json")

    def table(self) -> StoredTable:
        """The word vectors: (pieces, width)."""
        return StoredTable(self.folder / WEIGHTS_FILE, self.backbone.table_name, self.backbone.prefix)

    def weights(self, layers: int, with_head: bool = False) -> Weights:
        """Read all but the table, up to that many layers. Kernels are (outputs, inputs)."""
        weights = self.backbone.weights(self.read, layers)
        if with_head:
            weights |= self.read(kernels_and_biases(self.backbone.head_names))
        for number, dense in enumerate(self.pipeline.dense):
            names = kernels_and_biases({f"dense{number}": "linear"})
            if not dense.has_bias:
                del names[f"dense{number}/bias"]
                weights[f"dense{number}/bias"] = np.zeros(dense.outputs, np.float32)
            weights |= read_weights(dense.folder / WEIGHTS_FILE, names, "")
        return weights

    def read(self, names: Mapping[str, str]) -> Weights:
        """Read the weights whose published names are the values of `names`, under its keys."""
        return read_weights(self.folder / WEIGHTS_FILE, names, self.backbone.prefix)

    def text_vectors(self, ops: Operations, pieces: Tensor, chosen: Tensor) -> Tensor:
        """Make (rows, dimensions) of the top layer's pieces where `chosen`, of shape (rows, length), is 1."""
        vectors = pooled(ops, pieces, chosen, self.pipeline.pooling or "mean")
        for number, dense in enumerate(self.pipeline.dense):
            vectors = ops.apply(dense.activation, ops.dense(vectors, f"dense{number}"))
        return vectors


def pooled(ops: Operations, pieces: Tensor, chosen: Tensor, pooling: str) -> Tensor:
    """Pool the pieces where `chosen`, of shape (rows, length), is 1 by one of `POOLINGS`: (rows, width)."""
    chosen = ops.expand_dims(chosen, (2,))
    if pooling == "max":
        return ops.max(pieces + (1.0 - chosen) * UNSEEN, axis=1)
    if pooling == "cls":
        chosen = chosen * ops.equal(ops.cumsum(chosen, axis=1), np.float32(1))
    return ops.sum(pieces * chosen, axis=1) / ops.sum(chosen, axis=1)


def _backbone(folder: Path, config: Mapping[str, Any]) -> Backbone:
    kind = str(config.get("model_type"))
    if kind not in BACKBONES:
        raise AnasError(
            f"{model_name(folder)} is a model of type {kind}. "
            f"A pretrained model must be of type {', '.join(BACKBONES)}."
        )
    try:
        backbone = BACKBONES[kind](config)
    except KeyError as error:
        raise AnasError(f"{folder / 'config.json'} does not give {error}.") from None
    for trait in backbone.unsupported():
        raise cannot_reproduce(model_name(folder), trait)
    return backbone


def _labels(config: dict[str, Any]) -> tuple[str, ...]:
    if not any(name.endswith("SequenceClassification") for name in config.get("architectures") or []):
        return ()
    # The transformers library leaves out its default of two unnamed labels.
    unnamed = {number: f"label_{number}" for number in range(config.get("num_labels", 2))}
    names = config.get("id2label") or unnamed
    return tuple(names[number].lower() for number in sorted(names, key=int))
