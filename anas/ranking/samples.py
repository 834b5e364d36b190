"""Scored vectors to training samples, under the paper's protocol and under those it is measured against."""

import numpy as np
from numpy.typing import NDArray

PROTOCOLS = ("pairwise", "regression", "g1", "g2")
REGRESSING = ("regression", "g1")

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def unequal_pairs(scores: Floats, limit: int, rng: np.random.Generator) -> tuple[Indices, Indices]:
    """The better and the worse row of each pair whose scores differ; a random `limit` of them if more."""
    ascending = np.argsort(scores, kind="stable")
    # Pairs are numbered and not listed: a row's pairs are those with the rows that score strictly less.
    beaten = np.searchsorted(scores[ascending], scores[ascending])
    ends = np.cumsum(beaten)
    total = int(beaten.sum())
    numbers = rng.choice(total, size=min(limit, total), replace=False)
    better = np.searchsorted(ends, numbers, side="right")
    return ascending[better], ascending[numbers - (ends - beaten)[better]]


def training_samples(
    protocol: str, vectors: Floats, scores: Floats, *, max_pairs: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The samples and their targets."""
    if protocol == "regression":
        return vectors, _standardised(scores)
    better, worse = unequal_pairs(scores, max_pairs, rng)
    left = np.concatenate([better, worse])
    right = np.concatenate([worse, better])
    # One pair cannot be halved and still show both labels.
    if protocol == "g2" and len(better) > 1:
        kept = np.arange(len(better)) + len(better) * (rng.permutation(len(better)) % 2)
        left = left[kept]
        right = right[kept]
    if protocol == "g1":
        targets = _standardised(scores)
        return vectors[left] - vectors[right], targets[left] - targets[right]
    return vectors[left] - vectors[right], (scores[left] > scores[right]).astype(np.float64)


def _standardised(scores: Floats) -> Floats:
    """On the scale that SVR's margin assumes, with infinite scores just outside the finite ones."""
    finite = scores[np.isfinite(scores)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    gap = (high - low) / 10 or 1.0
    bounded = np.clip(scores, low - gap, high + gap)
    return np.asarray((bounded - bounded.mean()) / bounded.std())
