"""Candidates and data sets as the vectors that the prior weighs."""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import DataProfile
from anas.runs.candidate import Candidate
from anas.search.family_space import FamilySpace
from anas.search.space_files import load_space
from anas.search.vectoriser import vectorise

FAMILIES = ("features", "trees", "words")
"""A transformer is left out: it takes a search's whole time, so there is no order to learn."""

Floats = NDArray[np.float64]


@cache
def _declared() -> dict[str, FamilySpace]:
    return dict(load_space("wide", only=FAMILIES).families)


def _own_features(candidate: Candidate) -> dict[str, float]:
    family, space = candidate.family, _declared()[candidate.family]
    settings = space.nearest(vars(space.family.of(candidate.settings))).settings
    return {family: 1.0} | {
        f"{family} {name} {place}": value
        for name, values in space.ranges.items()
        for place, value in enumerate(vectorise({name: values}, [settings])[0])
    }


@cache
def feature_names() -> list[str]:
    return [name for space in _declared().values() for name in _own_features(space.family().candidate)]


@lru_cache(4096)
def candidate_features(candidate: Candidate) -> Floats:
    """Those of the other families are zero."""
    own = _own_features(candidate)
    return np.array([own.get(name, 0.0) for name in feature_names()])


def data_features(data: DataProfile) -> Floats:
    """A constant, then values from -1 to 1. The ends are about those of the recorded sets."""
    spans = [
        (math.log(data.pairs), math.log(800), math.log(6000)),
        (math.log(max(data.tokens, 1)), math.log(10), math.log(100)),
        (data.balance, 0.1, 0.7),
        (data.overlap, 0.2, 1.0),
        (data.english, 0, 1),
        (data.sentence_dimensions > 0, 0, 1),
    ]
    return np.array([1, *(np.interp(value, ends, [-1, 1]) for value, *ends in spans)])
