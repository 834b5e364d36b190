"""How alike a sentence encoder finds two texts: as wholes, and word piece by word piece."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SIMILARITY_FEATURES = 33


class Meanings(NamedTuple):
    vectors: NDArray[np.float32]
    """(texts, dimensions), of unit length"""
    similarity: NDArray[np.float32]
    """(pairs, SIMILARITY_FEATURES), the same for both orders of a pair"""


def similarity(left: NDArray[np.float32], right: NDArray[np.float32]) -> list[float]:
    """From the vectors of two texts' pieces. Each piece is matched with its nearest in the other text."""
    wholes = unit(np.array([left.mean(axis=0), right.mean(axis=0)]))
    cosine = float(wholes[0] @ wholes[1])
    openings = float(unit(left[:1])[0] @ unit(right[:1])[0])
    # The first and the last piece only mark the ends.
    sides = [pieces[1:-1] if len(pieces) > 2 else pieces for pieces in (left, right)]
    cosines = unit(sides[0]) @ unit(sides[1]).T
    summaries = [
        _matches(pieces, nearest) + _parts(pieces, other)
        for pieces, nearest, other in zip(sides, (cosines.max(1), cosines.max(0)), wholes[::-1], strict=True)
    ]
    return [cosine, np.log(1.001 - cosine), openings, *np.sort(summaries, axis=0).ravel()]


def _parts(pieces: NDArray[np.float32], other: NDArray[np.float32]) -> list[float]:
    """A text may hold the other, with background before or after it. One with two topics has a short mean."""
    heads, tails = (unit(np.cumsum(each, axis=0)) @ other for each in (pieces, pieces[::-1]))
    lengths = np.linalg.norm(pieces.mean(axis=0)), np.linalg.norm(pieces, axis=1).mean()
    return [heads.max(), tails.max(), *np.log1p(lengths)]


def _matches(pieces: NDArray[np.float32], nearest: NDArray[np.float32]) -> list[float]:
    ordered = np.sort(nearest)
    quarter = max(1, len(nearest) // 4)
    summary = [nearest.mean(), ordered[0], ordered[len(ordered) // 4]]
    summary += [nearest[:quarter].mean(), nearest[-quarter:].mean()]
    # An encoder that is trained through the mean gives the pieces that matter long vectors.
    energies = np.einsum("pd,pd->p", pieces, pieces) + 1e-9
    for weights in (energies, energies**3):
        gaps = (1 - nearest) * weights / weights.mean()
        summary += [gaps.mean(), gaps.max(), np.log1p(gaps.sum())]
    return summary


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))
