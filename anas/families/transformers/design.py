"""A candidate's settings, worked out for its starting model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anas.data.pretrained.folder import Pretrained, Weights
from anas.features.pieces import Reading

ADAPTED = ("query", "key", "value", "mix", "expand", "reduce")
"""The dense layers of a trained transformer layer."""
ADAPTER_GAIN = 32
"""Over the rank, it scales an adapter, so that one learning rate suits every rank."""


@dataclass(frozen=True, kw_only=True)
class Design:
    model: Pretrained
    reading: Reading
    layers: int
    frozen: int
    rank: int
    words: bool
    """Whether the vectors of the training text's word pieces are trained."""

    @property
    def has_classifier(self) -> bool:
        """Whether it starts from the model's own classifier, which reads the top layer's first piece."""
        return self.reading.layout == "joint" and bool(self.model.labels) and self.layers == self.model.layers

    @property
    def pooling(self) -> str:
        return self.model.pooling or "mean"

    def weights(self) -> Weights:
        weights = self.model.weights(self.layers, with_head=self.has_classifier)
        if self.has_classifier:
            weights["lean"] = _sameness(self.model.labels) @ weights.pop("classes/kernel")
        return weights


def _sameness(labels: tuple[str, ...]) -> NDArray[np.float32]:
    """Weights for a classifier's logits: that of entailment, or else the last, less the others' mean."""
    weights = np.full(len(labels), -1 / max(1, len(labels) - 1), np.float32)
    weights[labels.index("entailment") if "entailment" in labels else -1] = 1
    return weights
