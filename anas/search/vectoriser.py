"""Parameters of any kind to the vectors that the predictor compares."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from optuna.distributions import BaseDistribution

from anas.search.axes import Params, Ranges, is_ordered, position_of, stride

KNOTS = 4


def vectorise(ranges: Ranges, candidates: Sequence[Params]) -> NDArray[np.float64]:
    """A row for each candidate. A parameter that a candidate lacks gets values that favour nothing."""
    columns = []
    for name, distribution in ranges.items():
        positions = [position_of(distribution, each[name]) if name in each else np.nan for each in candidates]
        columns.append(_features(distribution, np.array(positions)[:, None]))
    return np.hstack(columns)


def _features(distribution: BaseDistribution, positions: NDArray[np.float64]) -> NDArray[np.float64]:
    if not is_ordered(distribution):
        choices = round(1 / stride(distribution))
        return np.where(np.isnan(positions), 1 / choices, np.floor(positions * choices) == np.arange(choices))
    # The predictor sees only differences. From positions alone it could learn "more is better", but never
    # "the middle is best". Nearness to a few knots keeps, in a difference, where the two candidates lie.
    nearness = np.maximum(0, 1 - np.abs(positions * (KNOTS - 1) - np.arange(KNOTS)))
    return np.hstack([np.nan_to_num(positions, nan=0.5), np.nan_to_num(nearness, nan=1 / KNOTS)])
