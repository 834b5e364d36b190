"""Pairs of texts, and the one reader that every command uses."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anas.data.columns import choose_columns
from anas.data.labels import BLANK, INVALID, is_missing, read_labels, read_scores
from anas.data.names import SPLITS
from anas.data.options import ReadOptions
from anas.data.rows import PairTable, Tally, open_rows
from anas.data.tables.table import Table
from anas.data.triplets import Triplets
from anas.errors import AnasError

__all__ = ["Pairs", "PairsRead", "ReadOptions", "read_pairs", "read_with_account"]

log = logging.getLogger(__name__)

DETECT_EVERYTHING = ReadOptions()
NO_LABEL = "no label"
ORIGIN = "origin"
"""A column of `anas pairs`."""
ASSUMED = "assumed: "
"""How its cell begins for a pair that is assumed to be no duplicate."""
TOLERATED_ROWS = 100
TOLERATED_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Pairs:
    left: list[str]
    right: list[str]
    labels: NDArray[np.int8] | None = None  # 1 for a duplicate.
    split: NDArray[np.str_] | None = None  # "train", "validation" or "test".
    groups: NDArray[np.intp] | None = None  # Pairs with one number stay in one part, and in one fold.
    scores: NDArray[np.float64] | None = None  # Graded labels. `labels` then marks their upper half.
    assumed: bool = False  # Whether anas drew the non-duplicates from a collection.
    has_queries: bool = False  # Whether each held-out first text comes with its candidates.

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
            None if self.scores is None else self.scores[rows],
            self.assumed,
            self.has_queries,
        )


@dataclass(frozen=True)
class PairsRead:
    pairs: Pairs
    source: PairTable | Triplets  # Closed by now; it tells what was detected.
    skipped: Tally


def read_pairs(source: Any, options: ReadOptions = DETECT_EVERYTHING) -> Pairs:
    """Read a path, "-" for standard input, a DataFrame, an array or a list."""
    return read_with_account(source, options).pairs


def read_with_account(source: Any, options: ReadOptions) -> PairsRead:
    with open_rows(source, options) as table:
        triplets = None if options.columns else Triplets.find(table)
        found = triplets or PairTable(table, choose_columns(table, options))
        log.info(f"{found.describe()}.")
        skipped = Tally(table)
        pairs = (
            _of_triplets(found, skipped) if isinstance(found, Triplets) else _of_rows(found, options, skipped)
        )
    _judge_losses(table.name, skipped, len(pairs))
    for name, texts in zip(found.names(), (pairs.left, pairs.right), strict=False):
        if len(texts) > 1 and not any(map(str.strip, texts)):
            raise AnasError(
                f'{table.name}: "{name}" is empty throughout. Choose the texts with --columns A,B,LABEL.'
            )
    return PairsRead(pairs, found, skipped)


def _of_triplets(found: Triplets, skipped: Tally) -> Pairs:
    rows = list(found.pairs(skipped))
    left, right, labels = ([row[place] for row in rows] for place in range(3))
    anchors = {text: number for number, text in enumerate(dict.fromkeys(left))}
    groups = np.array([anchors[text] for text in left], np.intp)
    return Pairs(list(map(str, left)), list(map(str, right)), np.array(labels, np.int8), groups=groups)


def _of_rows(found: PairTable, options: ReadOptions, skipped: Tally) -> Pairs:
    left, right, values, splits = found.collect(skipped)
    labels, scores = _labels(found, values, options)
    read = Pairs(left, right, labels, _splits(splits), scores=scores, assumed=_were_drawn(found.table))
    pairs = _without_unusable(read, found, skipped)
    if pairs.scores is not None and len(pairs):
        log.info(
            f'{found.table.name}: "{found.names()[2]}" is read as graded, from {pairs.scores.min():g} to '
            f"{pairs.scores.max():g}. --positive-at SCORE would cut it in two."
        )
    return pairs


def _were_drawn(table: Table) -> bool:
    """Whether `anas pairs` wrote it from known duplicates."""
    header = table.header or []
    return ORIGIN in header and any(cell.startswith(ASSUMED) for cell in table.column(header.index(ORIGIN)))


def _without_unusable(pairs: Pairs, found: PairTable, skipped: Tally) -> Pairs:
    troubles = {}
    if pairs.labels is not None:
        troubles = {NO_LABEL: pairs.labels == BLANK, "a label that I can't read": pairs.labels == INVALID}
    if pairs.scores is not None and any(map(str.strip, pairs.left)) and any(map(str.strip, pairs.right)):
        # Such as a spreadsheet's row of totals, which would stretch the scale.
        troubles["a score but not two texts"] = np.array(
            [not all(map(str.strip, each)) for each in pairs.texts()]
        )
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


def _labels(
    found: PairTable, values: list[str], options: ReadOptions
) -> tuple[NDArray[np.int8] | None, NDArray[np.float64] | None]:
    """The labels and, where they are graded, the scores."""
    if found.columns.label is None or not values:
        return None, None
    place = f'{found.table.name}: "{found.table.column_name(found.columns.label)}"'
    counts = Counter(values)
    if graded := read_scores(counts, options, place):
        scores = np.fromiter(map(graded.__getitem__, values), np.float64, len(values))
        middle, high = np.nanquantile(scores, [0.5, 1])
        unread = [BLANK if is_missing(value) else INVALID for value in values]
        upper = scores > middle if middle < high else scores >= middle
        return np.where(np.isnan(scores), unread, upper).astype(np.int8), scores
    meanings = read_labels(counts, options, place)
    if set(meanings.values()) == {BLANK}:
        log.warning(f"{place} is blank throughout, so the pairs are unlabelled.")
        return None, None
    return np.fromiter(map(meanings.__getitem__, values), np.int8, len(values)), None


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
