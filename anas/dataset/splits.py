"""Parts and folds that share no pair, or no question."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anas.data.copies import count_copies, first_copies, question_numbers
from anas.data.pairs import Pairs
from anas.dataset.questions import (
    PIECES_A_PART,
    components,
    deal,
    has_both_classes,
    pieces,
    set_aside,
    touching,
)
from anas.errors import AnasError

log = logging.getLogger(__name__)

KINDS = ("random", "unseen")
PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(len(PARTS))
LEFT_OUT = -1
LEARNED = -2
"""A row that an earlier model has learned. It can only be for training."""
HELD_OUT_SHARES = {TEST: 0.10, VALIDATION: 0.05}
WANTED_NEW_PAIRS = 200
MOST_OF_NEW_PAIRS = 0.25
"""Beside an earlier model there are no folds, so a held-out part takes up to so many of the new pairs."""
CLASS_NAMES = ("non-duplicate", "duplicate")
LARGEST_FOLD = 2 / 3

Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Split:
    train: Rows
    validation: Rows
    test: Rows


class Folding(NamedTuple):
    folds: NDArray[np.int32]
    """For each row, from 0."""
    ties: NDArray[np.int32]
    """Equal for rows that had to stay in one fold, since they share a question or a group."""


def split_pairs(
    pairs: Pairs, seed: int, kind: str = "random", learned: NDArray[np.bool_] | None = None
) -> Split:
    """Split 85/5/10 into parts that share no pair or, if `kind` is "unseen", no question.

    Parts that the data names are kept; the rest come out of train.
    The rows that an earlier model has `learned`, and those tied to them, are always for training.
    """
    if kind not in KINDS:
        raise AnasError(f'There is no split named "{kind}". Choose from {", ".join(KINDS)}.')
    labels = _both_classes(pairs)
    first = first_copies(pairs)
    copies = count_copies(pairs, first)
    if copies.repeated:
        log.info(
            f"Repeated pairs: {copies.repeated:,}, kept out of different splits. "
            f"Pairs with contradictory labels: {copies.contradictory:,}."
        )
    random = np.random.default_rng(seed)
    by_copies = kind == "random" and pairs.groups is None
    if by_copies:
        ends = first[np.newaxis]
        parts = _named_parts(pairs, ends, "a copy of their pair")
    else:
        ends = _ties(pairs, question_numbers(pairs) if kind == "unseen" else np.stack([first, first]))
        parts = _named_parts(pairs, ends, "one of their questions" if kind == "unseen" else "their group")
    shares = _missing_shares(parts)
    if learned is not None:
        _set_learned_aside(parts, touching(ends, learned), labels)
        wanted = min(MOST_OF_NEW_PAIRS, WANTED_NEW_PAIRS / max(1, int(np.sum(parts == TRAIN))))
        shares = {part: max(share, wanted) for part, share in shares.items()}
    if by_copies:
        _hold_out(parts, shares, first, labels, random)
    else:
        _hold_out_unseen(parts, shares, ends, labels, random)
    parts[parts == LEARNED] = TRAIN
    _check_classes(parts, labels)
    return Split(*(np.flatnonzero(parts == part) for part in (TRAIN, VALIDATION, TEST)))


def unseen_rows(pairs: Pairs, known: Rows, rows: Rows) -> NDArray[np.bool_]:
    """Which of `rows` have neither question in the pairs `known`."""
    return ~touching(question_numbers(pairs, any_spacing=True), known)[rows]


def folds_by_question(pairs: Pairs, rows: Rows, count: int, seed: int) -> Folding:
    """A fold for each of `rows`. Every fold holds both classes, and all of a question's rows.

    There are fewer than `count` folds, but at least two, where that many would lack a class or be much
    smaller than the largest component. Where even two would lack a class, or one component holds more than
    two thirds of the rows, a warning says that folds share questions. They never share a pair.
    """
    if count < 2:
        raise AnasError(f"Cross-validation needs at least 2 folds, not {count}.")
    pairs = pairs.take(rows)
    random = np.random.default_rng(seed)
    labels = _both_classes(pairs)
    ends = _ties(pairs, question_numbers(pairs))
    for groups in _groupings(pairs, ends, count, random):
        largest = np.bincount(groups).max() / len(groups)
        if largest > LARGEST_FOLD:
            continue
        for number in range(min(count, max(2, round(1 / largest))), 1, -1):
            folds = deal(groups, labels, number, random)
            if all(has_both_classes(labels[folds == fold]) for fold in range(number)):
                _warn_of_shared_questions(ends, folds)
                return Folding(folds, groups.astype(np.int32))
    raise AnasError("Too few pairs for cross-validation: two folds each need both classes. Label more pairs.")


def with_own_splits(pairs: Pairs, validation: Pairs | None, test: Pairs | None) -> Pairs:
    """The pairs of --data, --validation and --test as one set, whose split column names the parts."""
    given = {name: part for name, part in (("validation", validation), ("test", test)) if part is not None}
    if not given:
        return pairs
    if pairs.has_queries:
        raise AnasError(
            f"--{next(iter(given))} does not go with known duplicates alone, of which anas holds out queries "
            "itself. Measure the model afterwards, with anas evaluate."
        )
    left = list(pairs.left)
    right = list(pairs.right)
    labels = [_labels(pairs, "The --data pairs")]
    names = [np.full(len(pairs), "train") if pairs.split is None else pairs.split]
    for name, part in given.items():
        if name in names[0]:
            raise AnasError(
                f'The split column of --data already names "{name}" pairs. Remove those rows, or --{name}.'
            )
        if part.split is not None and len(np.unique(part.split)) > 1:
            raise AnasError(
                f"The split column of --{name} names several parts, but all of its pairs would be {name} "
                "pairs. Remove the column, or the rows of the other parts."
            )
        left += part.left
        right += part.right
        labels.append(_labels(part, f"The --{name} pairs"))
        names.append(np.full(len(part), name))
    groups = pairs.groups
    if groups is not None:
        groups = np.concatenate([groups, groups.max() + 1 + np.arange(len(left) - len(pairs))])
    scores = _scores(pairs, given)
    return Pairs(left, right, np.concatenate(labels), np.concatenate(names), groups, scores, pairs.assumed)


def _scores(pairs: Pairs, given: dict[str, Pairs]) -> NDArray[np.float64] | None:
    for name, part in given.items():
        if (part.scores is None) != (pairs.scores is None):
            raise AnasError(
                f"Of --data and --{name}, only one has graded labels. Say which both have, with --task."
            )
    return (
        None
        if pairs.scores is None
        else np.hstack([np.asarray(each.scores) for each in (pairs, *given.values())])
    )


def _ties(pairs: Pairs, ends: Rows) -> Rows:
    """`ends`, with all those that a group of pairs has made into one."""
    if pairs.groups is None:
        return ends
    groups = np.tile(ends.max() + 1 + pairs.groups, 2)
    return components(np.stack([ends.ravel(), groups]))[:1].reshape(ends.shape)


def _labels(pairs: Pairs, subject: str) -> NDArray[np.int8]:
    if pairs.labels is None:
        raise AnasError(
            f"{subject} have no labels. Name their column with --columns A,B,LABEL. "
            "If every pair is a duplicate, give --all-positive. If each row is one ticket, `anas pairs` "
            "makes pairs of them, as do --group and --link, and `anas dedupe` needs no labels."
        )
    return pairs.labels


def _both_classes(pairs: Pairs) -> NDArray[np.int8]:
    labels = _labels(pairs, "The pairs")
    if pairs.scores is not None and not np.ptp(pairs.scores):
        raise AnasError(f"Every pair has the score {pairs.scores[0]:g}, so there is nothing to learn.")
    classes = np.unique(labels)
    if len(classes) == 1:
        raise AnasError(
            f"The data has one class only: every pair is a {CLASS_NAMES[classes[0]]}. "
            "Learning needs both duplicates and non-duplicates. "
            + ("With --all-positive, anas adds the non-duplicates, and " if classes[0] else "")
            + "`anas pairs` makes both from a list of duplicates, or from tickets with duplicate links."
        )
    return labels


def _check_classes(parts: Rows, labels: NDArray[np.int8]) -> None:
    for part, name in enumerate(PARTS):
        for label, kind in enumerate(CLASS_NAMES):
            if label not in labels[parts == part]:
                raise AnasError(f'The "{name}" split has no {kind} pair. Each split needs both classes.')


def _named_parts(pairs: Pairs, keys: Rows, shared: str) -> Rows:
    """Each row's part by the split column, or LEFT_OUT where one of its `keys` is in a later part."""
    parts = np.full(len(pairs), TRAIN, np.intp)
    if pairs.split is None:
        return parts
    for part, name in enumerate(PARTS):
        parts[pairs.split == name] = part
    for part in (TEST, VALIDATION):
        parts[(parts < part) & touching(keys, parts == part)] = LEFT_OUT
    if leaking := np.count_nonzero(parts == LEFT_OUT):
        log.warning(
            f"Rows left out because {shared} is in a later split: {leaking:,} "
            "(the order is train, validation, test)."
        )
    return parts


