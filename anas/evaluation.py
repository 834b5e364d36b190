"""How good a model's probabilities are."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, log_loss, precision_recall_fscore_support, roc_auc_score


def metrics(labels: NDArray[Any], probabilities: NDArray[Any], threshold: float) -> dict[str, Any]:
    """The figures that every command reports. With one class only there is no `auc`: it is None."""
    predicted = (probabilities >= threshold).astype(labels.dtype)
    precision, recall, f1, _ = precision_recall_fscore_support(
        labels, predicted, average="binary", zero_division=0.0
    )
    share = float(labels.mean())
    accuracy = float(accuracy_score(labels, predicted))
    return {
        "pairs": len(labels),
        "accuracy": accuracy,
        "accuracy_interval": wilson_interval(accuracy, len(labels)),
        "majority": max(share, 1 - share),
        "precision": float(precision),
        "recall": float(recall),
        "f1": float(f1),
        "auc": float(roc_auc_score(labels, probabilities)) if 0 < share < 1 else None,
        "log_loss": float(log_loss(labels, probabilities, labels=[0, 1])),
    }


def wilson_interval(share: float, count: int) -> list[float]:
    """The 95% interval of a share of `count` independent cases."""
    pull = 1.96**2 / count
    reach = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4))
    return [(share + pull / 2 + sign * reach) / (1 + pull) for sign in (-1, 1)]
