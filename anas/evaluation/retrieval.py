"""How high a model ranks each query's match."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def ranks_of_matches(queries: NDArray[Any], labels: NDArray[Any], scores: NDArray[Any]) -> NDArray[np.intp]:
    """For each query with both kinds of candidate: its first match's rank, from 1. A tie counts against."""
    queries = np.unique(queries, return_inverse=True)[1]
    matches = labels == 1
    best = np.full(queries.max() + 1, -np.inf)
    np.maximum.at(best, queries[matches], scores[matches])
    negatives, ahead = (
        np.bincount(queries[rows], minlength=len(best))
        for rows in (~matches, ~matches & (scores >= best[queries]))
    )
    return np.asarray(1 + ahead[np.isfinite(best) & (negatives > 0)])


def retrieval_metrics(ranks: NDArray[np.intp]) -> dict[str, Any]:
    from anas.evaluation.metrics import wilson_interval

    if not len(ranks):
        return {"queries": 0} | dict.fromkeys(["top_1", "top_1_interval", "top_5", "mrr"])
    first = float(np.mean(ranks == 1))
    return {
        "queries": len(ranks),
        "top_1": first,
        "top_1_interval": wilson_interval(first, len(ranks)),
        "top_5": float(np.mean(ranks <= 5)),
        "mrr": float(np.mean(1 / ranks)),
    }
