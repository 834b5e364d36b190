"""Choosing, for the rows of a left file, their links into a right one."""

import numpy as np

from anas.matching.candidates import PositionPairs
from anas.matching.grouping import Edges
from anas.retrieval.arrays import Positions, ranges

NO_LINK = -1
COPIES_OFFERED = 10


def between_rows(
    pairs: PositionPairs, positions: Positions, left_rows: int, every_copy: bool
) -> tuple[Positions, Positions, Positions]:
    """From pairs of texts to pairs of rows: which pair of texts each is, and its two rows."""
    our_rows, our_starts, our_copies = _copies(positions[:left_rows], pairs.left)
    their_rows, their_starts, their_copies = _copies(positions[left_rows:], pairs.right)
    which = np.repeat(np.arange(len(pairs.left)), our_copies)
    places = ranges(our_starts, our_copies)
    # Each of a thousand copies needs only a few of the thousand on the other side, but not the same few.
    offered = np.minimum(their_copies, COPIES_OFFERED if every_copy else 1)[which]
    turns = ranges(places - our_starts[which] if every_copy else 0 * places, offered)
    which = np.repeat(which, offered)
    theirs = their_rows[their_starts[which] + turns % their_copies[which]]
    return which, our_rows[np.repeat(places, offered)], left_rows + theirs


def best(edges: Edges) -> Positions:
    """The most probable edge of each left row."""
    order = np.lexsort((edges.right, -edges.probability, edges.left))
    return order[np.unique(edges.left[order], return_index=True)[1]]


def assigned(edges: Edges) -> Positions:
    """The edges of the highest total probability, with no row in two."""
    from scipy.sparse import csr_matrix, hstack, identity
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    if not len(edges.left):
        return edges.left
    # Whole numbers, since rounding errors can keep the solver going for ever. Zero would be no edge.
    gains = csr_matrix((np.rint(edges.probability * 1e6) + 2, (edges.left, edges.right)))
    # Each row has a column of its own, which stands for staying unmatched.
    choices = hstack([gains, identity(gains.shape[0])], "csr")
    matched = min_weight_full_bipartite_matching(choices, maximize=True)[1]
    return np.flatnonzero(matched[edges.left] == edges.right)


def _copies(positions: Positions, texts: Positions) -> tuple[Positions, Positions, Positions]:
    """The rows in the order of their texts, and where and how many among them those of `texts` are."""
    rows = np.argsort(positions, kind="stable")
    starts = np.searchsorted(positions[rows], texts)
    return rows, starts, np.searchsorted(positions[rows], texts, "right") - starts
