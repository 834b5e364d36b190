"""How well a model's scores follow graded labels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

Array = NDArray[Any]


def graded_metrics(labels: Array, scores: Array) -> dict[str, Any]:
    """With 95% intervals. Those that the pairs leave undefined are None."""
    count = len(labels)
    errors = np.abs(scores - labels)
    by_rank = spearman(labels, scores)
    by_value = pearson(labels, scores)
    reach = 1.96 * float(errors.std()) / count**0.5
    return {
        "pairs": count,
        "spearman": by_rank,
        # Ranks vary more than values do (Bonett and Wright, 2000).
        "spearman_interval": _interval(by_rank, count, 1 + (by_rank or 0) ** 2 / 2),
        "pearson": by_value,
        "pearson_interval": _interval(by_value, count, 1),
        "mean_error": float(errors.mean()),
        "mean_error_interval": [max(0.0, float(errors.mean()) - reach), float(errors.mean()) + reach],
        "constant_error": float(np.abs(labels - np.median(labels)).mean()),
    }


def spearman(labels: Array, scores: Array) -> float | None:
    return pearson(rankdata(labels), rankdata(scores))


def pearson(labels: Array, scores: Array) -> float | None:
    return float(np.corrcoef(labels, scores)[0, 1]) if np.ptp(labels) and np.ptp(scores) else None


def _interval(correlation: float | None, count: int, variance: float) -> list[float] | None:
    """By Fisher's transformation."""
    if correlation is None:
        return None
    if count <= 3:
        return [-1.0, 1.0]
    centre = np.arctanh(np.clip(correlation, -1 + 1e-12, 1 - 1e-12))
    reach = 1.96 * np.sqrt(variance / (count - 3))
    return [
        min(correlation, float(np.tanh(centre - reach))),
        max(correlation, float(np.tanh(centre + reach))),
    ]
