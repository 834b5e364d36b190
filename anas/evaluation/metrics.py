"""How good a model's probabilities are."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, log_loss, precision_recall_fscore_support, roc_auc_score

CALIBRATION_BINS = 15


def metrics(labels: NDArray[Any], probabilities: NDArray[Any], threshold: float) -> dict[str, Any]:
    """The figures that every command reports. Those that the pairs leave undefined are None."""
    predicted = (probabilities >= threshold).astype(labels.dtype)
    precision, recall, f1, _ = precision_recall_fscore_support(
        labels, predicted, average="binary", zero_division=0.0
    )
    share = float(labels.mean())
    accuracy = float(accuracy_score(labels, predicted))
    auc = area_under_curve(labels, probabilities)
    positives = int(np.count_nonzero(labels))
    return {
        "pairs": len(labels),
        "accuracy": accuracy,
        "accuracy_interval": wilson_interval(accuracy, len(labels)),
        "majority": max(share, 1 - share),
        "precision": float(precision),
        "recall": float(recall),
        "f1": float(f1),
        "f1_interval": _f1_interval(float(f1), int(np.count_nonzero(labels + predicted))),
        "auc": auc,
        "auc_interval": None if auc is None else _auc_interval(auc, positives, len(labels) - positives),
        "log_loss": float(log_loss(labels, probabilities, labels=[0, 1])),
        "calibration_error": _calibration_error(labels, probabilities),
    }


def area_under_curve(labels: NDArray[Any], scores: NDArray[Any]) -> Any:
    """None where all labels are alike."""
    return float(roc_auc_score(labels, scores)) if 0 < labels.mean() < 1 else None


def wilson_interval(share: float, count: float) -> list[float]:
    """The 95% interval of a share of `count` independent cases."""
    pull = 1.96**2 / count
    reach = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4))
    low, high = ((share + pull / 2 + sign * reach) / (1 + pull) for sign in (-1, 1))
    # Rounding must not put a share of 0 or 1 outside its own interval.
    return [low if share > 0 else 0.0, high if share < 1 else 1.0]


def auc_standard_error(auc: float, positives: int, negatives: int) -> float:
    """The standard error of an AUC measured on so many pairs of each class; infinite if one has none."""
    if not positives or not negatives:
        return float("inf")
    return float(np.sqrt(auc * (1 - auc) / _auc_cases(auc, positives, negatives)))


def _auc_cases(auc: float, positives: int, negatives: int) -> float:
    """How many independent cases would give a share the variance of this AUC.

    Hanley and McNeil's variance with the mean class size for both, which keeps it honest for a rare class.
    """
    overlap = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return positives * negatives / (1 + ((positives + negatives) / 2 - 1) * overlap)


def _auc_interval(auc: float, positives: int, negatives: int) -> list[float]:
    return wilson_interval(auc, _auc_cases(auc, positives, negatives))


def _f1_interval(f1: float, count: int) -> list[float] | None:
    """F1 rises with a plain share: the true positives among the `count` pairs labelled or predicted 1."""
    return [2 * end / (1 + end) for end in wilson_interval(f1 / (2 - f1), count)] if count else None


def _calibration_error(labels: NDArray[Any], probabilities: NDArray[Any]) -> float:
    """The mean gap between probability and duplicate rate, over bins of equal width."""
    gaps = np.bincount(calibration_bins(probabilities), weights=probabilities - labels)
    return float(np.abs(gaps).sum() / len(labels))


def calibration_bins(probabilities: NDArray[Any]) -> NDArray[np.intp]:
    return np.asarray(np.minimum(probabilities * CALIBRATION_BINS, CALIBRATION_BINS - 1), np.intp)
