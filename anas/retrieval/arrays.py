"""Texts are known by their positions, and pairs of them by two arrays of positions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.int64]
Scores = NDArray[np.floating[Any]]


def pair_keys(left: Positions, right: Positions, size: int) -> Positions:
    """One number for each unordered pair: `earlier * size + later`."""
    return np.asarray(np.minimum(left, right) * size + np.maximum(left, right), np.int64)


def distinct(values: Positions) -> Positions:
    """As `np.unique`, whose hash table is many times slower than a sort for millions of values."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def run_starts(ordered: NDArray[Any]) -> Positions:
    return np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)])


def ranges(starts: Positions, lengths: Positions) -> Positions:
    """`range(start, start + length)` for each, one after another."""
    return np.asarray(np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths))


def find(ordered: Positions, wanted: Positions) -> tuple[Positions, NDArray[np.bool_]]:
    """Where each of `wanted` is in `ordered`, and whether it is there at all."""
    if not len(ordered):
        return np.zeros(len(wanted), np.int64), np.zeros(len(wanted), bool)
    places = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return places, ordered[places] == wanted


def ranked(texts: Positions, values: Scores) -> tuple[Positions, Positions]:
    """The order by text and then by falling value, and in that order each one's rank within its text.

    Values count as float32 and are not negative, so that one sort of whole numbers does.
    """
    keys = texts.astype(np.int64) << 32
    keys -= values.astype(np.float32).view(np.int32)
    order = np.argsort(keys, kind="stable")
    counts = np.bincount(texts)
    ranks = np.arange(len(order))
    ranks -= np.repeat(np.cumsum(counts) - counts, counts)
    return order, ranks


def highest(values: NDArray[Any], count: int) -> Positions:
    """The positions of the highest values above zero; of equal ones, the first."""
    rows = np.flatnonzero(values > 0)
    if len(rows) > count:
        rows = np.flatnonzero(values >= np.partition(values[rows], -count)[-count])
    return rows[np.argsort(-values[rows], kind="stable")[:count]]
