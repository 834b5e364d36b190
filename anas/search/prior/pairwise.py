"""The pairwise predictor in linear form, whose weights can be stored, and moved by further results."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from anas.search.prior.features import Floats

TIE = 0.005
"""Scores that differ by less say little about which candidate is the better."""


def fit_weights(races: Sequence[tuple[Floats, Floats]], start: Floats, pull: Floats | float) -> Floats:
    """Weights for which `expit((a - b) @ weights)` is the chance that the candidate `a` beats `b`.

    A race is the vectors and the scores of candidates that trained on the same data. `pull` holds the
    weights near `start`.
    """
    wins = [expit(np.subtract.outer(*[scores.clip(-1e6)] * 2) / TIE) for _, scores in races]

    def loss(shift: Floats) -> tuple[float, Floats]:
        total, gradient = float(np.sum(pull * shift**2)), 2 * pull * shift
        for (vectors, _), won in zip(races, wins, strict=True):
            leads = np.subtract.outer(*[vectors @ (start + shift)] * 2)
            # The n² pairs hold only n results.
            total += np.sum(np.logaddexp(0, leads) - won * leads) / len(won)
            gradient += 2 * (expit(leads) - won).mean(axis=1) @ vectors
        return total, gradient

    return np.asarray(start + minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", tol=1e-6).x)
