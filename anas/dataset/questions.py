"""The graph whose nodes are questions and whose edges are pairs, and ways to divide it.

`ends` has shape (2, pairs): the numbers of each pair's two questions.
"""

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.intp]
Mask = NDArray[np.bool_]
Labels = NDArray[np.int8]

PIECES_A_PART = 4
"""A part is made of at least so many groups, lest one topic decide its figures."""
FEW_ROWS = 5
"""A group of so many pairs is never too large, and a class may miss its share by so many."""
TOLERATED_MISS = 0.25
"""Beyond that, a class may miss its share by this fraction of it before components are cut."""


def touching(ends: Numbers, rows: Numbers | Mask) -> Mask:
    """Which pairs have a question that is in one of `rows`."""
    known = np.zeros(ends.max(initial=0) + 1, bool)
    known[ends[:, rows]] = True
    return np.asarray(known[ends].any(axis=0))


def components(ends: Numbers) -> Numbers:
    """`ends`, with each question replaced by the number of its connected component."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = ends.max() + 1
    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(size, size))
    return np.asarray(connected_components(graph, directed=False)[1][ends], np.intp)


def pieces(ends: Numbers, limit: float, random: np.random.Generator) -> Numbers:
    """Like `components`, but questions are joined only while a piece stays within `limit` pairs."""
    degrees = np.bincount(ends.ravel())
    parents = list(range(len(degrees)))
    sizes = (degrees / 2).tolist()

    def root(question: int) -> int:
        while parents[question] != question:
            parents[question] = parents[parents[question]]
            question = parents[question]
        return question

    # Rare questions join first, so that the cuts fall at the hubs.
    order = np.lexsort((random.random(ends.shape[1]), degrees[ends].max(axis=0)))
    for left, right in ends.T[order].tolist():
        left = root(left)
        right = root(right)
        if left != right and sizes[left] + sizes[right] <= limit:
            parents[right] = left
            sizes[left] += sizes[right]
    return np.array([root(question) for question in range(len(parents))])[ends]


def set_aside(ends: Numbers, labels: Labels, share: float, random: np.random.Generator) -> tuple[Mask, Mask]:
    """About `share` of the pairs, and the rest, with no question in common. Bridging pairs are in neither."""
    wanted = share * np.bincount(labels)
    limit = max(wanted.sum() / PIECES_A_PART, FEW_ROWS)

    def cost(aside: Mask, rest: Mask) -> float:
        if not (has_both_classes(labels[aside]) and has_both_classes(labels[rest])):
            return np.inf
        misses = np.maximum(abs(np.bincount(labels[aside]) - wanted) - FEW_ROWS, 0) / wanted
        return float(misses.max() + np.mean(~aside & ~rest))

    whole = _first_groups(components(ends), labels, share, limit, random)
    if cost(*whole) <= TOLERATED_MISS:
        return whole
    cut = _first_groups(pieces(ends, limit, random), labels, share, limit, random)
    return whole if cost(*whole) <= TOLERATED_MISS + cost(*cut) else cut


def deal(groups: Numbers, labels: Labels, count: int, random: np.random.Generator) -> NDArray[np.int32]:
    """A fold for each row: whole groups, the largest first, go where their classes are scarcest."""
    _, groups = np.unique(groups, return_inverse=True)
    shares = _class_counts(groups, labels, groups.max() + 1) / np.bincount(labels)
    loads = np.zeros((count, 2))
    folds = np.zeros(len(shares), np.int32)
    for group in np.lexsort((random.random(len(shares)), -shares.sum(axis=1))):
        folds[group] = (loads @ shares[group]).argmin()
        loads[folds[group]] += shares[group]
    return folds[groups]


def has_both_classes(labels: Labels) -> bool:
    return bool(labels.any() and not labels.all())


def _first_groups(
    groups: Numbers, labels: Labels, share: float, limit: float, random: np.random.Generator
) -> tuple[Mask, Mask]:
    """Take groups in turn, up to where they come nearest to `share` of the pairs that are not cut."""
    turns = _turns(groups, labels, limit, random)[groups]
    touched = turns.min(axis=0)
    taken = turns.max(axis=0)
    count = taken.max() + 1
    aside = _class_counts(taken, labels, count).cumsum(axis=0)
    rest = np.bincount(labels) - _class_counts(touched, labels, count).cumsum(axis=0)
    shares = aside.sum(axis=1) / np.maximum((aside + rest).sum(axis=1), 1)
    last = np.where(aside.all(axis=1) & rest.all(axis=1), abs(shares - share), np.inf).argmin()
    return taken <= last, touched > last


def _turns(groups: Numbers, labels: Labels, limit: float, random: np.random.Generator) -> Numbers:
    """A random turn for each group, such that any first few have the class balance of the whole."""
    sizes = np.bincount(groups.ravel()) / 2
    inner = groups[0] == groups[1]
    counts = _class_counts(groups[0, inner], labels[inner], len(sizes))
    # Groups with no pair of their own come last, and so do large ones, by size.
    places = 1 + sizes + random.random(len(sizes)) / 2
    for classes in ((True, False), (False, True), (True, True)):
        fitting = ((counts > 0) == classes).all(axis=1) & (sizes <= limit)
        members = random.permutation(np.flatnonzero(fitting))
        places[members] = (sizes[members].cumsum() - sizes[members]) / sizes[members].sum()
    return places.argsort(kind="stable").argsort()


def _class_counts(groups: Numbers, labels: Labels, count: int) -> Numbers:
    """Shape (count, 2): each group's pairs of either class."""
    return np.bincount(2 * groups + labels, minlength=2 * count).reshape(count, 2)
