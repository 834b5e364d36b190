"""A small neural network that is stored as plain numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from anas.matching.comparators.base import Evidence
from anas.retrieval.arrays import Scores

DECIMALS = 4

Matrix = NDArray[np.float32]
Layer = tuple[Matrix, Matrix]


@dataclass(frozen=True)
class Perceptrons:
    """From named evidence to the log-odds of a match: the mean of a few multilayer perceptrons."""

    names: Sequence[str]
    means: Matrix
    scales: Matrix
    members: Sequence[Sequence[Layer]]

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        members = [
            [(_matrix(weights), _matrix(bias)) for weights, bias in each] for each in stored["members"]
        ]
        return cls(stored["names"], _matrix(stored["means"]), _matrix(stored["scales"]), members)

    def to_dict(self) -> dict[str, Any]:
        members = [[list(map(_listed, layer)) for layer in each] for each in self.members]
        return {
            "names": self.names,
            "means": _listed(self.means),
            "scales": _listed(self.scales),
            "members": members,
        }

    def _inputs(self, evidence: Evidence) -> Matrix:
        """The standardised evidence, with the shape (pairs, names)."""
        table = np.array([evidence[name] for name in self.names], np.float32).T
        return np.asarray((table - self.means) / self.scales)

    def logits(self, evidence: Evidence) -> Scores:
        inputs = self._inputs(evidence)
        return np.asarray(np.mean([_forward(layers, inputs) for layers in self.members], axis=0), np.float64)


def _forward(layers: Sequence[Layer], values: Matrix) -> Matrix:
    for weights, bias in layers[:-1]:
        values = np.maximum(values @ weights + bias, 0)
    weights, bias = layers[-1]
    return np.asarray(values @ weights + bias)[:, 0]


def _matrix(numbers: Any) -> Matrix:
    return np.array(numbers, np.float32)


def _listed(matrix: Matrix) -> Any:
    return matrix.astype(np.float64).round(DECIMALS).tolist()
