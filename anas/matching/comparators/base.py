"""The contract of a comparator."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from anas.matching.candidates import Candidates, PositionPairs

Evidence = dict[str, NDArray[Any]]
"""Under each name, a number for each pair."""


class Comparator(ABC):
    """Gives evidence on whether two texts are the same. What the evidence weighs is up to a scorer."""

    is_cheap: ClassVar[bool] = True
    """Whether millions of pairs can be compared in seconds."""

    def __init__(self, candidates: Candidates) -> None:
        self.candidates = candidates
        self.texts = candidates.texts

    @abstractmethod
    def compare(self, pairs: PositionPairs) -> Evidence:
        """For any pairs of the collection, with the same names for every collection.

        In `dedupe`, the order of a pair's texts must not matter.
        """


def low_and_high(name: str, one: NDArray[Any], other: NDArray[Any]) -> Evidence:
    """A figure that each of a pair's texts has, in a form that does not depend on their order."""
    return {f"{name}_low": np.minimum(one, other), f"{name}_high": np.maximum(one, other)}
