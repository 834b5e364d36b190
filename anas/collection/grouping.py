"""From scored pairs to groups, in which every member is a duplicate of the representative itself.

Following links from text to text would let a chain of them join unrelated texts.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

ROUNDS = 3

Positions = NDArray[np.int64]
Scores = NDArray[np.float64]
Scorer = Callable[[Positions, Positions], Scores]


def distinct_pairs(left: Positions, right: Positions, size: int) -> Positions:
    """Each unordered pair once, as `earlier * size + later`."""
    return np.unique(np.minimum(left, right) * size + np.maximum(left, right))


def form_groups(
    size: int, candidates: Positions, score: Scorer, threshold: float
) -> tuple[Positions, Scores]:
    """Each text's representative and its score with it; a representative has itself and 1.

    `candidates` come from `distinct_pairs`. They seldom hold every pair of a large group, so later rounds
    score a text against the representatives of the groups that it has links into.
    """
    pairs, scores = np.zeros(0, np.int64), np.zeros(0)
    for _ in range(ROUNDS):
        pairs = np.concatenate([pairs, candidates])
        scores = np.concatenate([scores, score(*np.divmod(candidates, size))])
        linked = scores >= threshold
        left, right = np.divmod(pairs[linked], size)
        left, right, weights = np.append(left, right), np.append(right, left), np.tile(scores[linked], 2)
        strengths = np.bincount(left, weights, size).astype(np.float64)
        representatives, member_scores = _stars(left, right, weights, strengths)
        own, offered = representatives[left], representatives[right]
        drawn = (own != offered) & (strengths[offered] >= strengths[own])
        candidates = np.setdiff1d(
            distinct_pairs(left[drawn], offered[drawn], size), pairs, assume_unique=True
        )
    return representatives, member_scores


def _stars(left: Positions, right: Positions, weights: Scores, strengths: Scores) -> tuple[Positions, Scores]:
    """The best-linked free text takes all the free texts that it has links to, and so on down."""
    size = len(strengths)
    order = np.argsort(left, kind="stable")
    starts, right, weights = np.searchsorted(left[order], np.arange(size + 1)), right[order], weights[order]
    representatives, scores, free = np.arange(size), np.ones(size), np.ones(size, bool)
    linked = np.unique(left)
    for text in linked[np.argsort(-strengths[linked], kind="stable")].tolist():
        if free[text]:
            links = starts[text] + np.flatnonzero(free[right[starts[text] : starts[text + 1]]])
            members = right[links]
            representatives[members], scores[members] = text, weights[links]
            free[text] = free[members] = False
    return representatives, scores
