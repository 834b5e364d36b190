"""Where a learning curve is heading."""

import math
from collections.abc import Sequence

USUAL_DECLINE, STEEPEST_DECLINE = 0.2, 0.5
"""The power of the training pairs with which the error falls."""
LEAST_ERROR = 1e-4
EARLIEST_VERDICT = 0.3
"""Of a training. Before that, its warm-up still shapes the curve."""

Curve = Sequence[tuple[int, float]]
"""The pairs seen and the score, first to last."""


def expected_error(curve: Curve, pairs: float) -> float:
    """One less the score after so many pairs."""
    (first_pairs, first), (last_pairs, last) = (
        (max(seen, 1), max(1 - score, LEAST_ERROR)) for seen, score in (curve[0], curve[-1])
    )
    decline = USUAL_DECLINE
    if last_pairs >= 1.5 * first_pairs:
        decline = min(max(math.log(first / last) / math.log(last_pairs / first_pairs), 0), STEEPEST_DECLINE)
    return float(last * min(1, last_pairs / max(pairs, 1)) ** decline)


def is_hopeless(curve: Curve, progress: float, least_score: float) -> bool:
    """Whether a training that has come so far, from 0 to 1, is heading for less than that score."""
    is_clear = len(curve) > 1 and progress >= EARLIEST_VERDICT
    return is_clear and 1 - expected_error(curve, curve[-1][0] / progress) < least_score
