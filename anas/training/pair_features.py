"""A pair's features, worked out once: every epoch, fold and candidate asks for the same."""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from anas.features.batches import batch_with
from anas.features.texts import TokenizedTexts, key_of

PAIRS_AT_ONCE = 256

_known: WeakKeyDictionary[TokenizedTexts, dict[str, dict[int, NDArray[np.float32]]]] = WeakKeyDictionary()


def pair_features(name: str, texts: TokenizedTexts, pairs: NDArray[np.int32]) -> NDArray[np.float32]:
    """The array of a batch that has this name, which must be the same for both orders of a pair."""
    known = _known.setdefault(texts, {}).setdefault(name, {})
    keys = key_of(pairs).tolist()
    new = pairs[[key not in known for key in keys]]
    # Without padding, the last digits do not depend on which pairs were asked for first.
    shapes = texts.lengths[new[:, :2]] @ [1 << 16, 1]
    for shape in np.unique(shapes):
        alike = new[shapes == shape]
        for some in np.split(alike, range(PAIRS_AT_ONCE, len(alike), PAIRS_AT_ONCE)):
            known.update(zip(key_of(some).tolist(), batch_with([name], texts, some)[name], strict=True))
    return np.array([known[key] for key in keys])
