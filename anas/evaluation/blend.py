"""One score from a similarity and a model's probability."""

import numpy as np
from numpy.typing import NDArray

SAYS = (0.0, 0.3, 0.5, 0.7, 0.85, 1.0)
"""Those that are tried."""
USUAL_SAY = 0.3
"""Of a model of format 1, whose search did not measure it."""


def blend(
    similarity: NDArray[np.float64], probability: NDArray[np.float64], say: float
) -> NDArray[np.float64]:
    """`say` is the share of a similarity that the model can take away."""
    return np.asarray(similarity * (1 - say * (1 - probability)))
