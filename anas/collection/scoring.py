"""Where a collection meets a model."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from anas.model.matcher import Matcher


def probabilities(matcher: Matcher, pairs: Iterable[tuple[str, str]]) -> NDArray[np.float64]:
    """Shape (pairs,): how likely each pair is a duplicate."""
    return matcher.predict_proba(pairs)[:, 1]
