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
from anas.data.rows import BLANK_ROW, PairTable, Tally, open_pair_table
from anas.errors import AnasError

__all__ = ["Pairs", "ReadOptions", "Reading", "read_pairs", "read_with_account"]

log = logging.getLogger(__name__)

NO_LABEL = "no label"
TOLERATED_ROWS, TOLERATED_SHARE = 100, 0.05


@dataclass(frozen=True, eq=False)
class Pairs:
    left: list[str]
    right: list[str]
    labels: NDArray[np.int8] | None = None  # 1 for a duplicate.
    split: NDArray[np.str_] | None = None  # "train", "validation" or "test".

    def __len__(self) -> int:
        return len(self.left)

    def take(self, indices: ArrayLike) -> "Pairs":
        rows = np.asarray(indices, np.intp)
        positions = rows.tolist()
        return Pairs(
            [self.left[position] for position in positions],
            [self.right[position] for position in positions],
            None if self.labels is None else self.labels[rows],
            None if self.split is None else self.split[rows],
        )


@dataclass(frozen=True)
class Reading:
    pairs: Pairs
    source: PairTable  # Closed by now; it tells what was detected.
    skipped: Tally


def read_pairs(source: Any, options: ReadOptions = ReadOptions()) -> Pairs:  # noqa: B008, as it is frozen.
    """Read a path, "-" for standard input, a DataFrame, an array or a list."""
    return read_with_account(source, options).pairs


def read_with_account(source: Any, options: ReadOptions) -> Reading:
    with open_pair_table(source, options) as found:
        log.info(f"{found.describe()}.")
        skipped = Tally(found.table)
        numbers, left, right, raw_labels, raw_splits = _collect(found, skipped)
    labels = _labels(found, raw_labels, options)
    split = None if found.columns.split is None else _splits(raw_splits)
    troubles = {}
    if labels is not None:
        troubles = {NO_LABEL: labels == BLANK, "a label that I can't read": labels == INVALID}
    if split is not None:
        troubles["a split other than train, validation or test"] = split == ""
    usable = np.ones(len(left), bool)
    for trouble, rows in troubles.items():
        for row in np.flatnonzero(rows & usable):
            skipped.add(trouble, numbers[row])
        usable &= ~rows
    _judge_losses(found.table.name, skipped, int(usable.sum()))
    pairs = Pairs(left, right, labels, split)
    return Reading(pairs if usable.all() else pairs.take(np.flatnonzero(usable)), found, skipped)


def _collect(
    found: PairTable, skipped: Tally
) -> tuple[list[int], list[str], list[str], list[str], list[str]]:
    numbers, left, right, labels, splits = [], [], [], [], []
    left_of, right_of = found.text_getters()
    label, split = found.columns.label, found.columns.split
    for number, cells, trouble in found.rows():
        if trouble is None:
            numbers.append(number)
            left.append(str(left_of(cells)))
            right.append(str(right_of(cells)))
            if label is not None:
                labels.append(cells[label] if label < len(cells) else "")
            if split is not None:
                splits.append(cells[split] if split < len(cells) else "")
        elif trouble != BLANK_ROW:
            skipped.add(trouble, number)
    return numbers, left, right, labels, splits


def _labels(found: PairTable, values: list[str], options: ReadOptions) -> NDArray[np.int8] | None:
    if found.columns.label is None or not values:
        return None
    place = f'{found.table.name}: "{found.table.column_name(found.columns.label)}"'
    meanings = read_labels(Counter(values), options, place)
    if set(meanings.values()) == {BLANK}:
        log.warning(f"{place} is blank throughout, so the pairs are unlabelled.")
        return None
    return np.fromiter(map(meanings.__getitem__, values), np.int8, len(values))


def _splits(values: list[str]) -> NDArray[np.str_]:
    return np.array([SPLITS.get(value.strip().lower(), "") for value in values], np.str_)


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
