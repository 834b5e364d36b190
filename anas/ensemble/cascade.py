"""A cascade's first stage: a cheap model that settles the pairs which it is sure of."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from anas.ensemble.selection import Ensemble, Finalists

FURTHER_ERRORS = 0.025
"""The share of further mistakes that the cascade may make, compared with the whole ensemble."""
UNSEEN_ERROR = 0.6
"""The usual cost of one disagreement, set aside since new pairs have one more beyond the fitted margin."""
LEAST_MARGIN = 0.5
LEAST_SAVING = 0.2


class FirstStage(NamedTuple):
    """The cheap model of a cascade, and how sure it must be to settle a pair."""

    stage: Ensemble
    margin: float
    """The distance from the cut, in log-odds, beyond which the stage settles a pair."""


def first_stage(
    finalists: Finalists, ensemble: Ensemble, cut: float, stages: Sequence[Ensemble], costs: Sequence[float]
) -> FirstStage | None:
    """Choose the stage that saves most work within `FURTHER_ERRORS`, or None if none saves much.

    Args:
        finalists: Their held-out answers.
        ensemble: The second stage.
        cut: The log-odds from which a pair is a duplicate.
        stages: The cheap models to choose among.
        costs: Each finalist's work for one pair.
    """
    ensemble_cost = sum(costs[member] for member in ensemble.weights)
    best = None
    cost_to_beat = (1 - LEAST_SAVING) * ensemble_cost
    for stage in stages:
        logits = finalists.logits[:, finalists.answered([*ensemble.weights, *stage.weights])]
        estimates = stage.logits(logits) - cut
        margin = _margin(estimates, ensemble.logits(logits) - cut)
        doubtful_share = float(np.mean(np.abs(estimates) <= margin))
        cost = sum(costs[member] for member in stage.weights) + doubtful_share * ensemble_cost
        if cost < cost_to_beat:
            best = FirstStage(stage, margin)
            cost_to_beat = cost
    return best


def _margin(estimates: NDArray[np.float64], verdicts: NDArray[np.float64]) -> float:
    """The smallest margin that keeps the stage's further mistakes within `FURTHER_ERRORS`.

    The stage's `estimates` and the ensemble's `verdicts` are both log-odds from the cut. Mistakes are counted
    by the ensemble's probabilities, not by labels. That is less noisy, and a disagreement on a pair that is a
    toss-up costs nothing.
    """
    error_chances = expit(-np.abs(verdicts))
    allowed = FURTHER_ERRORS * error_chances.sum() - UNSEEN_ERROR
    losses = (1 - 2 * error_chances) * ((estimates >= 0) != (verdicts >= 0))
    surest_first = np.argsort(-np.abs(estimates))
    too_costly = surest_first[np.cumsum(losses[surest_first]) > max(allowed, 0)]
    return max(LEAST_MARGIN, float(np.abs(estimates[too_costly]).max(initial=0)))
