from collections import Counter, defaultdict
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anas.mining import pairs as mining
from anas.retrieval.retrievers.words import Words


def sentences(count, words=60):
    random = Random(0)
    return [" ".join(f"w{word}" for word in random.sample(range(words), 6)) for _ in range(count)]


def mine(texts, groups, seed=0, per_group=30):
    return mining.labelled_pairs(texts, groups, per_group=per_group, negatives=4, random=Random(seed))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(1, 7), min_size=1, max_size=12), st.integers(0, 6), st.integers(0, 9))
def test_labels_are_right_and_splits_are_apart_and_have_both_classes(sizes, singles, seed):
    owners = [group for group, size in enumerate([2, *sizes, *[1] * singles]) for _ in range(size)]
    groups = [[i for i, owner in enumerate(owners) if owner == group] for group in sorted(set(owners))]
    linked = [group for group in groups if len(group) > 1]
    pairs = mine(sentences(len(owners)), linked, seed)

    assert len({frozenset((pair.left, pair.right)) for pair in pairs}) == len(pairs)
    splits, labels = defaultdict(set), defaultdict(set)
    for pair in pairs:
        assert pair.left != pair.right and pair.label == (owners[pair.left] == owners[pair.right])
        labels[pair.split].add(pair.label)
        for text in (pair.left, pair.right):
            splits[owners[text]].add(pair.split)
    assert all(len(names) == 1 for names in splits.values())
    count = min(3, len(linked), len(groups) // 2)
    assert labels == {name: {0, 1} for name in ("train", "test", "validation")[:count]}


def test_the_splits_get_their_shares():
    pairs = mine(sentences(600), [[i, i + 1] for i in range(0, 200, 2)])
    assert Counter(pair.split for pair in pairs) == {"train": 350, "validation": 75, "test": 75}


def test_a_large_group_is_capped_and_its_pairs_are_spread_over_it():
    pairs = [pair for pair in mine(sentences(300), [list(range(200))], per_group=10) if pair.label]
    assert len(pairs) == 10
    assert len({text for pair in pairs for text in (pair.left, pair.right)}) == 11


def test_half_the_negatives_are_look_alikes():
    texts = sentences(600)
    pairs, vectors = mine(texts, [[i, i + 1] for i in range(0, 60, 2)]), Words(texts)

    def mean_similarity(origin):
        left, right = zip(*((pair.left, pair.right) for pair in pairs if pair.origin == origin), strict=True)
        assert len(left) == 60 and all(min(pair) < 60 for pair in zip(left, right, strict=True))
        return vectors.similarity(np.array(left), np.array(right)).mean()

    assert mean_similarity(mining.ASSUMED_ALIKE) > 2 * mean_similarity(mining.ASSUMED_RANDOM)


@pytest.mark.parametrize("seed", range(5))
def test_equal_texts_are_never_negatives_nor_in_two_splits(seed):
    texts = sentences(20)
    texts += [text.upper() for text in texts]
    pairs = mine(texts, [[0, 1], [21, 2], [3, 23], [4, 5], [6, 7]], seed)
    splits = {(text % 20, pair.split) for pair in pairs for text in (pair.left, pair.right)}
    assert len(splits) == len(dict(splits))
    assert {3, 23} in [{pair.left, pair.right} for pair in pairs if pair.label]
    negatives = [frozenset((pair.left % 20, pair.right % 20)) for pair in pairs if not pair.label]
    assert len(set(negatives)) == len(negatives)
    assert all(len(pair) == 2 and not pair <= {0, 1, 2} for pair in negatives)


def test_pairs_to_label_are_distinct_and_spread_from_the_first_rows():
    texts = sentences(300)
    texts += [f"{text} again" for text in texts[:5]] + texts[:50]
    pairs = mining.pairs_to_label(texts, 100, Random(0))
    found = {frozenset((texts[pair.left], texts[pair.right])) for pair in pairs}
    assert len(found) == 100 and {len(pair) for pair in found} == {2}
    first = Words(texts).similarity(*np.array([(p.left, p.right) for p in pairs[:10]]).T)
    assert first.min() < 0.45 and first.max() > 0.75
