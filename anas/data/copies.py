"""Rows that hold the same pair, in either order, letter case and spaces aside."""

from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from anas.data.pairs import Pairs


@dataclass(frozen=True)
class Copies:
    repeated: int  # Rows whose pair is also in an earlier row.
    contradictory: int  # Distinct pairs that carry both labels.


def question_numbers(pairs: Pairs) -> NDArray[np.intp]:
    """Shape (2, pairs): a number for each left and right text, which its copies share."""
    seen: dict[str, int] = {}
    texts = ("".join(text.lower().split()) for text in chain(pairs.left, pairs.right))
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
