"""Rows that hold the same pair, in either order, letter case and outer spaces aside."""

from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from anas.data.pairs import Pairs


@dataclass(frozen=True)
class Copies:
    repeated: int  # Rows whose pair is also in an earlier row.
    contradictory: int  # Distinct pairs that carry both labels.


def question_numbers(pairs: Pairs, *, any_spacing: bool = False) -> NDArray[np.intp]:
    """Shape (2, pairs): a number for each left and right text, which its copies share.

    Splits must not use `any_spacing`: a stored run is resumed by splitting its pairs again.
    """
    seen: dict[str, int] = {}
    trim = (lambda text: "".join(text.split())) if any_spacing else str.strip
    texts = map(str.lower, map(trim, chain(pairs.left, pairs.right)))
    return np.fromiter(map(seen.setdefault, texts, count()), np.intp).reshape(2, -1)


def first_copies(pairs: Pairs) -> NDArray[np.intp]:
    """For each row, the first row that holds the same pair."""
    ids = question_numbers(pairs)
    keys = ids.min(axis=0) * ids.size + ids.max(axis=0)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]


def count_copies(pairs: Pairs, first: NDArray[np.intp]) -> Copies:
    repeated = int(np.count_nonzero(first != np.arange(len(first))))
    if pairs.labels is None:
        return Copies(repeated, 0)
    labels = pairs.labels if pairs.scores is None else pairs.scores
    return Copies(repeated, len(np.unique(first[labels != labels[first]])))
