"""The candidates of one family that a search may try."""

import json
from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from anas.dataset.corpus import DataProfile
from anas.errors import AnasError
from anas.families.base import Family
from anas.runs.candidate import Candidate
from anas.search.axes import Params, Ranges, draw, is_ordered, levels

SIGNIFICANT_DIGITS = 4
REDRAWS = 50


@dataclass(frozen=True, kw_only=True)
class FamilySpace:
    """Ranges and fixed values, by setting. A setting in neither keeps its default."""

    family: type[Family]
    ranges: Ranges
    fixed: Params

    @classmethod
    def from_dict(cls, family: type[Family], entries: Mapping[str, Any]) -> "FamilySpace":
        """Each entry is a value, a list of choices or a range."""
        ranges = {}
        fixed = {}
        for name, entry in entries.items():
            if isinstance(entry, list):
                ranges[name] = _read_choices(family, name, entry)
            elif isinstance(entry, dict):
                ranges[name] = _read_range(family, name, entry)
            else:
                family.of({name: entry})
                fixed[name] = entry
        return cls(family=family, ranges=ranges, fixed=fixed)

    def to_dict(self) -> dict[str, Any]:
        return {**{name: _entry(each) for name, each in self.ranges.items()}, **self.fixed}

    def values(self, name: str) -> list[Any]:
        """Every value that a discrete setting can take."""
        if name in self.ranges:
            return list(levels(self.ranges[name]))
        return [self.fixed.get(name, getattr(self.family, name))]

    def fixing(self, **values: Any) -> "FamilySpace":
        ranges = {name: each for name, each in self.ranges.items() if name not in values}
        return replace(self, ranges=ranges, fixed={**self.fixed, **values})

    def on(self, data: DataProfile) -> "FamilySpace":
        """With what that data settles."""
        declared = FamilySpace.from_dict(self.family, self.family.space()).to_dict()
        own = self.to_dict()
        unchanged = {name for name in own if own[name] == declared[name]}
        usual = {name: each for name, each in self.family.usual_on(data).items() if name in unchanged}
        suited = FamilySpace.from_dict(self.family, own | usual) if usual else self
        return suited.fixing(**self.family.fixed_by(data))

    def nearest(self, settings: Params) -> Candidate:
        return self.candidate({name: _nearest(each, settings[name]) for name, each in self.ranges.items()})

    def candidate(self, params: Params) -> Candidate:
        """The one with these values for the ranges, rounded so that they read well."""
        values = {name: _rounded(each, params[name]) for name, each in self.ranges.items()}
        return self.family(**self.fixed, **values).candidate

    def draw(self, rng: np.random.Generator, *, avoid: Set[Candidate] = frozenset()) -> Candidate | None:
        """A random candidate outside `avoid`, or None when the space is used up."""
        for _ in range(REDRAWS):
            drawn = self.candidate(draw(self.ranges, rng))
            if drawn not in avoid:
                return drawn
        # Only a small space that is nearly used up gets here, so listing it is cheap.
        points = product(*map(levels, self.ranges.values()))
        everything = (self.candidate(dict(zip(self.ranges, point, strict=True))) for point in points)
        return next((candidate for candidate in everything if candidate not in avoid), None)


def _read_choices(family: type[Family], name: str, choices: list[Any]) -> BaseDistribution:
    if not choices:
        raise AnasError(f"{name} has an empty list of choices.")
    for choice in choices:
        family.of({name: choice})
    return CategoricalDistribution(list(dict.fromkeys(choices)))


def _read_range(family: type[Family], name: str, entry: dict[str, Any]) -> BaseDistribution:
    if not {"low", "high"} <= entry.keys() <= {"low", "high", "log"}:
        raise AnasError(
            f'the range of {name} takes "low", "high" and optionally "log", but is {json.dumps(entry)}.'
        )
    low = entry["low"]
    high = entry["high"]
    log = entry.get("log", False)
    family.of({name: low})
    family.of({name: high})
    kind = type(getattr(family, name))
    if kind not in (int, float):
        raise AnasError(f"{name} is not a number, so it takes a value or a list of choices, not a range.")
    if low > high:
        raise AnasError(f'the range of {name} has its "low" ({low}) above its "high" ({high}).')
    if not isinstance(log, bool):
        raise AnasError(f'"log" in the range of {name} must be true or false, but is {json.dumps(log)}.')
    if log and low <= 0:
        raise AnasError(f'the range of {name} is on a log scale, so "low" must be above 0, but is {low}.')
    return IntDistribution(low, high, log) if kind is int else FloatDistribution(low, high, log)


def _entry(distribution: BaseDistribution) -> Any:
    if isinstance(distribution, IntDistribution | FloatDistribution):
        return {"low": distribution.low, "high": distribution.high, "log": distribution.log}
    assert isinstance(distribution, CategoricalDistribution)
    return list(distribution.choices)


def _nearest(distribution: BaseDistribution, value: Any) -> Any:
    known = levels(distribution)
    if not isinstance(distribution, CategoricalDistribution):
        value = round(value) if isinstance(distribution, IntDistribution) else value
        return min(max(value, known[0]), known[-1])
    return min(known, key=lambda level: abs(level - value) if is_ordered(distribution) else level != value)


def _rounded(distribution: BaseDistribution, value: Any) -> Any:
    if not isinstance(distribution, FloatDistribution):
        return value
    return min(max(float(f"{value:.{SIGNIFICANT_DIGITS}g}"), distribution.low), distribution.high)
