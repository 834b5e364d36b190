"""Keras AutoML for sentence similarity. The names in `__all__` are the whole public API."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from anas.errors import AnasError

if TYPE_CHECKING:
    from anas.api.estimator import PairClassifier
    from anas.collection.duplicates import dedupe
    from anas.collection.index.index import Index
    from anas.families.networks.architecture.network import Network
    from anas.model.matcher import load
    from anas.ranking.ranker import PairwiseRanker
    from anas.search.sampler import PairwiseRankingSampler

__version__ = "0.1.0"
__all__ = [
    "AnasError",
    "Index",
    "Network",
    "PairClassifier",
    "PairwiseRanker",
    "PairwiseRankingSampler",
    "dedupe",
    "load",
]

# ONNX Runtime reports its use to its maker unless told not to.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use, so that prediction never pays for scikit-learn or Optuna.
_HOMES = {
    "dedupe": "anas.collection.duplicates",
    "Index": "anas.collection.index.index",
    "load": "anas.model.matcher",
    "Network": "anas.families.networks.architecture.network",
    "PairClassifier": "anas.api.estimator",
    "PairwiseRanker": "anas.ranking.ranker",
    "PairwiseRankingSampler": "anas.search.sampler",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'anas' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
