import numpy as np
import pytest

from anas.matching.grouping import SETTLED, Dendrogram, Edges


def grow(size, scored, lowest=0.5, barred=(), earlier=None):
    left, right = np.array(list(scored)).T
    return Dendrogram.grow(
        size, Edges(left, right, np.array([*scored.values()])), lowest, barred, earlier or {}
    )


def partition(groups):
    return sorted(np.flatnonzero(groups == group).tolist() for group in set(groups))


def random_edges(seed):
    random = np.random.default_rng(seed)
    return {tuple(sorted(random.choice(60, 2, replace=False))): random.random() for _ in range(200)}


def test_a_chain_does_not_join_its_ends():
    steps = {(row, row + 1): 0.9 for row in range(29)} | {(row, row + 2): 0.05 for row in range(28)}
    assert np.bincount(grow(30, steps).groups(0.5)).max() <= 3


def test_a_group_grows_past_its_candidates():
    ring = {(row, (row + step) % 12): 0.95 for row in range(12) for step in (1, 2, 3)}
    assert len(set(grow(12, ring).groups(0.5))) == 1


def test_one_likely_pair_does_not_join_two_groups():
    cliques = {(start + a, start + b): 0.99 for start in (0, 5) for a in range(5) for b in range(a)}
    assert partition(grow(10, cliques | {(0, 5): 0.8}).groups(0.5)) == [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]


@pytest.mark.parametrize("seed", range(5))
def test_one_dendrogram_gives_the_groups_of_every_higher_threshold(seed):
    edges = random_edges(seed)
    whole = grow(60, edges, 0.2)
    for threshold in (0.4, 0.6, 0.8):
        assert partition(whole.groups(threshold)) == partition(grow(60, edges, threshold).groups(threshold))


@pytest.mark.parametrize("seed", range(5))
def test_every_member_reaches_the_threshold_with_any_representative(seed):
    dendrogram = grow(60, random_edges(seed))
    groups = dendrogram.groups(0.5)
    leaders = np.unique(groups, return_index=True)[1][groups]
    is_member = leaders != np.arange(60)
    found = dendrogram.probabilities(leaders)[is_member]
    assert is_member.sum() > 10 and found.min() >= 0.5 and found.max() < 1


def test_settled_pairs_go_first_and_barred_ones_never_meet():
    edges = {(1, 2): SETTLED, (0, 1): 1.0}
    assert partition(grow(3, edges, barred=[(0, 2)]).groups(0.5)) == [[0], [1, 2]]


def test_only_a_settled_pair_merges_two_earlier_groups():
    earlier = {0: 1, 1: 2, 2: 3}
    edges = {(1, 2): SETTLED, (0, 1): 0.99, (0, 3): 0.9}
    assert partition(grow(4, edges, earlier=earlier).groups(0.5)) == [[0, 3], [1, 2]]
