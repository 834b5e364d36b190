"""Any Optuna distribution as an axis from 0 to 1, on which an even draw is a fair draw."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

Ranges = Mapping[str, BaseDistribution]
Params = Mapping[str, Any]
History = Sequence[tuple[Params, float]]
"""Finished candidates with their scores, in order of arrival. Higher is better."""


def is_ordered(distribution: BaseDistribution) -> bool:
    """Whether near values are alike. A list of numbers is ordered; a list of names is not."""
    return not isinstance(distribution, CategoricalDistribution) or all(
        type(choice) in (int, float) and math.isfinite(choice)  # type: ignore[arg-type]
        for choice in distribution.choices
    )


def value_at(distribution: BaseDistribution, position: float) -> Any:
    if isinstance(distribution, CategoricalDistribution):
        choices = levels(distribution)
        return choices[min(int(position * len(choices)), len(choices) - 1)]
    assert isinstance(distribution, IntDistribution | FloatDistribution)
    start, end = _ends(distribution)
    value = start + position * (end - start)
    if distribution.log:
        value = math.exp(value)
    if distribution.step is not None:
        value = distribution.low + distribution.step * round((value - distribution.low) / distribution.step)
    return min(max(value, distribution.low), distribution.high)


def position_of(distribution: BaseDistribution, value: Any) -> float:
    """The inverse of `value_at`. A discrete value sits in the middle of its stretch."""
    if isinstance(distribution, CategoricalDistribution):
        index = (
            levels(distribution).index(value)
            if is_ordered(distribution)
            else distribution.to_internal_repr(value)
        )
        return (index + 0.5) / len(distribution.choices)
    assert isinstance(distribution, IntDistribution | FloatDistribution)
    start, end = _ends(distribution)
    value = min(max(value, distribution.low), distribution.high)
    return ((math.log(value) if distribution.log else float(value)) - start) / (end - start or 1.0)


def stride(distribution: BaseDistribution) -> float:
    """About how far apart neighbouring values lie; 0 in a continuous range."""
    if isinstance(distribution, CategoricalDistribution):
        return 1 / len(distribution.choices)
    assert isinstance(distribution, IntDistribution | FloatDistribution)
    step = distribution.step
    return step / (distribution.high - distribution.low + step) if step else 0.0


def draw(ranges: Ranges, rng: np.random.Generator) -> Params:
    return {name: value_at(distribution, rng.random()) for name, distribution in ranges.items()}


def levels(distribution: BaseDistribution) -> Sequence[Any]:
    """Every value of a discrete range, in order; the two ends of a continuous one."""
    if isinstance(distribution, CategoricalDistribution):
        choices: Sequence[Any] = distribution.choices
        return sorted(choices) if is_ordered(distribution) else choices
    if isinstance(distribution, IntDistribution):
        return range(distribution.low, distribution.high + 1, distribution.step)
    assert isinstance(distribution, FloatDistribution)
    if distribution.step is None:
        return distribution.low, distribution.high
    steps = round((distribution.high - distribution.low) / distribution.step)
    return [distribution.low + distribution.step * index for index in range(steps + 1)]


def _ends(distribution: IntDistribution | FloatDistribution) -> tuple[float, float]:
    # Half a step beyond each end, or rounding would give the end values half the chance of the others.
    margin = (distribution.step or 0) / 2
    start = distribution.low - margin
    end = distribution.high + margin
    return (math.log(start), math.log(end)) if distribution.log else (start, end)
