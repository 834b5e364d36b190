"""How the words that two texts share have moved: a swap changes the meaning, a moved phrase seldom does."""

import numpy as np
from numpy.typing import NDArray

ORDER_FEATURES = 24

Ids = NDArray[np.int32]


def word_order(left: Ids, right: Ids, rarity: NDArray[np.float32]) -> NDArray[np.float32]:
    """(pairs, ORDER_FEATURES), the same for both orders of a pair. `rarity` has a value for each word."""
    # With a 0 at each end, the start and the end of a text count as neighbours like any word.
    both = np.zeros((2, len(left), max(left.shape[1], right.shape[1]) + 2), np.int32)
    both[0, :, 1 : left.shape[1] + 1] = left
    both[1, :, 1 : right.shape[1] + 1] = right
    moves = _moves(np.concatenate(both), np.concatenate(both[::-1]), rarity)
    sides = np.array(moves, np.float32).reshape(len(moves), 2, -1)
    return np.ascontiguousarray(np.concatenate([sides.min(axis=1), sides.max(axis=1)]).T)


def _moves(own: Ids, other: Ids, rarity: NDArray[np.float32]) -> list[NDArray[np.generic]]:
    equal = own[:, :, None] == other[:, None, :]
    words = own[:, 1:-1]
    others = other[:, 1:-1]
    same = equal[:, 1:-1, 1:-1] & (words > 0)[:, :, None]
    before = equal[:, :-2, :-2]
    after = equal[:, 2:, 2:]
    matched = same.any(axis=2)
    weight = rarity[words] * (words > 0)
    torn = matched & ~(same & (before | after)).any(axis=2)
    # Another word stands between the same neighbours. If this one is elsewhere, the two were swapped.
    slots = before & after & (others > 0)[:, None, :]
    replaced = slots.any(axis=2) & ~(slots & same).any(axis=2) & (words > 0)
    swapped = replaced & matched
    # Where each word went, going by the copy that has most of its neighbours.
    places = (same * (1 + before.astype(np.int8) + after)).argmax(axis=2)
    crossed = np.triu(places[:, :, None] > places[:, None, :]) & matched[:, :, None] & matched[:, None, :]
    crossings = crossed.sum(axis=(1, 2))
    between = crossed.any(axis=1) & crossed.any(axis=2)
    return [
        *(each.sum(axis=1) for each in (torn, swapped, replaced & ~matched, (words > 0) & ~matched)),
        *((each * weight).sum(axis=1) for each in (torn, swapped, between)),
        (matched & ~(same & after).any(axis=2)).sum(axis=1),
        crossings,
        crossings / np.maximum(matched.sum(axis=1), 1) ** 2,
        crossed.sum(axis=1).max(axis=1),
        between.sum(axis=1),
    ]
