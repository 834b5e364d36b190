import csv
import subprocess
import sys
from collections import defaultdict
from random import Random

import numpy as np
import pytest

from anas import AnasError
from anas.data.options import ReadOptions
from anas.dataset.dataset import Dataset, DataSettings
from anas.learning.known_duplicates import drawn_pairs
from anas.mining.held_out import retrieval_pairs
from anas.options.reading import KnownDuplicateOptions
from anas.tools.clock import Stopwatch
from tests.samples import sentences

ALL_POSITIVE = KnownDuplicateOptions(all_positive=True)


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


def test_sharing_few_words_with_the_query_does_not_give_a_match_away():
    texts = sentences(400)
    mined = retrieval_pairs(texts, [list(range(start, start + 10)) for start in range(0, 400, 10)], Random(0))
    matches = defaultdict(list)
    for pair in mined:
        if pair.label and pair.split != "train":
            matches[pair.left].append(set(texts[pair.left].split()) & set(texts[pair.right].split()))
    assert len(matches) == 80 and all(len(shared) == 1 or all(shared) for shared in matches.values())


@pytest.mark.parametrize(("unlinked", "least", "most"), [(0, 1, 1), (1800, 7, 15)])
def test_drawn_pairs_show_how_scarce_duplicates_are(tmp_path, unlinked, least, most):
    rows = [(text, n // 2 if n < 200 else "") for n, text in enumerate(sentences(200 + unlinked))]
    with (tickets := tmp_path / "tickets.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "cluster"), *rows])
    command = "pairs", "--data", tickets, "--group", "cluster", "--output", tmp_path / "pairs.csv"
    subprocess.run([sys.executable, "-m", "anas", *command], check=True, capture_output=True)
    drawn, _ = drawn_pairs(
        str(tickets), None, KnownDuplicateOptions(text="text", group="cluster"), ReadOptions(), 0
    )
    for data in (str(tmp_path / "pairs.csv"), drawn):
        assert least <= Dataset.read(DataSettings(data=data), Stopwatch()).scarcity <= most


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


def intents(tmp_path, name, examples):
    """Twenty groups, each with a name and so many examples."""
    texts = sentences(400)
    rows = [(texts[20 * n + group], name(group)) for n in range(examples) for group in range(20)]
    with (path := tmp_path / f"intents-{examples}.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "intent"), *rows])
    return str(path), None, KnownDuplicateOptions(text="text", group="intent"), ReadOptions(), 0


def test_the_name_of_a_group_is_a_training_example_unless_it_is_a_code(tmp_path):
    named, origin = drawn_pairs(*intents(tmp_path, lambda group: f"lostCard_{chr(97 + group)}", 10))
    rows = [row for row, pair in enumerate(named.texts()) if "lost card b" in pair]
    assert set(named.split[rows]) == {"train"} and named.labels[rows].sum() == 8
    assert "The names of 20 groups" in origin
    assert Dataset.read(DataSettings(data=named), Stopwatch()).is_final

    coded, origin = drawn_pairs(*intents(tmp_path, lambda group: f"cluster_{group}", 10))
    assert set(coded.left + coded.right) <= set(sentences(400)) and "names" not in origin


def test_no_query_is_a_text_that_an_earlier_model_has_learned(tmp_path):
    old, _ = drawn_pairs(*intents(tmp_path, str, 10))
    learned = set(map(frozenset, old.texts()))

    class Earlier:
        def has_learned(self, pairs):
            return np.array([frozenset(pair) in learned for pair in pairs])

    new, _ = drawn_pairs(*intents(tmp_path, str, 14), earlier=Earlier())
    queries = {text for text, part in zip(new.left, new.split, strict=True) if part != "train"}
    assert len(queries) >= 20 and queries.isdisjoint(old.left + old.right)
    with pytest.raises(AnasError, match="too few of these duplicates are new"):
        drawn_pairs(*intents(tmp_path, str, 10), earlier=Earlier())
