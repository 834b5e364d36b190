"""How a Keras model is trained, apart from for how long."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

WARM_UP = 0.05
"""The share of a `linear` schedule in which the learning rate rises."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    learning_rate: float = 0.003
    batch_size: int = 64
    schedule: str = "linear"
    """`linear` warms the learning rate up and then lowers it to zero; `constant` leaves it alone."""
    optimizer: str = "adam"
    weight_decay: float = 0.0
    averaging: float = 0.0
    """Predict with the weights averaged over about this share of the training."""
    epochs: int = 8
    """The most that a search trains it; 0 leaves that to the search."""

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Recipe":
        """From those settings that have the name of a field."""
        return cls(**{each.name: settings[each.name] for each in fields(cls) if each.name in settings})

    def rate(self, batch_size: int, progress: float) -> float:
        # Adam takes about the same path when its rate follows the root of the batch size.
        peak = self.learning_rate * math.sqrt(batch_size / self.batch_size)
        if self.schedule == "constant":
            return peak
        return peak * max(0.0, min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP)))


def batch_for(pairs: float) -> int:
    """Batches and steps grow alike. One size for a whole rung, since more steps would win a short race."""
    return int(2 * math.sqrt(pairs))
