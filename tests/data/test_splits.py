import numpy as np
import pytest

from anas.data.copies import Copies, count_copies, first_copies
from anas.data.demo import demo_rows
from anas.data.pairs import Pairs, read_pairs
from anas.data.splits import split_pairs
from anas.errors import AnasError


def distinct(labels, split=None):
    left, right = ([f"{side} {row}" for row in range(len(labels))] for side in ("left", "right"))
    return Pairs(left, right, np.array(labels, np.int8), None if split is None else np.array(split))


def parts(split):
    return [split.train.tolist(), split.validation.tolist(), split.test.tolist()]


def test_shares_hold_in_each_class_and_follow_the_seed():
    pairs = distinct([1] * 200 + [0] * 800)
    split = parts(split_pairs(pairs, 0))
    assert [(len(rows), pairs.labels[rows].sum()) for rows in split] == [(850, 170), (50, 10), (100, 20)]
    assert sorted(np.concatenate(split)) == list(range(1000))
    assert split == parts(split_pairs(pairs, 0)) != parts(split_pairs(pairs, 1))


def test_copies_stay_together_and_are_counted():
    one = distinct([0, 1] * 50)
    labels = np.concatenate([one.labels, 1 - one.labels[:3], one.labels[3:]])
    pairs = Pairs(one.left + [text.upper() for text in one.right], one.right + one.left, labels)
    assert count_copies(pairs, first_copies(pairs)) == Copies(repeated=100, contradictory=3)
    for rows in parts(split_pairs(pairs, 0)):
        assert len({row % 100 for row in rows}) == len(rows) // 2


def test_named_parts_are_kept_and_a_missing_one_comes_out_of_train():
    train, validation, test = parts(split_pairs(distinct([0, 1] * 22, ["test"] * 4 + ["train"] * 40), 0))
    assert (len(train), len(validation), test) == (38, 2, [0, 1, 2, 3])


def test_a_training_copy_of_a_named_test_pair_is_left_out(notices):
    pairs = distinct([0, 1] * 3, ["train"] * 2 + ["validation"] * 2 + ["test"] * 2).take([*range(6), 5])
    pairs.split[-1] = "train"
    assert parts(split_pairs(pairs, 0)) == [[0, 1], [2, 3], [4, 5]]
    assert "left out" in notices.text


def test_three_pairs_of_each_class_are_enough():
    assert list(map(len, parts(split_pairs(distinct([0, 1] * 3), 0)))) == [2, 2, 2]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (Pairs(["a"], ["b"]), "no labels"),
        (distinct([1] * 9), "one class"),
        (distinct([0] * 9 + [1] * 2), "Too few pairs"),
        (distinct([0, 1] * 9 + [0], ["train"] * 18 + ["test"]), '"test" split has no duplicate'),
    ],
)
def test_refusals(pairs, message):
    with pytest.raises(AnasError, match=message):
        split_pairs(pairs, 0)


def test_the_demo_set_is_seeded_distinct_and_balanced():
    assert demo_rows(500) == demo_rows(500) != demo_rows(500, seed=1)
    pairs = read_pairs(demo_rows(500))
    assert count_copies(pairs, first_copies(pairs)) == Copies(0, 0)
    assert 0.3 < pairs.labels.mean() < 0.5
