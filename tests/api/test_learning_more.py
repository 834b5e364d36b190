"""A delivered model learns the held-out pairs, and a later search goes on from it."""

import csv
import json
import shutil
import weakref
from pathlib import Path
from random import Random

import numpy as np
import pytest

import anas
from anas.cli.outcome import print_outcome
from anas.data.pairs import Pairs
from anas.dataset.splits import split_pairs
from anas.ensemble.earlier import EarlierRun
from anas.search import coordinator
from tests.transformers import write_tiny_transformer

QUICK = {"time": "none", "candidates": 1, "workers": 1, "baselines": False, "verbose": False}
# Leaves of single pairs learn any labels by heart, so its answers show which pairs a model has seen.
BY_HEART = {"base": "wide", "trees": {"method": "boosting", "leaf_pairs": 2, "leaves": 128, "shrinkage": 0.2}}


def word_pairs(count, seed, *, noise=0.0):
    """Duplicates share most of their words."""
    random = Random(seed)

    def words(count):
        return ["".join(random.choices("abcdefghijkl", k=random.randint(3, 7))) for _ in range(count)]

    rows = []
    for number in range(count):
        left = words(random.randint(4, 8))
        kept = len(left) - 1 if number % 2 else 1
        right = left[:kept] + words(random.randint(1, 4))
        rows.append((" ".join(left), " ".join(right), (number % 2) ^ (random.random() < noise)))
    return rows


def as_pairs(rows):
    left, right, labels = zip(*rows, strict=True)
    return Pairs(list(left), list(right), np.array(labels, np.int8))


@pytest.mark.parametrize("final", [False, True])
@pytest.mark.slow
def test_the_model_learns_the_validation_pairs_and_under_final_the_test_pairs(tmp_path, capsys, final):
    pairs = as_pairs(rows := word_pairs(600, seed=0, noise=0.2))
    result = anas.search(
        rows, space=BY_HEART, embeddings="corpus", final=final, out=tmp_path / "run", **QUICK
    )
    split = split_pairs(pairs, seed=0)

    def accuracy(part):
        return np.mean(result.model.predict(pairs.take(part).texts()) == pairs.labels[part])

    assert accuracy(split.validation) > 0.95 > result.summary["validation"]["accuracy"]
    assert result.summary["test"]["accuracy"] < 0.9
    assert (
        accuracy(split.test) > 0.95 if final else accuracy(split.test) == result.summary["test"]["accuracy"]
    )
    assert EarlierRun(tmp_path / "run").has_learned(pairs.take(split.test).texts()).all() == final
    print_outcome(result.summary, as_json=False)
    assert ("No test figure of the delivered model" in capsys.readouterr().out) == final
    assert ("from before it learned" in (tmp_path / "run/model/README.md").read_text()) == final


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    model = str(write_tiny_transformer(folder / "tiny"))
    space = {
        "base": "wide",
        "cross-encoder": {"model": model, "epochs": 3, "frozen_share": 0.0, "focus": False},
    }
    options = {"space": space, "embeddings": "corpus", "encoder": "none", **QUICK}
    anas.search(word_pairs(400, seed=1), out=folder / "run", **options)
    return folder / "run", options


