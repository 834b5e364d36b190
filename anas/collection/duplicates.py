"""Finding the groups of duplicates in a collection."""

import logging
import os
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from anas.collection.grouping import Positions, Scores, distinct_pairs, form_groups
from anas.collection.inputs import as_texts
from anas.collection.retrievers.neighbours import TfidfVectors
from anas.errors import AnasError
from anas.model.matcher import Matcher, load

log = logging.getLogger(__name__)

NEIGHBOURS = 6
LEAST_SIMILARITY = 0.2
SIMILARITY_THRESHOLD = 0.8
"""The default threshold with no model."""
PAIRS_A_NOTICE = 250_000
SCREEN_FROM_TEXTS = 10_000
"""From this size on, one member of an ensemble settles the clear pairs."""


class Membership(NamedTuple):
    group: int
    """Counted from 1, in order of first appearance."""
    duplicate_of: int | None
    """The position of the group's representative; None for the representative itself."""
    score: float | None
    """Against the representative: the model's probability, or with no model the similarity."""


def dedupe(
    texts: Iterable[str | None],
    *,
    model: Matcher | str | os.PathLike[str] | None = None,
    threshold: float | None = None,
) -> list[Membership]:
    """Put each text in a group with its duplicates. An empty text is a group of its own.

    >>> anas.dedupe(["Login fails", "Export is slow", "login fails"])[2]
    Membership(group=1, duplicate_of=0, score=1.0)
    """
    matcher, threshold = choose_judge(model, threshold)
    checked = as_texts(texts)
    # Copies need no model, and would crowd all others out of each other's neighbours.
    firsts: dict[str | int, int] = {}
    originals = [firsts.setdefault(" ".join(t.lower().split()) or row, row) for row, t in enumerate(checked)]
    rows = list(firsts.values())
    leaders, scores = _group([checked[row] for row in rows], matcher, threshold)
    outcomes = {row: (rows[leader], score) for row, leader, score in zip(rows, leaders, scores, strict=True)}

    groups: dict[int, int] = {}
    memberships = []
    for row, original in enumerate(originals):
        leader, score = outcomes[original]
        group = groups.setdefault(leader, len(groups) + 1)
        memberships.append(
            Membership(group, None, None) if leader == row else Membership(group, leader, score)
        )
    return memberships


def choose_judge(
    model: Matcher | str | os.PathLike[str] | None, threshold: float | None
) -> tuple[Matcher | None, float]:
    if threshold is not None and not 0 <= threshold <= 1:
        kind = "similarity" if model is None else "probability"
        raise AnasError(f"the threshold is a {kind} from 0 to 1, got {threshold:g}.")
    matcher = load(model) if isinstance(model, str | os.PathLike) else model
    if threshold is None:
        threshold = SIMILARITY_THRESHOLD if matcher is None else matcher.threshold
    return matcher, threshold


def candidate_pairs(vectors: TfidfVectors, least_similarity: float = LEAST_SIMILARITY) -> Positions:
    """The pairs that are worth scoring, in the form of `distinct_pairs`."""
    neighbours, similarities = vectors.nearest(NEIGHBOURS)
    rows, ranks = np.nonzero((neighbours >= 0) & (similarities >= least_similarity))
    return distinct_pairs(rows, neighbours[rows, ranks].astype(np.int64), len(neighbours))


def _group(texts: list[str], matcher: Matcher | None, threshold: float) -> tuple[list[int], list[float]]:
    vectors = TfidfVectors(texts)

    def score(left: Positions, right: Positions) -> Scores:
        if matcher is None:
            # Rounded as they are printed, so that the same words reach a threshold of 1.
            return vectors.similarities(left, right).astype(np.float64).round(6)
        pairs = [(texts[a], texts[b]) for a, b in zip(left.tolist(), right.tolist(), strict=True)]
        return _ask(matcher, pairs, threshold if len(texts) >= SCREEN_FROM_TEXTS else None)

    candidates = candidate_pairs(vectors, 0 if matcher is None else LEAST_SIMILARITY)
    leaders, scores = form_groups(len(texts), candidates, score, threshold)
    return leaders.tolist(), scores.tolist()


def _ask(matcher: Matcher, pairs: list[tuple[str, str]], screen_at: float | None) -> Scores:
    scores = np.zeros(len(pairs))
    for start in range(0, len(pairs), PAIRS_A_NOTICE):
        if len(pairs) > PAIRS_A_NOTICE:
            log.info(f"Scored {start:,} of {len(pairs):,} candidate pairs.")
        part = slice(start, start + PAIRS_A_NOTICE)
        scores[part] = matcher.predict_proba(pairs[part], screen_at=screen_at)[:, 1]
    return scores
