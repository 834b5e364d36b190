"""What is settled about a collection's rows, whatever their probabilities."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from anas.matching.grouping import RowPair, components
from anas.retrieval.arrays import Positions


@dataclass(frozen=True)
class PreviousGroups:
    """The groups of an earlier output."""

    numbers: Mapping[int, int] = field(default_factory=dict)
    """For each row that it had, the number of its group."""
    leaders: Collection[int] = ()
    highest: int = 0

    def pairs(self) -> list[RowPair]:
        """Each member with its leader."""
        members = defaultdict(list)
        for row in sorted(self.numbers, key=lambda row: (row not in self.leaders, row)):
            members[self.numbers[row]].append(row)
        return [(rows[0], row) for rows in members.values() for row in rows[1:]]

    def numbers_for(self, leaders: Positions) -> Positions:
        """Each row's group number. A group keeps its earlier one, and new groups count on as they appear."""
        kept: dict[int, int] = {}
        taken = set()
        for row in sorted(self.numbers, key=lambda row: (row not in self.leaders, self.numbers[row], row)):
            if leaders[row] not in kept and self.numbers[row] not in taken:
                kept[int(leaders[row])] = self.numbers[row]
                taken.add(self.numbers[row])
        numbers = np.zeros(len(leaders), np.int64)
        numbers[list(kept)] = list(kept.values())
        appearing = leaders[np.sort(np.unique(leaders, return_index=True)[1])]
        new = appearing[numbers[appearing] == 0]
        numbers[new] = self.highest + 1 + np.arange(len(new))
        return numbers[leaders]


@dataclass(frozen=True)
class Constraints:
    """`same` and `different` go before `alone` and `earlier`."""

    same: Sequence[RowPair] = ()
    different: Sequence[RowPair] = ()
    alone: Collection[int] = ()
    """Rows that join nothing, not even a copy."""
    earlier: PreviousGroups = field(default_factory=PreviousGroups)

    def contradiction(self, size: int) -> RowPair | None:
        """A pair of `different` that pairs of `same` connect, among `size` rows."""
        if not (self.same and self.different):
            return None
        groups = components(size, *as_columns(self.same))
        return next(((one, other) for one, other in self.different if groups[one] == groups[other]), None)


def as_columns(pairs: Sequence[RowPair]) -> Positions:
    """Shape (2, pairs)."""
    return np.array(pairs, np.int64).reshape(-1, 2).T