def _set_learned_aside(parts: Rows, learned: NDArray[np.bool_], labels: NDArray[np.int8]) -> None:
    if moved := np.count_nonzero(learned & (parts > TRAIN)):
        log.warning(
            f"Held-out rows that go to training, since the earlier model has learned them: {moved:,}."
        )
    parts[learned & (parts >= TRAIN)] = LEARNED
    new = labels[parts >= TRAIN]
    log.info(f"Pairs that are new to the earlier model: {len(new):,} of {len(parts):,}.")
    if np.bincount(new, minlength=2).min() < len(PARTS):
        raise AnasError(
            f"Only {len(new):,} pairs are new to the model of --from: too few to learn from and to judge by, "
            f"which takes {len(PARTS)} of each class. Label more pairs."
        )


def _missing_shares(parts: Rows) -> dict[int, float]:
    return {part: share for part, share in HELD_OUT_SHARES.items() if part not in parts}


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
        total = sizes[groups].sum()
        spare = len(groups) - len(shares) - 1
        for part, share in shares.items():
            wanted = int(np.searchsorted(np.cumsum(sizes[groups]), round(share * total)))
            extra = min(wanted, spare)
            part_of_group[groups[: 1 + extra]] = part
            groups = groups[1 + extra :]
            spare = spare - extra
    parts[free] = part_of_group[first[free]]


