"""A decision as the groups that a person reviews, at every threshold of the page's slider."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anas.labelling.rows import LEFT, Rows
from anas.matching.constraints import as_columns
from anas.matching.decision import Decision
from anas.matching.grouping import SETTLED
from anas.matching.linking import NO_LINK
from anas.retrieval.arrays import Positions, Scores

THRESHOLDS = np.arange(5, 100) / 100


class Group(NamedTuple):
    rows: list[int]
    """In one file, its representative comes first. In two, the right row comes last."""
    certainty: float
    """The probability of the weakest link that holds it together, or `SETTLED`."""

    @property
    def is_confirmed(self) -> bool:
        return self.certainty == SETTLED


class Review(ABC):
    """Each link joins two rows, and holds at any threshold up to its probability."""

    def __init__(self, left: Positions, right: Positions, probabilities: Scores) -> None:
        self._left = left
        self._right = right
        self._probabilities = probabilities

    @abstractmethod
    def _members(self, threshold: float) -> tuple[Positions, Positions]:
        """For each row, a number that its group shares; and all rows in the order to show them."""

    def at(self, threshold: float) -> list[Group]:
        """The least certain first."""
        numbers, order = self._members(threshold)
        holds = self._probabilities >= threshold
        certainties = np.full(len(numbers), np.inf)
        np.minimum.at(certainties, numbers[self._left[holds]], self._probabilities[holds])
        grouped = order[np.isfinite(certainties[numbers[order]])]
        members = defaultdict(list)
        for row, number in zip(grouped.tolist(), numbers[grouped].tolist(), strict=True):
            members[number].append(row)
        groups = (Group(rows, float(certainties[number])) for number, rows in members.items())
        return sorted(groups, key=lambda group: group.certainty)

    def counts(self) -> tuple[list[int], list[int]]:
        """For each of `THRESHOLDS`: how many groups there are, and how many rows they hold."""
        strongest = np.zeros(np.append(self._left, self._right).max(initial=0) + 1)
        for side in (self._left, self._right):
            np.maximum.at(strongest, side, self._probabilities)
        rows = _reaching(strongest)
        # The links form no circle, so a group has one link fewer than rows.
        return (rows - _reaching(self._probabilities)).tolist(), rows.tolist()


class _OfOneFile(Review):
    def __init__(self, decision: Decision) -> None:
        self._decision = decision
        self._dendrogram = decision.dendrogram(THRESHOLDS[0])
        super().__init__(*self._dendrogram.merges)

    def _members(self, threshold: float) -> tuple[Positions, Positions]:
        leaders = self._decision.leaders(self._dendrogram.groups(threshold))
        return leaders, np.argsort(leaders != np.arange(len(leaders)), kind="stable")


class _OfTwoFiles(Review):
    """A group is a right row with the left rows that link to it."""

    def __init__(self, decision: Decision, left_rows: int) -> None:
        self._size = len(decision.collection.positions)
        partners, probabilities, *_ = replace(decision, threshold=THRESHOLDS[0]).links(left_rows)
        probabilities[as_columns(decision.constraints.same)[0]] = SETTLED
        linked = np.flatnonzero(partners != NO_LINK)
        super().__init__(linked, partners[linked], probabilities[linked])

    def _members(self, threshold: float) -> tuple[Positions, Positions]:
        holds = self._probabilities >= threshold
        numbers = np.arange(self._size)
        numbers[self._left[holds]] = self._right[holds]
        return numbers, np.arange(self._size)


def review_of(decision: Decision, rows: Rows) -> Review:
    return _OfTwoFiles(decision, len(rows.spans[LEFT])) if rows.are_two_files else _OfOneFile(decision)


def _reaching(probabilities: Scores) -> Positions:
    """How many of them reach each of `THRESHOLDS`."""
    return len(probabilities) - np.searchsorted(np.sort(probabilities), THRESHOLDS)
