"""Finding the groups of duplicates in a list of texts."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from anas.matching.duplicates.finder import Finder
from anas.matching.inputs import Model, as_matcher, as_texts, duplicate_threshold
from anas.matching.judges import choose_judge
from anas.retrieval.arrays import Positions
from anas.retrieval.collection import Collection
from anas.retrieval.encoders.choice import EncoderName


class Membership(NamedTuple):
    group: int
    """Counted from 1, in order of first appearance."""
    duplicate_of: Any
    """The representative's position, or in a pandas Series its label; None for the representative itself."""
    score: float | None
    """Against the representative: the model's probability or graded score, else the similarity."""


def dedupe(
    texts: Iterable[str | None],
    *,
    model: Model | None = None,
    threshold: float | None = None,
    encoder: EncoderName = "auto",
    ignore_numbers: bool = False,
) -> list[Membership]:
    """Put each text in a group with its duplicates. An empty text is a group of its own.

    >>> anas.dedupe(["Login fails", "Export is slow", "login fails"])[2]
    Membership(group=1, duplicate_of=0, score=1.0)
    """
    matcher = as_matcher(model)
    threshold = duplicate_threshold(threshold, matcher)
    collection = Collection(as_texts(texts), encoder, matcher=matcher, ignore_numbers=ignore_numbers)
    finder = Finder(judge := choose_judge(collection, matcher))
    leaders = finder.groups(judge.threshold if threshold is None else threshold)
    scores = judge.task.to_scale(finder.scores(leaders))
    index = getattr(texts, "index", None)
    labels = (
        index.tolist() if index is not None and getattr(index, "is_unique", False) else range(len(leaders))
    )
    results = zip(group_numbers(leaders).tolist(), leaders.tolist(), scores.tolist(), strict=True)
    return [
        Membership(group, None, None) if leader == row else Membership(group, labels[leader], score)
        for row, (group, leader, score) in enumerate(results)
    ]


def group_numbers(leaders: Positions) -> Positions:
    """From 1, in order of first appearance."""
    _, firsts, groups = np.unique(leaders, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[groups] + 1