def _hold_out_unseen(
    parts: Rows, shares: dict[int, float], ends: Rows, labels: NDArray[np.int8], random: np.random.Generator
) -> None:
    """Move whole groups of questions from train into each part of `shares`."""
    free = np.flatnonzero(parts == TRAIN)
    # Where few questions stand apart from a hub, a first part of full size leaves none for the second.
    for scale in 0.5 ** np.arange(6):
        rows = free
        remaining = 1.0
        parts[free] = LEFT_OUT
        for part, share in shares.items():
            if has_both_classes(labels[rows]):
                aside, rest = set_aside(ends[:, rows], labels[rows], scale * share / remaining, random)
                parts[rows[aside]] = part
                rows = rows[rest]
                remaining = remaining - scale * share
        parts[rows] = TRAIN
        if all(has_both_classes(labels[parts == part]) for part in (TRAIN, *shares)):
            break
    else:
        raise AnasError(
            "Too few pairs with questions or groups of their own: train, validation and test each need both "
            "classes. Label pairs of other questions, or use --split random and no groups."
        )
    if bridging := np.count_nonzero(parts[free] == LEFT_OUT):
        log.warning(f"Rows left out because their questions are in different splits: {bridging:,}.")


def _groupings(pairs: Pairs, ends: Rows, count: int, random: np.random.Generator) -> Iterator[Rows]:
    """Ever finer groups of rows, to be kept in one fold."""
    yield components(ends)[0]
    yield pieces(ends, len(pairs) / count / PIECES_A_PART, random).min(axis=0)
    yield first_copies(pairs)


def _warn_of_shared_questions(ends: Rows, folds: NDArray[np.int32]) -> None:
    shared = sum(np.count_nonzero(touching(ends, folds != fold)[folds == fold]) for fold in np.unique(folds))
    if shared:
        log.warning(
            f"The pairs are too interlinked to keep each question in one fold: {shared:,} of {len(folds):,} "
            "share one with another fold, so cross-validation may flatter the model."
        )
