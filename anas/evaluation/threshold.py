"""The least probability that counts as a duplicate, chosen on validation pairs."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

log = logging.getLogger(__name__)

METRICS = ("accuracy", "f1")
NOISE = 2.5
"""In standard errors; more than the usual two, because the best of many cuts is put to the test."""
TAIL = 0.025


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
    best = float(cuts.thresholds[scores.argmax()])
    expected = float(scores.max() / 2)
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
    """The cut that just reaches a precision on these pairs misses it on new ones more often than not."""
    least = _least_precision(cuts.found, cuts.flagged)
    if (least >= wanted).any():
        return float(cuts.thresholds[np.argmax(np.where(least >= wanted, cuts.found, 0))])
    return float(cuts.thresholds[np.lexsort((least, cuts.found / cuts.flagged >= wanted))[-1]])


def _least_precision(found: Any, flagged: Any) -> Any:
    """The lower end of the precision's exact (Clopper-Pearson) 95% interval."""
    return np.where(found > 0, betaincinv(np.maximum(found, 1), flagged - found + 1, TAIL), 0)


def check_precision(labels: NDArray[Any], flagged: NDArray[np.bool_], wanted: float) -> None:
    """Warn where the validation pairs do not show that the threshold gives what --min-precision asked for."""
    found = int(labels[flagged].sum())
    count = int(flagged.sum())
    precision = found / max(1, count)
    recall = found / max(1, labels.sum())
    if precision < wanted:
        log.warning(
            f"No threshold reaches a precision of {wanted:.1%} on the validation pairs. "
            f"Using the one whose precision is surest: precision {precision:.1%}, recall {recall:.1%}."
        )
    elif (least := float(_least_precision(found, count))) < wanted:
        log.warning(
            f"There are too few validation pairs to show a precision of {wanted:.1%}. Of the {count:,} above "
            f"the threshold, {found:,} are duplicates, so on new pairs it may be as low as {least:.1%}. "
            "Label more pairs, or ask for less."
        )
