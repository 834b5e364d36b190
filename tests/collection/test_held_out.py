from random import Random

import pytest

from anas import AnasError
from anas.api.known_duplicates import Known, drawn_pairs
from anas.collection.mining.held_out import retrieval_pairs
from anas.data.options import ReadOptions

ALL_POSITIVE = Known(True, *[None] * 6)


@pytest.mark.parametrize("size", [2, 3, 10])
def test_no_query_is_trained_on_and_every_label_follows_the_groups(size):
    texts = [f"topic{n // size} word{n % 7} text{n}" for n in range(300)]
    groups = [list(range(start, start + size)) for start in range(0, 300, size)]
    mined = retrieval_pairs(texts, groups, Random(0))
    assert all(pair.label == (pair.left // size == pair.right // size) for pair in mined)
    trained = {text for pair in mined if pair.split == "train" for text in (pair.left, pair.right)}
    queries = [{pair.left for pair in mined if pair.split == part} for part in ("validation", "test")]
    assert len(queries[0]) == len(queries[1]) >= 10 and not trained & (queries[0] | queries[1])
    assert not queries[1] & {pair.right for pair in mined if pair.split == "validation"}
    for query in queries[1]:
        labels = [pair.label for pair in mined if pair.split == "test" and pair.left == query]
        assert labels.count(0) == 9 and 1 in labels


def test_a_chain_of_known_duplicates_is_never_a_negative():
    chain = [(f"item{n} form{k}", f"item{n} form{k + 1}") for n in range(40) for k in range(3)]
    pairs, origin = drawn_pairs(chain, None, ALL_POSITIVE, ReadOptions(), seed=0)
    same = [left.split()[0] == right.split()[0] for left, right in pairs.texts()]
    assert pairs.assumed and pairs.labels.tolist() == same and 0 < sum(same) < len(same)
    assert "assumed" in origin


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a b", "c d", 1), ("e f", "g h", 0)], "some are labelled otherwise"),
        ([("a b", "c d"), ("c d", "e f")], "too few"),
    ],
)
def test_what_cannot_be_learned_from_is_refused(rows, message):
    with pytest.raises(AnasError, match=message):
        drawn_pairs(rows, None, ALL_POSITIVE, ReadOptions(), seed=0)
