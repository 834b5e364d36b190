"""What people know better than the scores, applied to groups. A row's leader is its representative's row."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np

from anas.errors import AnasError
from anas.matching.duplicates.finder import RowPair
from anas.matching.duplicates.membership import group_numbers
from anas.retrieval.arrays import Positions


def with_known(leaders: Positions, known: Iterable[RowPair]) -> Positions:
    """The groups of each known pair become one, under the earlier leader."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    left, right = leaders[np.array(list(known), np.int64).reshape(-1, 2)].T
    merged = connected_components(coo_matrix((np.ones(len(left)), (left, right)), (len(leaders),) * 2))[1]
    return np.asarray(np.unique(merged, return_index=True)[1][merged[leaders]])


def without_rejected(leaders: Positions, rejected: Iterable[RowPair]) -> Positions:
    """Of two rows that must not share a group, the later one leaves it, unless it is the leader."""
    parted = leaders.copy()
    for earlier, later in sorted(map(sorted, rejected)):
        if parted[earlier] == parted[later]:
            leaving = earlier if parted[later] == later else later
            parted[leaving] = leaving
    return parted


def as_before(
    leaders: Positions, before: Mapping[int, int], were_leaders: set[int], highest: int
) -> tuple[Positions, Positions]:
    """Leaders and group numbers, where the rows of `before` keep the numbers that it gives them.

    A new row joins the earlier group that most of its own group were in. New groups count on from `highest`.
    """
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for row, number in before.items():
        votes[int(leaders[row])][number] += 1
    numbers = np.zeros(len(leaders), np.int64)
    for row, leader in enumerate(leaders.tolist()):
        if row in before or leader in votes:
            numbers[row] = (
                before[row] if row in before else before.get(leader, votes[leader].most_common()[0][0])
            )
    new = numbers == 0
    numbers[new] = highest + group_numbers(leaders[new])
    heads = {before[row]: row for row in sorted(before, key=lambda row: (row in were_leaders, -row))}
    return np.array([heads.get(n, old) for n, old in zip(numbers.tolist(), leaders, strict=True)]), numbers


def led_by_least(leaders: Positions, ranks: Sequence[float]) -> Positions:
    """Each group under its row of the least rank; of equals, the earliest."""
    order = np.argsort(ranks, kind="stable")
    _, firsts, groups = np.unique(leaders[order], return_index=True, return_inverse=True)
    chosen = np.zeros_like(leaders)
    chosen[order] = order[firsts][groups]
    return chosen


def ranks_of(cells: Sequence[str], *, descending: bool) -> list[float]:
    """Cells as numbers, else as dates, else with T-9 before T-10. Empty ones come last."""
    filled = {cell.strip() for cell in cells} - {""}
    if not filled:
        raise AnasError("--keep: that column is empty.")
    ordered = sorted(filled, key=_naturally)
    for key in (float, _date_reader(filled)):
        with suppress(ValueError, OverflowError):
            ordered = sorted(filled, key=key)
            break
    ranks = {cell: rank for rank, cell in enumerate(ordered[:: -1 if descending else 1])}
    return [ranks.get(cell.strip(), math.inf) for cell in cells]


def _date_reader(cells: Iterable[str]) -> Callable[[str], float]:
    """03/04/2031 is in March, unless the column shows that its days come first."""
    from dateutil.parser import parse

    openings = (re.match(r"(\d\d?)([./-])", cell) for cell in cells)
    days_first = any(found and (int(found[1]) > 12 or found[2] == ".") for found in openings)

    def read(cell: str) -> float:
        if len(re.findall(r"\d+", cell)) < 2:
            raise ValueError(cell)
        moment = parse(cell, dayfirst=days_first and not cell[:4].isdecimal(), default=datetime(2000, 1, 1))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    return read


def _naturally(cell: str) -> list[str]:
    return [part.zfill(40) if part.isdecimal() else part.casefold() for part in re.split(r"(\d+)", cell)] + [
        cell
    ]
