"""Pairs of texts, and the one reader that every command uses."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anas.data.labels import BLANK, INVALID, read_labels
from anas.data.names import SPLITS
from anas.data.options import ReadOptions
from anas.data.rows import PairTable, Tally, open_pair_table
from anas.errors import AnasError

__all__ = ["Pairs", "ReadOptions", "Reading", "read_pairs", "read_with_account"]

log = logging.getLogger(__name__)

DETECT_EVERYTHING = ReadOptions()
NO_LABEL = "no label"
TOLERATED_ROWS, TOLERATED_SHARE = 100, 0.05


@dataclass(frozen=True, eq=False)
class Pairs:
    left: list[str]
    right: list[str]
    labels: NDArray[np.int8] | None = None  # 1 for a duplicate.
    split: NDArray[np.str_] | None = None  # "train", "validation" or "test".
    groups: NDArray[np.intp] | None = None  # Pairs with one number stay in one part, and in one fold.

    def __len__(self) -> int:
        return len(self.left)

    def texts(self) -> list[tuple[str, str]]:
        return list(zip(self.left, self.right, strict=True))

    def take(self, indices: ArrayLike) -> "Pairs":
        rows = np.asarray(indices, np.intp)
        positions = rows.tolist()
        return Pairs(
            [self.left[position] for position in positions],
            [self.right[position] for position in positions],
            None if self.labels is None else self.labels[rows],
            None if self.split is None else self.split[rows],
            None if self.groups is None else self.groups[rows],
        )


@dataclass(frozen=True)
class Reading:
    pairs: Pairs
    source: PairTable  # Closed by now; it tells what was detected.
    skipped: Tally


def read_pairs(source: Any, options: ReadOptions = DETECT_EVERYTHING) -> Pairs:
    """Read a path, "-" for standard input, a DataFrame, an array or a list."""
    return read_with_account(source, options).pairs


def read_with_account(source: Any, options: ReadOptions) -> Reading:
    with open_pair_table(source, options) as found:
        log.info(f"{found.describe()}.")
        skipped = Tally(found.table)
        left, right, labels, splits = found.collect(skipped)
        pairs = Pairs(left, right, _labels(found, labels, options), _splits(splits))
        pairs = _without_unusable(pairs, found, skipped)
    _judge_losses(found.table.name, skipped, len(pairs))
    return Reading(pairs, found, skipped)


def _without_unusable(pairs: Pairs, found: PairTable, skipped: Tally) -> Pairs:
    troubles = {}
    if pairs.labels is not None:
        troubles = {NO_LABEL: pairs.labels == BLANK, "a label that I can't read": pairs.labels == INVALID}
    if pairs.split is not None:
        troubles["a split other than train, validation or test"] = pairs.split == ""
    if not any(rows.any() for rows in troubles.values()):
        return pairs
    # Only a file with such rows pays for the second pass that finds their lines.
    numbers = [number for number, _, trouble in found.rows() if trouble is None]
    usable = np.ones(len(pairs), bool)
    for trouble, rows in troubles.items():
        for row in np.flatnonzero(rows & usable):
            skipped.add(trouble, numbers[row])
        usable &= ~rows
    return pairs.take(np.flatnonzero(usable))


def _labels(found: PairTable, values: list[str], options: ReadOptions) -> NDArray[np.int8] | None:
    if found.columns.label is None or not values:
        return None
    place = f'{found.table.name}: "{found.table.column_name(found.columns.label)}"'
    meanings = read_labels(Counter(values), options, place)
    if set(meanings.values()) == {BLANK}:
        log.warning(f"{place} is blank throughout, so the pairs are unlabelled.")
        return None
    return np.fromiter(map(meanings.__getitem__, values), np.int8, len(values))


def _splits(values: list[str]) -> NDArray[np.str_] | None:
    return np.array([SPLITS.get(value.strip().lower(), "") for value in values]) if values else None


def _judge_losses(name: str, skipped: Tally, kept: int) -> None:
    """Warn of a few lost rows; refuse when so many are lost that the file was probably misread."""
    total = kept + skipped.counts.total()
    unusable = skipped.counts.total() - skipped.counts[NO_LABEL]
    if not kept or unusable > total / 2 or unusable > max(TOLERATED_ROWS, TOLERATED_SHARE * total):
        raise AnasError(
            f"{name} has {'too many rows that cannot be used' if kept else 'no pairs that can be used'}, "
            f"out of {total:,}: {'; '.join(skipped.describe())}. "
            "Mend them, or check --columns, --delimiter and --positive."
        )
    for line in skipped.describe():
        log.warning(f"{name}: skipped {line}.")
