"""Keras AutoML for sentence similarity. The names in `__all__` are the whole public API."""

import os
import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from anas.errors import AnasError
from anas.tools.installation import naming_what_to_install
from anas.version import __version__ as __version__

if TYPE_CHECKING:
    from anas.api.baselines import baselines
    from anas.api.benchmark import benchmark
    from anas.api.dedupe import dedupe
    from anas.api.estimator import PairClassifier, PairRegressor
    from anas.api.link import link
    from anas.api.search import search
    from anas.families.base import Family
    from anas.families.keras_classes import Network
    from anas.families.settings import setting
    from anas.index.index import Index
    from anas.model.matcher import load
    from anas.ranking.ranker import PairwiseRanker
    from anas.search.sampler import PairwiseRankingSampler
    from anas.search.strategies.base import Strategy

__all__ = [
    "AnasError",
    "Family",
    "Index",
    "Network",
    "PairClassifier",
    "PairRegressor",
    "PairwiseRanker",
    "PairwiseRankingSampler",
    "Strategy",
    "baselines",
    "benchmark",
    "dedupe",
    "link",
    "load",
    "search",
    "setting",
]

# ONNX Runtime reports its use to its maker unless told not to.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use, so that prediction never pays for scikit-learn or Optuna.
_HOMES = {
    "baselines": "anas.api.baselines",
    "benchmark": "anas.api.benchmark",
    "dedupe": "anas.api.dedupe",
    "Family": "anas.families.base",
    "Index": "anas.index.index",
    "link": "anas.api.link",
    "load": "anas.model.matcher",
    "Network": "anas.families.keras_classes",
    "PairClassifier": "anas.api.estimator",
    "PairRegressor": "anas.api.estimator",
    "PairwiseRanker": "anas.ranking.ranker",
    "PairwiseRankingSampler": "anas.search.sampler",
    "search": "anas.api.search",
    "setting": "anas.families.settings",
    "Strategy": "anas.search.strategies.base",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'anas' has no attribute {name!r}")
    with naming_what_to_install():
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Python sets an imported package on its parent, which would hide `search` and `baselines`.
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
