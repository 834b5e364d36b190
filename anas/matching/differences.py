"""The column `differs_in`: a small difference for a person to check, whatever it weighed."""

from typing import NamedTuple

import numpy as np

from anas.matching.alignment import Difference, IndexedTokens, TokenAlignment, reading_at
from anas.matching.decision import Decision
from anas.retrieval.arrays import Positions
from anas.tools.garbage import collector_paused

VERY_SIMILAR = 0.8
MOST_LEFT_OVER = 12
"""Two people who write at length about one thing nearly always give other numbers too."""


class KeptApart(NamedTuple):
    other: int
    reason: Difference


def difference(one: IndexedTokens, other: IndexedTokens) -> Difference | None:
    """The number, date, version, negation or marks in which two texts differ, if in little else."""
    alignment = TokenAlignment(one, other)
    return alignment.difference if sum(map(len, alignment.left_over)) <= MOST_LEFT_OVER else None


@collector_paused()
def kept_apart(decision: Decision, leaders: Positions) -> dict[int, KeptApart]:
    """For each row, the closest very similar one of another group that differs from it in a detail."""
    collection = decision.collection
    pairs = decision.scorer.candidates.pairs
    similarity = decision.scorer.assess(pairs)["similarity"]
    rows = collection.first_rows
    apart = np.flatnonzero(
        (similarity >= VERY_SIMILAR) & (leaders[rows[pairs.left]] != leaders[rows[pairs.right]])
    )
    closest: dict[int, KeptApart] = {}
    for one, other in np.transpose(pairs.take(apart[np.argsort(-similarity[apart], kind="stable")])).tolist():
        if one in closest and other in closest:
            continue
        if reason := difference(reading_at(collection.texts, one), reading_at(collection.texts, other)):
            closest.setdefault(one, KeptApart(int(rows[other]), reason))
            closest.setdefault(other, KeptApart(int(rows[one]), reason))
    return {row: closest[text] for row, text in enumerate(collection.positions.tolist()) if text in closest}
