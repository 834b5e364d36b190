"""From scored pairs to groups, in which every member is a duplicate of the representative itself.

Following links from text to text would let a chain of them join unrelated texts.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from anas.retrieval.arrays import Positions, Scores, distinct, find, pair_keys

ROUNDS = 3
MOST_ROUNDS = 12
"""Groups of near copies grow severalfold in a round, so this is enough for any number."""
CROWD = 4
"""The members of a group of this size may have no neighbours but each other."""
SETTLING_ROUNDS = 3

Linker = Callable[[Positions, Positions], Scores]
"""For each pair its score if it is a link, and else a negative number."""


def form_groups(
    size: int, candidates: Positions, link: Linker, candidates_among: Callable[[Positions], Positions]
) -> Positions:
    """Each text's representative; a representative has itself. Pairs are in the form of `pair_keys`.

    Candidates seldom hold every pair of a large group, so later rounds score a text against the
    representatives of the groups that it has links into, and those of crowded groups with no link
    out against each other.
    """
    asked, links, scores = candidates[:0], candidates[:0], np.zeros(0)
    representatives, neighbours = np.arange(size), candidates
    for number in range(1, MOST_ROUNDS + 1):
        found = link(*np.divmod(candidates, size))
        if not (found >= 0).any() and number > ROUNDS:
            break
        asked = np.sort(np.append(asked, candidates), kind="stable")
        links, scores = np.append(links, candidates[found >= 0]), np.append(scores, found[found >= 0])
        representatives, strengths = stars(size, links, scores)
        left, right = _both_ways(links, size)
        own, offered = representatives[left], representatives[right]
        drawn: NDArray[np.bool_] = (own != offered) & (strengths[offered] >= strengths[own])
        crowded = np.bincount(representatives, minlength=size) >= CROWD
        if number >= ROUNDS:
            drawn &= crowded[offered]
        candidates = pair_keys(left[drawn], offered[drawn], size)
        # Other groups have their chance already, and would lose their representatives to weak links.
        closed = crowded & (np.bincount(own[own != offered], minlength=size) == 0)
        if closed.sum() > 1:
            candidates = np.append(candidates, candidates_among(np.flatnonzero(closed)))
        candidates = distinct(candidates[~find(asked, candidates)[1]])
        if not len(candidates):
            break
    near = find(neighbours, links)[1]
    return _settled(representatives, links[near], scores[near], link)


def _settled(representatives: Positions, links: Positions, scores: Scores, link: Linker) -> Positions:
    """A member moves to the group that its neighbours pull it to most, if it links to that representative.

    The first representative to take a text is the best linked of all, and often the vaguest.
    """
    size, settled = len(representatives), representatives.copy()
    left, right = _both_ways(links, size)
    of_members = representatives[left] != left
    left, right, weights = left[of_members], right[of_members], np.tile(scores, 2)[of_members]
    for _ in range(SETTLING_ROUNDS):
        offers, places = np.unique(left * size + settled[right], return_inverse=True)
        (members, groups), pulls = np.divmod(offers, size), np.bincount(places, weights)
        own_pulls = np.bincount(members, pulls * (groups == settled[members]), size)
        moves = np.flatnonzero(pulls > own_pulls[members])
        moves = moves[link(*np.divmod(pair_keys(members[moves], groups[moves], size), size)) >= 0]
        # Of a member's moves, the one that is written last holds.
        moves = moves[np.argsort(pulls[moves], kind="stable")]
        settled[members[moves]] = groups[moves]
    return settled


def stars(size: int, links: Positions, scores: Scores) -> tuple[Positions, Scores]:
    """The best-linked free text takes all the free texts that it has links to, and so on down.

    Returns each text's representative, and how well it is linked.
    """
    left, right = _both_ways(links, size)
    # A score of 0 is a link at a threshold of 0.
    strengths = np.bincount(left, np.tile(scores, 2) + 1e-9, size).astype(np.float64)
    order = np.argsort(left, kind="stable")
    starts, right = np.searchsorted(left[order], np.arange(size + 1)).tolist(), right[order]
    chosen = [-1] * size
    for text in np.argsort(-strengths, kind="stable")[: np.count_nonzero(strengths)].tolist():
        if chosen[text] < 0:
            chosen[text] = text
            for member in right[starts[text] : starts[text + 1]].tolist():
                if chosen[member] < 0:
                    chosen[member] = text
    representatives = np.array(chosen, np.int64)
    return np.where(representatives < 0, np.arange(size), representatives), strengths


def _both_ways(links: Positions, size: int) -> tuple[Positions, Positions]:
    left, right = np.divmod(links, size)
    return np.append(left, right), np.append(right, left)
