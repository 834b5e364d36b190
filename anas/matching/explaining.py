"""What a person should see beside a decision."""

from typing import NamedTuple

import numpy as np

from anas.matching.alignment import Alignment, Difference, Reading
from anas.matching.collection import NO_TEXT, Collection
from anas.matching.decision import Decision
from anas.matching.linking import NO_LINK
from anas.retrieval.arrays import Positions, Scores, highest

VERY_SIMILAR = 0.8
MOST_LEFT_OVER = 12
"""Two people who write at length about one thing nearly always give other numbers too."""


class KeptApart(NamedTuple):
    other: int
    reason: Difference


def difference(one: str, other: str) -> Difference | None:
    """The number, date, version, negation or marks in which two folded texts differ, if in little else."""
    alignment = Alignment(Reading(one), Reading(other))
    return alignment.difference if sum(map(len, alignment.left_over)) <= MOST_LEFT_OVER else None


def similarities(collection: Collection, partners: Positions) -> Scores:
    """Of each row with its partner, and 0 where it has none or either has no text."""
    left = collection.positions[: len(partners)]
    right = collection.positions[partners]
    compared = (partners != NO_LINK) & (left != NO_TEXT) & (right != NO_TEXT)
    found = np.zeros(len(partners))
    found[compared] = collection.texts.retriever.similarity(left[compared], right[compared])
    return np.where(compared & (left == right), 1, found)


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
        if reason := difference(collection.folded[one], collection.folded[other]):
            closest.setdefault(one, KeptApart(int(rows[other]), reason))
            closest.setdefault(other, KeptApart(int(rows[one]), reason))
    return {row: closest[text] for row, text in enumerate(collection.positions.tolist()) if text in closest}


def near_threshold(decision: Decision, count: int) -> list[tuple[float, str, str]]:
    """The probabilities and texts of `count` candidates on either side of the threshold."""
    pairs = decision.scorer.candidates.pairs
    chances = decision.scorer.probabilities(pairs)
    is_above = chances >= decision.threshold
    shown = np.append(
        highest((2 - chances) * is_above, count)[::-1], highest((1 + chances) * ~is_above, count)
    )
    texts = decision.collection.cleaned
    return [(float(chances[pair]), texts[pairs.left[pair]], texts[pairs.right[pair]]) for pair in shown]
