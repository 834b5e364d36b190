"""How well a model does on pairs that nobody has labelled."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from anas.labelling.logistic import Logistic
from anas.retrieval.arrays import Scores

STEPS = np.linspace(-16, 16, 321)
"""Logits are rounded to these, so that the work does not grow with the collection."""
DRAWS = 300
WIDENING = 2
"""A logistic curve is only roughly the truth, and its own variance makes the intervals too narrow."""
_WORTH = Logistic(np.array([1.2, 0.0]), np.diag([0.6, 1.0]) ** 2)
"""The prior of a logit's slope and shift. A model that is held near its own prior tends to be too unsure."""


class Range(NamedTuple):
    """A 90% interval."""

    low: float
    middle: float
    high: float


class Estimate(NamedTuple):
    precision: Range
    recall: Range


def count_by_step(logits: Scores) -> NDArray[np.int64]:
    places = np.rint((logits.clip(STEPS[0], STEPS[-1]) - STEPS[0]) / (STEPS[1] - STEPS[0]))
    return np.bincount(places.astype(np.int64), minlength=len(STEPS))


def best_cut(counts: NDArray[np.int64]) -> float:
    """The logit that gives the highest F1 if the probabilities are right. That is at half the best F1."""
    found, called = np.cumsum((counts * expit(STEPS))[::-1]), np.cumsum(counts[::-1])
    return float(logit(np.max(found / (called + found[-1] + 1e-9))))


def estimate(counts: NDArray[np.int64], cut: float, held_out: Scores, labels: NDArray[Any]) -> Estimate:
    """The questions were the hard pairs, so the share of them that the model gets right says little.

    They do show what a logit is worth, and that is applied to the `counts` of all pairs.
    """
    random = np.random.default_rng(0)
    worth = _WORTH.fit(np.column_stack([held_out, np.ones(len(labels))]), labels)
    slopes, shifts = random.multivariate_normal(worth.weights, WIDENING * worth.covariance, DRAWS).T
    duplicates = random.binomial(counts, expit(np.outer(slopes, STEPS) + shifts[:, None]))
    found = duplicates[:, cut <= STEPS].sum(axis=1)
    wholes = counts[cut <= STEPS].sum(), duplicates.sum(axis=1)
    return Estimate(*(_range(found / np.maximum(1, whole), len(labels)) for whole in wholes))


def _range(draws: Scores, answers: int) -> Range:
    low, middle, high = np.percentile(draws, [5, 50, 95]).tolist()
    # So many answers vouch for no more than this, even if the model had foreseen them all.
    return Range(min(low, 0.05 ** (1 / answers)), middle, high)
