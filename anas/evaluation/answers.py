"""What a run keeps of its model's answers on the test pairs, so that a report needs no data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from anas.data.pairs import Pairs
from anas.evaluation.error_kinds import errors_by_kind
from anas.evaluation.metrics import calibration_bins
from anas.tools.masking import mask

MISTAKES_OF_A_KIND = 8
LONGEST_TEXT = 400
MOST_POINTS = 600


def digest_answers(test: Pairs, probabilities: NDArray[np.float64], threshold: float) -> dict[str, Any]:
    labels = np.asarray(test.labels) == 1
    flagged = probabilities >= threshold
    cuts = np.unique([*np.arange(101) / 100, threshold])
    bins = calibration_bins(probabilities)
    surest = np.argsort(-np.abs(probabilities - threshold), kind="stable")
    return {
        "right": np.packbits(labels == flagged).tobytes().hex(),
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
        "kinds": errors_by_kind(test, labels != flagged),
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


def digest_scores(test: Pairs, scores: NDArray[np.float64]) -> dict[str, Any]:
    """For graded labels. A mistake's `label` is 1 where the pair's label is above the model's score."""
    labels = np.asarray(test.scores)
    worst = np.argsort(-np.abs(scores - labels), kind="stable")
    return {
        "points": np.column_stack([labels, scores])[:: 1 + len(test) // MOST_POINTS].round(4).tolist(),
        "kinds": errors_by_kind(test, np.abs(scores - labels)),
        "mistakes": [
            {
                "texts": [_excerpt(test.left[row]), _excerpt(test.right[row])],
                "label": too_low,
                "labelled": labels[row],
                "score": scores[row],
            }
            for too_low in (0, 1)
            for row in worst[((scores < labels) == too_low)[worst]][:MISTAKES_OF_A_KIND]
        ],
    }


def paired_test(digest: dict[str, Any], right: NDArray[np.bool_]) -> dict[str, Any]:
    """McNemar's exact test of a digested model against a baseline, which is `right` on these test pairs."""
    model = np.unpackbits(np.frombuffer(bytes.fromhex(digest["right"]), np.uint8), count=len(right)) == 1
    ours = int(np.sum(model & ~right))
    theirs = int(np.sum(right & ~model))
    chance = binomtest(ours, ours + theirs).pvalue if ours + theirs else 1.0
    return {"only_model": ours, "only_baseline": theirs, "p": float(chance)}


def _excerpt(text: str) -> str:
    # Masked before the last cut, which could leave half of an address.
    masked = mask(text[: 2 * LONGEST_TEXT])
    return masked if max(len(text), len(masked)) <= LONGEST_TEXT else f"{masked[:LONGEST_TEXT]}…"
