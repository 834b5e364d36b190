"""From a model's logits to probabilities that can be taken at their word."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import entr, expit

PULL = 2.0
"""Towards equal weights, in pairs' worth of evidence."""


class Calibration(NamedTuple):
    slope: float
    intercept: float


def calibrate(logits: NDArray[Any], targets: NDArray[Any]) -> Calibration:
    """Platt scaling. The slope stays positive, and with few pairs both stay near to no change."""
    values = logits.astype(np.float64)

    def loss(point: NDArray[np.float64]) -> float:
        return log_loss(np.exp(point[0]) * values + point[1], targets)

    bounds = [(-20, 5), (None, None)]
    found = minimize(lambda point: loss(point) + point @ point / len(targets), np.zeros(2), bounds=bounds).x
    return Calibration(float(np.exp(found[0])), float(found[1]))


def mixing_weights(logits: NDArray[np.float64], targets: NDArray[Any]) -> NDArray[np.float64]:
    """For several models' calibrated logits, (models, pairs): the weights, none negative, of the best sum."""
    equal = np.full(len(logits), 1 / len(logits))
    pull = PULL * _dispersion(targets) / len(targets)

    def loss(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        mixed = point[1:] @ logits + point[0]
        shift = point[1:] - equal
        errors = (expit(mixed) - targets) / len(targets)
        return log_loss(mixed, targets) + pull * shift @ shift, np.r_[
            errors.sum(), logits @ errors + 2 * pull * shift
        ]

    bounds = [(None, None), *[(1e-6, None)] * len(logits)]
    return np.asarray(minimize(loss, np.r_[0, equal], jac=True, bounds=bounds).x[1:])


def log_loss(logits: NDArray[np.float64], targets: NDArray[Any]) -> float:
    return float(np.mean(np.logaddexp(0, logits) - targets * logits))


def least_log_loss(targets: NDArray[Any]) -> float:
    """The log loss of a perfect model. It is above zero where labels are graded."""
    return float(np.mean(entr(targets) + entr(1 - targets)))


def _dispersion(targets: NDArray[Any]) -> float:
    """The labels' variance as a share of that of yes-or-no labels. The lower, the more one label tells."""
    mean = np.clip(np.mean(targets), 1e-6, 1 - 1e-6)
    return float(1 - np.mean(targets * (1 - targets)) / (mean * (1 - mean)))