@pytest.mark.slow
@pytest.mark.parametrize("old_rows", [0, 400])
def test_a_search_goes_on_from_the_earlier_weights_and_judges_on_new_pairs(earlier, tmp_path, old_rows):
    run, options = earlier
    old = word_pairs(400, seed=1)
    new = word_pairs(60, seed=2)
    result = anas.search(old[:old_rows] + new, start=run, out=tmp_path / "run", **options)
    afresh = anas.search(new, out=tmp_path / "afresh", **options)

    first_losses = [
        json.loads((folder / "journal.jsonl").read_text().splitlines()[2])["history"][-1]["loss"]
        for folder in (tmp_path / "run", tmp_path / "afresh")
    ]
    assert first_losses[0] < first_losses[1] and afresh.summary["earlier"] is None
    compared = result.summary["earlier"]
    assert 25 <= compared["pairs"] <= 60
    assert compared[compared["delivered"]] == max(compared["earlier"], compared["new"])
    learned = EarlierRun(tmp_path / "run").has_learned([row[:2] for row in old])
    assert learned[EarlierRun(run).has_learned([row[:2] for row in old])].all()
    assert "pairs that neither had learned" in (tmp_path / "run/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_transformer_that_is_not_trained_further_can_stay_a_member_as_it_is(earlier, tmp_path):
    run, options = earlier
    # The earlier model gets all held-out pairs right, and the one candidate learns from random labels.
    pairs = [row[:2] for row in word_pairs(120, seed=3)]
    scores = anas.load(run).score(pairs)
    rows = [(*pair, int(score > np.median(scores))) for pair, score in zip(pairs, scores, strict=True)]
    options = options | {
        "validation": rows[:60],
        "test": rows[60:],
        "space": options["space"] | {"trees": {}},
    }
    result = anas.search(word_pairs(40, seed=2, noise=0.5), start=run, out=tmp_path / "run", **options)

    assert [trial["family"] for trial in result.trials] == ["trees"]
    assert result.summary["earlier"]["delivered"] == "new"
    [kept] = (each for each in result.summary["selection"]["finalists"] if each["family"] == "cross-encoder")
    assert kept["delivered"] and kept["description"].startswith("kept: ")
    graphs = [
        {file.read_bytes() for file in each.glob("model/member-*.onnx")} for each in (run, tmp_path / "run")
    ]
    assert graphs[0] & graphs[1]


@pytest.mark.slow
def test_the_earlier_model_stays_where_the_new_one_is_worse(tmp_path):
    options = {"families": "trees", "embeddings": "corpus", **QUICK}
    old = anas.search(word_pairs(300, seed=1), out=tmp_path / "old", **options)
    # The new training pairs have their labels the wrong way round.
    rows = [(left, right, 1 - label) for left, right, label in word_pairs(100, seed=2)]
    held_out = {"validation": word_pairs(20, seed=3), "test": word_pairs(60, seed=4)}
    result = anas.search(rows, start=tmp_path / "old", out=tmp_path / "new", **held_out, **options)
    probes = [row[:2] for row in word_pairs(20, seed=5)]
    assert result.summary["earlier"]["delivered"] == "earlier"
    assert np.array_equal(result.model.score(probes), old.model.score(probes))
    assert result.summary["test"]["accuracy"] > 0.9 and result.summary["test"]["pairs"] == 60


@pytest.mark.slow
def test_the_earlier_model_has_answered_and_is_closed_before_the_trials(tmp_path, monkeypatch):
    options = {"families": "trees", "embeddings": "corpus", **QUICK}
    anas.search(word_pairs(200, seed=1), out=tmp_path / "old", **options)
    opened = []

    def load(path):
        model = anas.load(path)
        opened.append(weakref.ref(model))
        return model

    def coordinate(*arguments):
        assert [model() for model in opened] == [None]
        coordinator.coordinate(*arguments)

    monkeypatch.setattr("anas.ensemble.earlier.load", load)
    monkeypatch.setattr("anas.learning.search_run.coordinate", coordinate)
    result = anas.search(word_pairs(100, seed=2), start=tmp_path / "old", out=tmp_path / "new", **options)
    assert len(opened) == 1 and result.summary["earlier"]["pairs"] >= 40


@pytest.mark.slow
def test_the_baselines_of_a_continued_run_get_its_split(tmp_path):
    options = {"families": "trees", "embeddings": "corpus", **QUICK}
    anas.search(old := word_pairs(200, seed=1), out=tmp_path / "old", **options)
    with (file := tmp_path / "all.csv").open("w", newline="") as opened:
        csv.writer(opened).writerows([("a", "b", "label"), *old, *word_pairs(100, seed=2)])
    result = anas.search(file, start=tmp_path / "old", out=tmp_path / "new", **options)
    found = anas.baselines(run=tmp_path / "new", time=20, verbose=False)
    assert found["forest"]["test"]["pairs"] == result.summary["test"]["pairs"]


@pytest.mark.parametrize("kind", ["random", "unseen"])
def test_no_learned_pair_is_held_out(kind):
    pairs = as_pairs(word_pairs(1000, seed=0))
    split = split_pairs(pairs, seed=0, kind=kind, learned=np.arange(1000) < 800)
    assert min(split.validation.min(), split.test.min()) >= 800
    assert 45 <= len(split.validation) <= 55 and 45 <= len(split.test) <= 55
    assert len(split.train) + len(split.validation) + len(split.test) == 1000


@pytest.mark.slow
def test_what_cannot_be_gone_on_from_is_refused(earlier, tmp_path):
    run, options = earlier

    def refusal(rows, **changes):
        with pytest.raises(anas.AnasError) as error:
            anas.search(rows, **{"start": run, "out": tmp_path / "new", **options, **changes})
        return str(error.value)

    new = word_pairs(60, seed=2)
    assert "run folder of a finished search" in refusal(new, start=run / "model")
    assert "name the same run" in refusal(new, out=run, resume=True)
    assert "these labels set graded" in refusal([(*row[:2], row[2] + n / 70) for n, row in enumerate(new)])
    old = word_pairs(400, seed=1)
    learned = EarlierRun(run).has_learned([row[:2] for row in old])
    assert "Only 0 pairs are new" in refusal([row for row, known in zip(old, learned, strict=True) if known])
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_a_run_of_format_2_can_be_gone_on_from(tmp_path, monkeypatch, notices):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[1] / "runs/format-2", tmp_path / "copy"))
    write_tiny_transformer(Path("tiny"))
    rows = [
        (left, right, 1 + 3 * label + n % 3 / 10) for n, (left, right, label) in enumerate(word_pairs(80, 2))
    ]
    options = {"space": "space.json", "embeddings": "vectors.txt", "encoder": "none"}
    result = anas.search(rows, start="run", out="new", **options, **QUICK | {"candidates": 3})
    assert result.model.scale == anas.load("run").scale and result.summary["earlier"]["pairs"] >= 38
    assert "Going on from the" in notices.text
