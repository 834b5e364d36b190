"""The least probability that counts as a duplicate, chosen on validation pairs."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anas.errors import AnasError

log = logging.getLogger(__name__)

METRICS = ("accuracy", "f1")
NOISE = 2.5
"""In standard errors; more than the usual two, because the best of many cuts is put to the test."""
FEW_PAIRS = 10
"""The precision of fewer pairs says little."""


@dataclass(frozen=True)
class _Cuts:
    """Every way to cut the pairs that flags some, the strictest first."""

    thresholds: NDArray[np.float64]
    flagged: NDArray[np.intp]
    found: NDArray[np.intp]  # The duplicates among the flagged.

    @classmethod
    def of(cls, labels: NDArray[Any], probabilities: NDArray[np.float64]) -> "_Cuts":
        values, places = np.unique(probabilities, return_inverse=True)
        below = np.append(0.0, values[:-1])
        halfway = np.maximum((values + below) / 2, np.nextafter(below, values))
        found = np.bincount(places[labels == 1], minlength=len(values))
        return cls(halfway[::-1], np.bincount(places)[::-1].cumsum(), found[::-1].cumsum())


def choose_threshold(
    labels: NDArray[Any], probabilities: NDArray[Any], *, metric: str, min_precision: float | None
) -> float:
    """The cut for calibrated `probabilities`. A `min_precision` overrides `metric`."""
    if metric not in METRICS:
        raise AnasError(f'There is no metric named "{metric}". Choose from {", ".join(METRICS)}.')
    if min_precision is not None and not 0 < min_precision <= 1:
        raise AnasError(f"--min-precision is a share above 0 and up to 1, such as 0.9, not {min_precision}.")
    if not labels.any():
        return 0.5
    probabilities = probabilities.astype(np.float64)
    cuts = _Cuts.of(labels, probabilities)
    if min_precision is not None:
        return _for_precision(cuts, min_precision)
    if metric == "accuracy":
        best = float(cuts.thresholds[np.argmax(2 * cuts.found - cuts.flagged)])
        return best if _beyond_noise(best, 0.5, labels, probabilities) else 0.5
    scores = 2 * cuts.found / (cuts.flagged + cuts.found[-1])
    # Calibrated probabilities have their best F1 at a cut of half that F1, which varies far less
    # from sample to sample than the place of the peak.
    best, expected = float(cuts.thresholds[scores.argmax()]), float(scores.max() / 2)
    finds_none = not labels[probabilities >= expected].any()
    return best if finds_none or _beyond_noise(best, expected, labels, probabilities) else expected


def _beyond_noise(
    cut: float, expected: float, labels: NDArray[Any], probabilities: NDArray[np.float64]
) -> bool:
    """Whether the pairs between two cuts favour `cut`. Flagging pays above a duplicate rate of `expected`."""
    between = labels[(probabilities >= cut) != (probabilities >= expected)]
    gain = np.sign(expected - cut) * (between.sum() - expected * len(between))
    return bool(gain > NOISE * np.sqrt(len(between) * expected * (1 - expected)))


def _for_precision(cuts: _Cuts, wanted: float) -> float:
    precision, recall = cuts.found / cuts.flagged, cuts.found / cuts.found[-1]
    if (precision >= wanted).any():
        best = np.argmax(np.where(precision >= wanted, recall, 0))
        if cuts.flagged[best] < FEW_PAIRS:
            log.warning(
                f"A precision of {wanted:.1%} is reached on too few validation pairs to rely on: "
                f"{cuts.flagged[best]}."
            )
    else:
        sensible = cuts.flagged >= min(FEW_PAIRS, cuts.found[-1])
        best = np.lexsort((recall, precision, sensible))[-1]
        log.warning(
            f"No threshold reaches a precision of {wanted:.1%} on the validation pairs. "
            f"Using the most precise one: precision {precision[best]:.1%}, recall {recall[best]:.1%}."
        )
    return float(cuts.thresholds[best])
