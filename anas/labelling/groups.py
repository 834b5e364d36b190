"""A collection's groups of duplicates at every threshold, from one pass over its pairs, the surest first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from anas.labelling.clusters import APART, Answer, Clusters
from anas.labelling.rows import Rows
from anas.retrieval.arrays import Positions, Scores

THRESHOLDS = np.arange(5, 100) / 100
ENOUGH_LINKS = 3
"""Two groups join once most of the pairs between them are links, or so many. One would make chains."""
BY_ANSWER = 2.0
"""Stands for the probability of what a person has said, and so sorts above that of copies."""


class Group(NamedTuple):
    rows: list[int]
    certainty: float
    """The probability of the weakest link that holds it together, or `BY_ANSWER`."""


class Groups:
    """No threshold parts rows that were answered to be the same, or joins those answered to differ."""

    def __init__(
        self, rows: Rows, firsts: Positions, answers: Sequence[Answer], pairs: Positions, chances: Scores
    ) -> None:
        """`firsts` gives each row the first that has its text. `pairs`, of shape (2, pairs), are of those."""
        self._rows, self._clusters = rows, Clusters()
        is_first = firsts == np.arange(len(firsts))
        texts = [
            np.bincount(firsts[side], minlength=len(firsts)) > 0 for side in (rows.is_left, rows.is_right)
        ]
        # For each root: its texts, those of each side, and its rows of each side.
        self._sizes = np.column_stack([is_first, *texts, rows.is_left, rows.is_right]).astype(int).tolist()
        self._joins: list[tuple[int, int, float, int, int]] = []

        answered = Clusters(answers)
        for row in list(answered.parents):
            self._join(row, answered.root(row), BY_ANSWER)
        root = self._clusters.root
        for row, others in answered.links.items():
            for other in others:
                self._clusters.link(root(row), root(other), APART)
        for row in np.flatnonzero(~is_first).tolist():
            self._link(row, int(firsts[row]), 1.0, ENOUGH_LINKS)
        likely = np.flatnonzero(chances >= THRESHOLDS[0])
        likely = likely[np.argsort(-chances[likely], kind="stable")]
        for left, right, chance in zip(*pairs[:, likely].tolist(), chances[likely].tolist(), strict=True):
            self._link(left, right, chance, 1)
        self._table = np.array(self._joins).reshape(-1, 5)

    def counts(self) -> tuple[list[int], list[int]]:
        """For each of `THRESHOLDS`: how many groups there are, and how many rows they hold."""
        made = np.searchsorted(-self._table[:, 2], -THRESHOLDS, "right")
        groups, rows = (np.append(0, self._table[:, column].cumsum())[made].astype(int) for column in (3, 4))
        return groups.tolist(), rows.tolist()

    def at(self, threshold: float) -> list[Group]:
        """The least certain first."""
        joins, size = self._table[self._table[:, 2] >= threshold], len(self._sizes)
        left, right = joins[:, :2].astype(np.int64).T
        numbers = connected_components(coo_matrix((np.ones(len(left)), (left, right)), (size, size)))[1]
        certainties = np.full(size, np.inf)
        np.minimum.at(certainties, numbers[left], joins[:, 2])
        for side in (self._rows.is_left, self._rows.is_right):
            certainties[np.bincount(numbers[side], minlength=size) == 0] = np.inf
        members: dict[int, list[int]] = {}
        for row in np.flatnonzero(certainties[numbers] < np.inf).tolist():
            members.setdefault(numbers[row], []).append(row)
        groups = (Group(rows, float(certainties[number])) for number, rows in members.items())
        return sorted(groups, key=lambda group: group.certainty)

    def _link(self, left: int, right: int, chance: float, count: int) -> None:
        a, b = self._clusters.root(left), self._clusters.root(right)
        if a != b:
            ours, theirs = self._sizes[a], self._sizes[b]
            possible = min(ours[0] * theirs[0], ours[1] * theirs[2] + ours[2] * theirs[1])
            if self._clusters.link(a, b, count) >= min(possible // 2 + 1, ENOUGH_LINKS):
                self._join(a, b, chance)

    def _join(self, left: int, right: int, chance: float) -> None:
        a, b = self._clusters.root(left), self._clusters.root(right)
        before = self._grouped(a), self._grouped(b)
        root = self._clusters.join(a, b)
        self._sizes[root] = [x + y for x, y in zip(self._sizes[a], self._sizes[b], strict=True)]
        after = self._grouped(root)
        self._joins.append((a, b, chance, bool(after) - sum(map(bool, before)), after - sum(before)))

    def _grouped(self, root: int) -> int:
        """Its rows, if they count as a group: two or more, and some of each file."""
        left, right = self._sizes[root][3:]
        if self._rows.are_two_files:
            return int(left + right if left and right else 0)
        return int(left if left > 1 else 0)
