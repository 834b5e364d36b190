"""What a person has settled about a collection's rows. Any grouping must obey it."""

from collections.abc import Sequence
from typing import NamedTuple

from anas.labelling.clusters import DIFFERENT, SAME, Answer, Clusters
from anas.labelling.label_file import REVIEWED, REVIEWED_LEFT, REVIEWED_RIGHT, Label
from anas.labelling.rows import RowPair, Rows


class Constraints(NamedTuple):
    """They never contradict each other: where labels do, the newer ones hold."""

    same: list[RowPair]
    different: list[RowPair]
    alone: set[int]
    """Rows that were taken out and are in no pair of `same`. They join nothing, not even a copy."""
    overruled: set[RowPair]
    """The pairs whose labels do not hold."""

    @property
    def answers(self) -> list[Answer]:
        return [(*pair, SAME) for pair in self.same] + [(*pair, DIFFERENT) for pair in self.different]


def newest_by_pair(labels: Sequence[Label]) -> dict[RowPair, Label]:
    """The last label of each pair of the collection's rows, oldest first."""
    newest = {each.subject: each for each in labels}
    return {each.rows: each for each in labels if each.rows and newest[each.subject] is each}


def constraints(labels: Sequence[Label], rows: Rows) -> Constraints:
    """`labels` are those of a label file, in its order."""
    given = newest_by_pair(labels)
    pairs = list(given)
    clusters = Clusters([(*pair, each.label) for pair, each in given.items()])
    overruled = {pairs[position] for position in clusters.overruled}
    same = [pair for pair in pairs if given[pair].label == SAME and pair not in overruled]
    different = [pair for pair in pairs if given[pair].label == DIFFERENT and pair not in overruled]
    sides = {REVIEWED_LEFT: 0, REVIEWED_RIGHT: 1} if rows.are_two_files else {REVIEWED: 0}
    taken_out = {pair[sides[given[pair].origin]] for pair in different if given[pair].origin in sides}
    return Constraints(same, different, taken_out.difference(*same), overruled)
