"""One score from a similarity and a model's probability."""

import numpy as np

from anas.collection.arrays import Scores

MODEL_SAY = 0.3
"""Until known matches show how far a model can be trusted. One trained on few pairs must not overrule."""


def blend(similarity: Scores, probability: Scores, say: float) -> Scores:
    """`say` is the share of a similarity that the model can take away."""
    return np.asarray(similarity * (1 - say * (1 - probability)))
