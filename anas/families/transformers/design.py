"""A candidate's settings, worked out for its starting model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anas.data.labels import known_label
from anas.data.pretrained.folder import Pretrained
from anas.data.pretrained.operations import Weights
from anas.errors import AnasError
from anas.features.pieces import InputFormat

ADAPTED = ("query", "key", "value", "mix", "expand", "reduce")
"""The dense layers of a trained transformer layer."""
ADAPTER_GAIN = 32
"""Over the rank, it scales an adapter, so that one learning rate suits every rank."""


@dataclass(frozen=True, kw_only=True)
class Design:
    model: Pretrained
    reading: InputFormat
    layers: int
    frozen: int
    rank: int
    words: bool
    """Whether the vectors of the training text's word pieces are trained."""

    @property
    def has_classifier(self) -> bool:
        """Whether it starts from the model's own classifier, which reads the top layer's first piece."""
        has_all_layers = self.layers == self.model.backbone.layers
        return self.reading.layout == "joint" and bool(self.model.labels) and has_all_layers

    def weights(self) -> Weights:
        weights = self.model.weights(self.layers, with_head=self.has_classifier)
        if self.has_classifier:
            weights["prior"] = _sameness(self.model) @ weights.pop("classes/kernel")
        return weights


def _sameness(model: Pretrained) -> NDArray[np.float32]:
    """Weights for a classifier's logits: that of the class which says "same", less the others' mean."""
    labels = model.labels
    same = [place for place, label in enumerate(labels) if len(labels) == 1 or _says_same(label, labels)]
    if len(same) != 1:
        raise AnasError(
            f"{model.pipeline.name} has the classes {', '.join(labels)}, and their names do not tell "
            "which one means that two texts match. Choose another model, or name them in its id2label."
        )
    weights = np.full(len(labels), -1 / max(1, len(labels) - 1), np.float32)
    weights[same] = 1
    return weights


def _says_same(label: str, labels: tuple[str, ...]) -> bool:
    if labels == ("label_0", "label_1"):
        return label == "label_1"
    is_negated = any(f"{negation}_{label}" in labels for negation in ("no", "non", "not"))
    return label in ("entailment", "relevant") or is_negated or known_label(label) == 1
