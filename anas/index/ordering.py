"""The order of one query's matches."""

from collections import defaultdict
from collections.abc import Sequence
from math import prod

import numpy as np

from anas.index.entries import Entry
from anas.matching.candidates import PositionPairs
from anas.matching.comparators.base import Evidence
from anas.matching.edits import Edits
from anas.matching.scorers.base import Scorer
from anas.retrieval.arrays import Scores

SLOPE = 20.0
MOST_LOWERED = 2.0
"""In log-odds. A match that is far likelier than a closer one stays ahead of it."""


class Ordered(Scorer):
    """The general matcher tells better whether a query has a match, and closeness which one it is.

    So the best log-odds stay as they are, and closeness decides among matches that are about as likely.
    """

    def __init__(self, general: Scorer, closeness: Scores) -> None:
        """`closeness` has a figure from 0 to 1 for each text."""
        super().__init__(general.candidates)
        self._general = general
        self._closeness = closeness

    def _assess(self, pairs: PositionPairs) -> Evidence:
        evidence = self._general.assess(pairs)
        closeness = self._closeness[pairs.right]
        logits = evidence["logit"] - np.minimum(SLOPE * (closeness.max() - closeness), MOST_LOWERED)
        logits += evidence["logit"].max() - logits.max()
        # An unlikely match is no likelier than a closer one.
        order = np.lexsort((-logits, -closeness))
        unlikely = order[logits[order] < 0]
        logits[unlikely] = np.minimum.accumulate(logits[unlikely])
        return evidence | {"logit": logits}

    def reassess(self, edits: Edits) -> Evidence:
        """The order among a query's matches is no evidence on any one of them."""
        return self._general.reassess(edits)


def group_of(entry: Entry) -> object:
    """An entry with no group is one of its own."""
    return entry.group or (entry.id,)


def support(entries: Sequence[Entry], scores: Scores) -> Scores:
    """For each entry, a score from those of all of its group's examples.

    Each further example takes away some of the doubt that is left, so an exact match always wins.
    """
    if not any(entry.group for entry in entries):
        return scores
    groups = defaultdict(list)
    for entry, score in zip(entries, scores.tolist(), strict=True):
        groups[group_of(entry)].append(score)
    doubts = {
        group: prod((1 - score) ** (0.5**rank) for rank, score in enumerate(sorted(own, reverse=True)))
        for group, own in groups.items()
    }
    return np.array([1 - doubts[group_of(entry)] for entry in entries])
