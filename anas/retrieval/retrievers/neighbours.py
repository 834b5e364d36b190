"""Each text's nearest others by their wording, as a table."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from anas.retrieval.retrievers.words import Words
from anas.text.folding import fold


def look_alikes(texts: Sequence[str], count: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Both of shape (texts, count): the positions of each text's nearest others, best first, and the cosines.

    Where fewer than `count` others share a term with a text, the rest are -1 with a similarity of 0.
    """
    left, right, similarity = Words(list(map(fold, texts))).nearest(count)
    positions = np.full((len(texts), count), -1, np.int32)
    cosines = np.zeros((len(texts), count), np.float32)
    ranks = np.arange(len(left)) - np.searchsorted(left, left)
    positions[left, ranks] = right
    cosines[left, ranks] = similarity
    return positions, cosines
