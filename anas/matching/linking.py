"""Finding, for each text of one list, its match in another."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from anas.evaluation.blend import blend
from anas.matching.judges import Judge, choose_judge
from anas.model.matcher import Matcher
from anas.retrieval.arrays import Positions, Scores, distinct, ranges
from anas.retrieval.collection import NO_TEXT, Collection
from anas.retrieval.encoders.choice import EncoderName
from anas.retrieval.progress import Spread

log = logging.getLogger(__name__)

NEIGHBOURS = 10


class Link(NamedTuple):
    right: int
    """A position in the second list."""
    score: float
    similarity: float
    probability: float | None
    difference: str | None
    """What a person should check: with no model, a number or a negation that only one text has."""


class LinkOptions(NamedTuple):
    encoder: EncoderName = "auto"
    threshold: float | None = None
    """A pair under it, or with a difference, is no link. With none, the best pair is one."""
    one_to_one: bool = False
    ignore_numbers: bool = False
    spread: Spread = map


def link_texts(
    left: Sequence[str], right: Sequence[str], matcher: Matcher | None, options: LinkOptions
) -> list[Link | None]:
    """A link for each text of `left`, if it has one."""
    encoder, threshold, one_to_one, ignore_numbers, spread = options
    collection = Collection(
        [*left, *right], encoder, matcher=matcher, ignore_numbers=ignore_numbers, spread=spread
    )
    ours, theirs = np.split(collection.positions, [len(left)])
    judge = choose_judge(collection, matcher)
    a, b = _candidates(
        collection, distinct(ours[ours != NO_TEXT]), distinct(theirs[theirs != NO_TEXT]), one_to_one
    )
    similarities = np.where(a == b, 1, collection.similarity(a, b))
    chances, scores = None, similarities
    if matcher is not None:
        scores = blend(similarities, chances := judge.scores(a, b), matcher.say)
    allowed = np.arange(len(a)) if threshold is None else _reaching(judge, a, b, scores, threshold)
    pairs, rows, others = _between_rows(a[allowed], b[allowed], ours, theirs, one_to_one)
    pairs = allowed[pairs]
    chosen = _assigned(rows, others, scores[pairs]) if one_to_one else _best(rows, others, scores[pairs])
    links: list[Link | None] = [None] * len(left)
    for pair, row, other in zip(*(each[chosen].tolist() for each in (pairs, rows, others)), strict=True):
        chance = None if chances is None else float(chances[pair])
        objection = judge.objection(a[pair], b[pair])
        links[row] = Link(other, float(scores[pair]), float(similarities[pair]), chance, objection)
    return links


def _candidates(
    collection: Collection, ours: Positions, theirs: Positions, both_ways: bool
) -> tuple[Positions, Positions]:
    size = max(1, len(collection))
    left, right, _ = collection.retriever.nearest(NEIGHBOURS, ours, theirs)
    keys = [left * size + right, np.intersect1d(ours, theirs) * (size + 1)]
    if both_ways:
        right, left, _ = collection.retriever.nearest(NEIGHBOURS, theirs, ours)
        keys.append(left * size + right)
    return np.divmod(distinct(np.concatenate(keys)), size)


def _reaching(judge: Judge, left: Positions, right: Positions, scores: Scores, threshold: float) -> Positions:
    high = np.flatnonzero(scores >= threshold)
    allowed = high[[not judge.objection(left[pair], right[pair]) for pair in high]]
    if refused := len(np.setdiff1d(left[high], left[allowed])):
        log.info(
            f"Texts whose every match has a small difference, and so is no link: {refused:,}. "
            "Without --threshold the column differs_in names it, and --ignore-numbers overlooks numbers."
        )
    return allowed


def _between_rows(
    left: Positions, right: Positions, ours: Positions, theirs: Positions, every_copy: bool
) -> tuple[Positions, Positions, Positions]:
    """From pairs of texts to pairs of rows: which pair of texts each is, and its two rows."""
    our_rows, our_starts, our_copies = _copies(ours, left)
    their_rows, their_starts, their_copies = _copies(theirs, right)
    pairs = np.repeat(np.arange(len(left)), our_copies)
    places = ranges(our_starts, our_copies)
    # Each of a thousand copies needs only a few of the thousand on the other side, but not the same few.
    offered = np.minimum(their_copies, NEIGHBOURS if every_copy else 1)[pairs]
    turns = ranges(places - our_starts[pairs] if every_copy else 0 * places, offered)
    pairs, places = np.repeat(pairs, offered), np.repeat(places, offered)
    return pairs, our_rows[places], their_rows[their_starts[pairs] + turns % their_copies[pairs]]


def _copies(positions: Positions, texts: Positions) -> tuple[Positions, Positions, Positions]:
    """The rows in the order of their texts, and where and how many among them those of `texts` are."""
    rows = np.argsort(positions, kind="stable")
    starts = np.searchsorted(positions[rows], texts)
    return rows, starts, np.searchsorted(positions[rows], texts, "right") - starts


def _best(rows: Positions, others: Positions, scores: Scores) -> Positions:
    order = np.lexsort((others, -scores, rows))
    return order[np.unique(rows[order], return_index=True)[1]]


def _assigned(rows: Positions, others: Positions, scores: Scores) -> Positions:
    """The pairs of the highest total score, with no row in two."""
    from scipy.sparse import csr_matrix, hstack, identity
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    if not len(rows):
        return rows
    # Whole numbers, since rounding errors can keep the solver going for ever. Zero would be no edge.
    gains = csr_matrix((np.rint(scores * 1e6) + 2, (rows, others)))
    # Each row has a column of its own, which stands for staying unmatched.
    matched = min_weight_full_bipartite_matching(
        hstack([gains, identity(gains.shape[0])], "csr"), maximize=True
    )[1]
    return np.flatnonzero(matched[rows] == others)
