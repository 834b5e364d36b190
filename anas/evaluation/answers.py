"""What a run keeps of its model's answers on the test pairs, so that a report needs no data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.data.pairs import Pairs
from anas.evaluation.metrics import calibration_bins

MISTAKES_OF_A_KIND = 8
LONGEST_TEXT = 400


def digest_answers(test: Pairs, probabilities: NDArray[np.float64], threshold: float) -> dict[str, Any]:
    labels, flagged = np.asarray(test.labels) == 1, probabilities >= threshold
    cuts = np.unique([*np.arange(101) / 100, threshold])
    bins = calibration_bins(probabilities)
    surest = np.argsort(-np.abs(probabilities - threshold), kind="stable")
    return {
        "confusion": [[int(np.sum((labels == y) & (flagged == p))) for p in (1, 0)] for y in (1, 0)],
        "cuts": [
            {"threshold": cut, "precision": labels[above].mean(), "recall": above[labels].mean()}
            for cut in cuts.tolist()
            if (above := probabilities >= cut).any() and labels.any()
        ],
        "calibration": [
            {"probability": probabilities[rows].mean(), "rate": labels[rows].mean(), "pairs": int(rows.sum())}
            for rows in (bins == each for each in np.unique(bins))
        ],
        "mistakes": [
            {
                "texts": [_excerpt(test.left[row]), _excerpt(test.right[row])],
                "label": label,
                "probability": probabilities[row],
            }
            for label in (0, 1)
            for row in surest[((labels == label) & (flagged != labels))[surest]][:MISTAKES_OF_A_KIND]
        ],
    }


def _excerpt(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"
