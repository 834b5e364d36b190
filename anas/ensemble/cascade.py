"""A cascade's first stage: a cheap model that settles the pairs which it is sure of."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from anas.ensemble.selection import Ensemble, Finalists

FURTHER_ERRORS = 0.025
"""The stated loss: the cascade may make this share more mistakes than the whole ensemble."""
UNSEEN_ERROR = 0.6
"""The usual cost of a disagreement. New pairs hold one more beyond a margin than those that set it."""
LEAST_MARGIN = 0.5
LEAST_SAVING = 0.2


class FirstStage(NamedTuple):
    stage: Ensemble
    margin: float
    """It settles the pairs whose log-odds it puts further than this from the cut."""


def first_stage(
    finalists: Finalists, ensemble: Ensemble, cut: float, stages: Sequence[Ensemble], costs: Sequence[float]
) -> FirstStage | None:
    """The stage that saves most work within the stated loss, or None if none saves much.

    Args:
        finalists: Their held-out answers.
        ensemble: The second stage.
        cut: The log-odds from which a pair is a duplicate.
        stages: The cheap models to choose among.
        costs: Each finalist's work for one pair.
    """
    whole = sum(costs[member] for member in ensemble.weights)
    best = None
    least = (1 - LEAST_SAVING) * whole
    for stage in stages:
        logits = finalists.logits[:, finalists.answered([*ensemble.weights, *stage.weights])]
        estimates = stage.logits(logits) - cut
        margin = _margin(estimates, ensemble.logits(logits) - cut)
        doubtful = float(np.mean(np.abs(estimates) <= margin))
        cost = sum(costs[member] for member in stage.weights) + doubtful * whole
        if cost < least:
            best = FirstStage(stage, margin)
            least = cost
    return best


def _margin(estimates: NDArray[np.float64], verdicts: NDArray[np.float64]) -> float:
    """Both are log-odds from the cut. Mistakes are counted by the ensemble's probabilities, not by labels.

    That is less noisy, and a disagreement on a pair that is a toss-up costs nothing.
    """
    doubts = expit(-np.abs(verdicts))
    allowed = FURTHER_ERRORS * doubts.sum() - UNSEEN_ERROR
    losses = (1 - 2 * doubts) * ((estimates >= 0) != (verdicts >= 0))
    surest_first = np.argsort(-np.abs(estimates))
    too_costly = surest_first[np.cumsum(losses[surest_first]) > max(allowed, 0)]
    return max(LEAST_MARGIN, float(np.abs(estimates[too_costly]).max(initial=0)))
