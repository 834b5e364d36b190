"""Graded labels and triplets."""

import json

import pytest

from anas import AnasError
from anas.data.pairs import ReadOptions, read_pairs

AUTO = ReadOptions(task="auto")


def table(tmp_path, labels, name="score"):
    rows = [f"the first text number {n},the second text number {n},{label}" for n, label in enumerate(labels)]
    (path := tmp_path / "pairs.csv").write_text("\n".join([f"text1,text2,{name}", *rows]))
    return path


def test_auto_takes_scores_as_they_are_and_says_so(tmp_path, notices):
    scores = [n % 11 / 2 for n in range(40)]
    pairs = read_pairs(table(tmp_path, [*scores, "", "high"]), AUTO)
    assert pairs.scores.tolist() == scores and set(pairs.labels) == {0, 1}
    assert "read as graded, from 0 to 5" in notices.text and "a label that I can't read" in notices.text


def test_a_row_of_totals_does_not_stretch_the_scale(tmp_path, notices):
    path = table(tmp_path, [n % 6 for n in range(36)])
    path.write_text(path.read_text() + "\nTotal,,90")
    assert read_pairs(path, AUTO).scores.max() == 5 and "not two texts (line 38)" in notices.text


def test_the_released_readings_of_scores_stay(tmp_path):
    path = table(tmp_path, [n % 6 for n in range(36)])
    with pytest.raises(AnasError, match="--positive-at"):
        read_pairs(path, ReadOptions(task="binary"))
    cut = read_pairs(path, ReadOptions(task="auto", positive_at=4))
    assert cut.scores is None and cut.labels.sum() == 12
    assert read_pairs(table(tmp_path, [0, 1] * 20 + [7]), AUTO).scores is None


def test_a_few_scores_are_graded_only_on_request(tmp_path):
    path = table(tmp_path, [0.5, 3, 4.5], name="mean_judgement")
    assert read_pairs(path, ReadOptions(task="graded")).scores.tolist() == [0.5, 3, 4.5]
    with pytest.raises(AnasError, match="--task graded"):
        read_pairs(table(tmp_path, [0.5, 3, 4.5]), AUTO)


def test_grades_are_ordered_words_in_any_case(tmp_path):
    path = table(tmp_path, ["Related", "not related at all", " DUPLICATE"] * 3, name="verdict")
    options = ReadOptions(task="auto", grades="not related at all, related,duplicate")
    assert read_pairs(path, options).scores.tolist() == [1, 0, 2] * 3
    with pytest.raises(AnasError, match="--grades"):
        read_pairs(table(tmp_path, ["low", "middling", "high"] * 9, name="label"), AUTO)


@pytest.mark.parametrize(
    "options",
    [
        {"task": "ranking"},
        {"task": "graded", "positive_at": 3},
        {"task": "binary", "grades": "a,b"},
        {"task": "auto", "grades": "a,A"},
        {"task": "auto", "grades": "a"},
    ],
)
def test_options_that_contradict_are_refused(options):
    with pytest.raises(AnasError, match=r"task|--grades"):
        ReadOptions(**options)


def test_triplets_give_a_pair_for_each_positive_and_negative(tmp_path):
    (path := tmp_path / "triplets.csv").write_text("anchor,positive,negative\na b,c d,e f\ng h,i j,\n")
    pairs = read_pairs(path)
    assert pairs.texts() == [("a b", "c d"), ("a b", "e f"), ("g h", "i j")]
    assert (pairs.labels.tolist(), pairs.groups.tolist()) == ([1, 0, 1], [0, 0, 1])

    rows = [{"query": "a b", "pos": ["c d", "[x]"], "neg": ["e f"]}, {"query": "g", "pos": ["h"], "neg": []}]
    (path := tmp_path / "lists.jsonl").write_text("\n".join(map(json.dumps, rows)))
    pairs = read_pairs(path)
    assert (pairs.right, pairs.labels.tolist()) == (["c d", "[x]", "e f", "h"], [1, 1, 0, 1])


def test_a_label_column_named_positive_makes_no_triplets(tmp_path):
    (path := tmp_path / "pairs.csv").write_text(
        "query,answer,positive\nhow do I pay,by card of course,1\nwhy so late,the van broke down,0"
    )
    assert read_pairs(path).labels.tolist() == [1, 0]


def test_a_wholly_empty_text_column_is_refused_by_name(tmp_path):
    (path := tmp_path / "pairs.csv").write_text("text1,text2,label\nhow do I pay,,1\nwhy so late,,0\n")
    with pytest.raises(AnasError, match='"text2" is empty throughout'):
        read_pairs(path)
