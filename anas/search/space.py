"""The blueprints that a search may try, and the JSON file that describes them."""

import json
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from anas.errors import AnasError
from anas.runs.blueprint import Blueprint
from anas.search.axes import Params, Ranges, draw, is_ordered, levels
from anas.search.built_in import SPACES

SIGNIFICANT_DIGITS = 4
REDRAWS = 50


@dataclass(frozen=True, kw_only=True)
class Space:
    """Ranges and fixed values, by blueprint field. A field in neither keeps its default."""

    base: str
    ranges: Ranges
    fixed: Params = field(default_factory=dict)
    starters: tuple[Blueprint, ...] = ()
    """Known-good blueprints, which every strategy tries first."""

    @classmethod
    def from_dict(cls, content: Mapping[str, Any]) -> "Space":
        """Read the file form: a `base`, then for any field a value, a list of choices or a range."""
        base = content.get("base")
        if not isinstance(base, str) or base not in SPACES:
            raise AnasError(
                f'"base" must name a built-in space ({", ".join(SPACES)}), but is {json.dumps(base)}.'
            )
        ranges, fixed = {}, {}
        for name, entry in {**SPACES[base], **content}.items():
            if isinstance(entry, list):
                ranges[name] = _read_choices(name, entry)
            elif isinstance(entry, dict):
                ranges[name] = _read_range(name, entry)
            elif name != "base":
                _check_value(name, entry)
                fixed[name] = entry
        return cls(base=base, ranges=ranges, fixed=fixed)

    def to_dict(self) -> dict[str, Any]:
        return {"base": self.base, **{name: _entry(each) for name, each in self.ranges.items()}, **self.fixed}

    @property
    def has_only_the_papers_fields(self) -> bool:
        return {*self.ranges, *self.fixed} <= SPACES["paper"].keys()

    def values(self, name: str) -> list[Any]:
        """Every value that a discrete field can take."""
        if name in self.ranges:
            return list(levels(self.ranges[name]))
        return [self.fixed.get(name, getattr(Blueprint(), name))]

    def fixing(self, **values: Any) -> "Space":
        ranges = {name: each for name, each in self.ranges.items() if name not in values}
        return replace(self, ranges=ranges, fixed={**self.fixed, **values})

    def starting_from(self, blueprints: Iterable[Blueprint]) -> "Space":
        """With these starters, each moved to the nearest point of the space."""
        moved = (
            self.blueprint(
                {name: _nearest(each, getattr(blueprint, name)) for name, each in self.ranges.items()}
            )
            for blueprint in blueprints
        )
        return replace(self, starters=tuple(dict.fromkeys(moved)))

    def blueprint(self, params: Params) -> Blueprint:
        """The blueprint with these values for the ranges, rounded so that they read well."""
        values = {name: _rounded(each, params[name]) for name, each in self.ranges.items()}
        return Blueprint(**self.fixed, **values)

    def draw(self, rng: np.random.Generator, *, avoid: Set[Blueprint] = frozenset()) -> Blueprint | None:
        """A random blueprint outside `avoid`, or None when the space is used up."""
        for _ in range(REDRAWS):
            drawn = self.blueprint(draw(self.ranges, rng))
            if drawn not in avoid:
                return drawn
        # Only a small space that is nearly used up gets here, so listing it is cheap.
        points = product(*map(levels, self.ranges.values()))
        everything = (self.blueprint(dict(zip(self.ranges, point, strict=True))) for point in points)
        return next((blueprint for blueprint in everything if blueprint not in avoid), None)


def load_space(name_or_path: str) -> Space:
    """A built-in space by its name, or the one that a JSON file describes."""
    if name_or_path in SPACES:
        return Space.from_dict({"base": name_or_path})
    try:
        content = json.loads(Path(name_or_path).read_bytes())
    except OSError as error:
        raise AnasError(
            f"{name_or_path} is neither a built-in space ({', '.join(SPACES)}) "
            f"nor a file that I can read: {error.strerror}."
        ) from None
    except ValueError as error:
        raise AnasError(f"{name_or_path} is not valid JSON: {error}.") from None
    if not isinstance(content, dict):
        raise AnasError(f'{name_or_path} must hold one JSON object, like {{"base": "paper", "blocks": 4}}.')
    try:
        return Space.from_dict(content)
    except AnasError as error:
        raise AnasError(f"{name_or_path}: {error}") from None


def _check_value(name: str, value: Any) -> None:
    Blueprint.from_dict({name: value})


def _read_choices(name: str, choices: list[Any]) -> BaseDistribution:
    if not choices:
        raise AnasError(f"{name} has an empty list of choices.")
    for choice in choices:
        _check_value(name, choice)
    return CategoricalDistribution(list(dict.fromkeys(choices)))


def _read_range(name: str, entry: dict[str, Any]) -> BaseDistribution:
    if not {"low", "high"} <= entry.keys() <= {"low", "high", "log"}:
        raise AnasError(
            f'the range of {name} takes "low", "high" and optionally "log", but is {json.dumps(entry)}.'
        )
    low, high, log = entry["low"], entry["high"], entry.get("log", False)
    _check_value(name, low)
    _check_value(name, high)
    kind = type(getattr(Blueprint(), name))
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
        return min(max(value, known[0]), known[-1])
    return min(known, key=lambda level: abs(level - value) if is_ordered(distribution) else level != value)


def _rounded(distribution: BaseDistribution, value: Any) -> Any:
    if not isinstance(distribution, FloatDistribution):
        return value
    return min(max(float(f"{value:.{SIGNIFICANT_DIGITS}g}"), distribution.low), distribution.high)
