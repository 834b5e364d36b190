from itertools import combinations

import numpy as np
import pytest

from anas.data.copies import Copies, count_copies, first_copies
from anas.data.demo import demo_rows
from anas.data.pairs import Pairs, read_pairs
from anas.dataset.splits import folds_by_question, split_pairs, unseen_rows, with_own_splits
from anas.errors import AnasError


def distinct(labels, split=None):
    left, right = ([f"{side} {row}" for row in range(len(labels))] for side in ("left", "right"))
    return Pairs(left, right, np.array(labels, np.int8), None if split is None else np.array(split))


def linked(edges, split=None):
    """Pairs of numbered questions, spelled one way on the left and another on the right."""
    left, right = [f"question {one}" for one, _ in edges], [f" QUESTION {other}" for _, other in edges]
    labels = (np.arange(len(edges)) % 3 == 0).astype(np.int8)
    return Pairs(left, right, labels, None if split is None else np.array(split))


def chain(length, start=0):
    return [(number, number + 1) for number in range(start, start + length)]


def stars(count, size):
    return [(-1 - row // size, row) for row in range(count * size)]


def apart(count):
    return [(f"a{row}", f"b{row}") for row in range(count)]


def share_questions(edges, groups):
    questions = [{question for row in rows for question in edges[row]} for rows in groups]
    return any(one & other for one, other in combinations(questions, 2))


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


@pytest.mark.parametrize("kind", ["random", "unseen"])
def test_three_pairs_of_each_class_are_enough(kind):
    assert list(map(len, parts(split_pairs(distinct([0, 1] * 3), 0, kind)))) == [2, 2, 2]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (Pairs(["a"], ["b"]), "no labels"),
        (distinct([1] * 9), "one class.*anas pairs"),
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


def test_a_seed_gives_the_random_split_it_always_has():
    assert parts(split_pairs(distinct([0, 1] * 20), 7))[1:] == [[24, 33], [1, 6, 9, 16]]


@pytest.mark.parametrize(
    ("edges", "most_left_out"),
    [
        (stars(300, 4), 0),
        (stars(1, 600) + apart(400), 0),
        (chain(2000), 40),
        (chain(1960) + apart(40), 40),
        (np.random.default_rng(0).integers(0, 1000, (2000, 2)).tolist(), 600),
    ],
)
def test_unseen_parts_share_no_question(edges, most_left_out, notices):
    pairs = linked(edges)
    split = parts(split_pairs(pairs, 0, "unseen"))
    kept = sum(map(len, split))
    assert not share_questions(edges, split)
    assert [len(rows) / kept for rows in split] == pytest.approx([0.85, 0.05, 0.10], abs=0.025)
    assert [pairs.labels[rows].mean() for rows in split] == pytest.approx([1 / 3] * 3, abs=0.1)
    assert len(edges) - kept <= most_left_out
    assert (f"different splits: {len(edges) - kept:,}." in notices.text) == (kept < len(edges))
    assert split == parts(split_pairs(pairs, 0, "unseen")) != parts(split_pairs(pairs, 1, "unseen"))


@pytest.mark.parametrize(
    "edges", [stars(10, 100), stars(1, 900) + apart(40), chain(40), list(combinations(range(30), 2))]
)
def test_unseen_parts_bend_their_shares_to_an_awkward_graph(edges):
    pairs = linked(edges)
    split = parts(split_pairs(pairs, 0, "unseen"))
    assert not share_questions(edges, split)
    assert all(set(pairs.labels[rows]) == {0, 1} for rows in split)


def test_unseen_keeps_a_named_part_and_clears_the_others_of_its_questions(notices):
    edges = [*chain(4), (4, "x"), *apart(95)]
    split = parts(split_pairs(linked(edges, ["test"] * 4 + ["train"] * 96), 0, "unseen"))
    assert split[2] == [0, 1, 2, 3]
    assert sorted(split[0] + split[1]) == list(range(5, 100))
    assert "one of their questions is in a later split: 1 " in notices.text


def test_unseen_refusals():
    with pytest.raises(AnasError, match="--split random"):
        split_pairs(linked(stars(1, 50)), 0, "unseen")
    with pytest.raises(AnasError, match="--split random"):
        split_pairs(linked(stars(1, 50), ["test"] * 4 + ["train"] * 46), 0, "unseen")
    with pytest.raises(AnasError, match="Choose from random, unseen"):
        split_pairs(distinct([0, 1] * 9), 0, "new")


def test_unseen_rows_have_neither_question_among_the_known():
    pairs = linked([(0, 1), (1, 2), (3, 0), (2, 3), (4, 5)])
    assert unseen_rows(pairs, np.array([0]), np.array([4, 1, 2, 3])).tolist() == [True, False, False, True]
    assert unseen_rows(pairs, np.arange(0), np.arange(5)).all()


def folds_of(edges, count=5, seed=0):
    pairs = linked(edges)
    folds = folds_by_question(pairs, np.arange(len(edges)), count, seed).folds
    groups = [np.flatnonzero(folds == fold).tolist() for fold in range(folds.max() + 1)]
    assert all(set(pairs.labels[rows]) == {0, 1} for rows in groups)
    return groups


def test_folds_are_alike_and_keep_each_question_together(notices):
    edges = stars(100, 4) + chain(50, start=1000) + apart(150)
    groups = folds_of(edges)
    assert not share_questions(edges, groups)
    assert list(map(len, groups)) == pytest.approx([120] * 5, abs=2)
    assert [linked(edges).labels[rows].sum() for rows in groups] == pytest.approx([40] * 5, abs=1)
    assert groups == folds_of(edges) != folds_of(edges, seed=1)
    assert not notices.text


def test_folds_follow_the_given_rows_and_ignore_the_others():
    folds = folds_by_question(linked(chain(9)), np.array([8, 0, 6, 1, 7]), 5, 0).folds
    assert folds.dtype == np.int32
    assert folds[0] == folds[2] == folds[4] != folds[1] == folds[3]


@pytest.mark.parametrize(
    ("edges", "count"), [(stars(3, 10), 3), (chain(60) + apart(40), 2), (apart(9), 3), (apart(4), 2)]
)
def test_few_groups_or_few_duplicates_give_fewer_folds(edges, count):
    groups = folds_of(edges)
    assert len(groups) == count
    assert not share_questions(edges, groups)


@pytest.mark.parametrize("edges", [chain(500), stars(1, 500)])
def test_folds_cut_a_component_that_holds_nearly_all_and_say_so(edges, notices):
    assert list(map(len, folds_of(edges))) == pytest.approx([100] * 5, abs=25)
    assert "share one with another fold" in notices.text


def test_folds_need_two_pairs_of_each_class():
    with pytest.raises(AnasError, match="Too few pairs"):
        folds_of(apart(3))


def test_own_splits_are_obeyed():
    data, validation, test = linked(apart(40)), linked(stars(1, 4)), linked(chain(3, start=100))
    assert with_own_splits(data, None, None) is data
    joined = with_own_splits(data, validation, test)
    assert parts(split_pairs(joined, 0)) == [list(range(40)), [40, 41, 42, 43], [44, 45, 46]]
    assert joined.left[40:] == validation.left + test.left
    assert len(data) == len(data.right) == 40


def test_an_own_part_joins_the_parts_that_the_data_names():
    joined = with_own_splits(distinct([0, 1], ["train", "test"]), distinct([1], ["train"]), None)
    assert joined.split.tolist() == ["train", "test", "validation"]


@pytest.mark.parametrize(
    ("data", "test", "message"),
    [
        (Pairs(["a"], ["b"]), distinct([1]), "--data pairs have no labels"),
        (distinct([1]), Pairs(["a"], ["b"]), "--test pairs have no labels"),
        (distinct([0, 1], ["train", "test"]), distinct([1]), 'already names "test"'),
        (distinct([1]), distinct([0, 1], ["train", "test"]), "--test names several parts"),
    ],
)
def test_own_split_refusals(data, test, message):
    with pytest.raises(AnasError, match=message):
        with_own_splits(data, None, test)


def test_a_text_that_differs_in_its_spaces_alone_was_seen():
    pairs = Pairs(["Is it x?", "is  it x ?", "Is it y?"], ["a", "b", "c"])
    assert unseen_rows(pairs, np.array([0]), np.array([1, 2])).tolist() == [False, True]
