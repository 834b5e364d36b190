"""Train, validation and test parts that share no pair."""

import logging
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anas.data.copies import count_copies, first_copies
from anas.data.pairs import Pairs
from anas.errors import AnasError

log = logging.getLogger(__name__)

PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(len(PARTS))
HELD_OUT_SHARES = {TEST: 0.10, VALIDATION: 0.05}
CLASS_NAMES = ("non-duplicate", "duplicate")

Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Split:
    train: Rows
    validation: Rows
    test: Rows


def split_pairs(pairs: Pairs, seed: int) -> Split:
    """Split 85/5/10 within each class. Parts that the data names are kept; the rest come out of train."""
    labels = _both_classes(pairs)
    first = first_copies(pairs)
    if (copies := count_copies(pairs, first)).repeated:
        log.info(
            f"Repeated pairs: {copies.repeated:,}, kept out of different splits. "
            f"Pairs with contradictory labels: {copies.contradictory:,}."
        )
    parts = _named_parts(pairs, first)
    shares = {part: share for part, share in HELD_OUT_SHARES.items() if not (parts == part).any()}
    _hold_out(parts, shares, first, labels, np.random.default_rng(seed))
    for part, name in enumerate(PARTS):
        for label, kind in enumerate(CLASS_NAMES):
            if label not in labels[parts == part]:
                raise AnasError(f'The "{name}" split has no {kind} pair. Each split needs both classes.')
    return Split(*(np.flatnonzero(parts == part) for part in (TRAIN, VALIDATION, TEST)))


def _both_classes(pairs: Pairs) -> NDArray[np.int8]:
    if pairs.labels is None:
        raise AnasError("The pairs have no labels to learn from. Name their column with --columns A,B,LABEL.")
    if len(classes := np.unique(pairs.labels)) == 1:
        raise AnasError(
            f"The data has one class only: every pair is a {CLASS_NAMES[classes[0]]}. "
            "Learning needs both duplicates and non-duplicates."
        )
    return pairs.labels


def _named_parts(pairs: Pairs, first: Rows) -> Rows:
    """Each row's part by the split column; -1 where a copy of it is in a later part."""
    parts = np.full(len(pairs), TRAIN, np.intp)
    if pairs.split is None:
        return parts
    for part, name in enumerate(PARTS):
        parts[pairs.split == name] = part
    latest = np.zeros_like(parts)
    np.maximum.at(latest, first, parts)
    if (leaking := parts < latest[first]).any():
        log.warning(
            f"Rows left out because a copy of their pair is in a later split: {leaking.sum():,} "
            "(the order is train, validation, test)."
        )
    parts[leaking] = -1
    return parts


def _hold_out(
    parts: Rows, shares: dict[int, float], first: Rows, labels: NDArray[np.int8], random: np.random.Generator
) -> None:
    """Move whole groups of copies from train into each part of `shares`."""
    if not shares:
        return
    free = parts == TRAIN
    sizes = np.bincount(first[free], minlength=len(parts))
    part_of_group = np.full_like(parts, TRAIN)
    for label, kind in enumerate(CLASS_NAMES):
        groups = random.permutation(np.flatnonzero((sizes > 0) & (labels == label)))
        if len(groups) <= len(shares):
            raise AnasError(
                f"Too few pairs to split: train, validation and test each need a {kind} pair, "
                f"and there are {len(groups)} distinct ones to share out. Label more pairs."
            )
        total, spare = sizes[groups].sum(), len(groups) - len(shares) - 1
        for part, share in shares.items():
            wanted = int(np.searchsorted(np.cumsum(sizes[groups]), round(share * total)))
            extra = min(wanted, spare)
            part_of_group[groups[: 1 + extra]] = part
            groups, spare = groups[1 + extra :], spare - extra
    parts[free] = part_of_group[first[free]]
