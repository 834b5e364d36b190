"""Whole searches on graded labels, on groups and on duplicates alone."""

import csv
import json
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from sklearn.base import clone

import anas
from tests.transformers import write_tiny_transformer

QUICK = {"time": "none", "workers": 1, "verbose": False}
WORDS = [first + second + "o" for first in "bcdfgh" for second in "aeiuy"]


def command(*arguments, code=0):
    done = subprocess.run(
        [sys.executable, "-m", "anas", *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == code, done.stderr
    return done.stderr if code else done.stdout


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def graded_rows(count):
    """The score, from 1 to 5, rises with the words that the texts share, and halves with a lone "not"."""
    random = Random(0)
    for _ in range(count):
        words, shared, denied = random.sample(WORDS, 8), random.randrange(5), random.random() < 0.4
        second = words[:shared] + words[4 + shared :] + ["7"] * denied
        yield " ".join(words[:4]), " ".join(second), 1 + shared / (1 + 3 * denied)


@pytest.mark.slow
def test_every_family_learns_graded_labels_and_the_model_answers_on_their_scale(tmp_path):
    rows = list(graded_rows(1500))
    data, run = write(tmp_path / "scores.csv", ["text1", "text2", "score"], rows), tmp_path / "run"
    tiny = {"model": str(write_tiny_transformer(tmp_path / "tiny")), "learning_rate": 0.01}
    space = {"base": "wide", "features": {}, "trees": {}, "words": {"width": 16}, "cross-encoder": tiny}
    space = write_space(tmp_path, space | {"bi-encoder": tiny})
    brief = "--time", "none", "--workers", 1, "--epochs", 2, "--candidates", 13
    said = command("search", "--data", data, "--space", space, *brief, "--out", run)
    assert "Spearman" in said and "Shared words alone" in said and "Warning" not in said
    trials = list(csv.DictReader((run / "trials.csv").read_text().splitlines()))
    best = {each["family"]: 0.0 for each in trials}
    for trial in trials:
        best[trial["family"]] = max(best[trial["family"]], float(trial["score"]))
    assert len(best) == 5 and min(best.values()) > 0.3, best
    assert "Score against label" in (run / "report.html").read_text(encoding="utf-8")

    model, pairs, scores = anas.load(run), [row[:2] for row in rows], [row[2] for row in rows]
    assert model.scale == (1, 5) and np.abs(model.score(pairs) - scores).mean() < 0.3
    answer = json.loads(command("predict", run, *pairs[0], "--threshold", 1.01, "--json"))
    assert answer == {"score": pytest.approx(model.score(pairs[:1])[0]), "is_duplicate": True}
    assert command("predict", run, "--data", data).startswith("text1,text2,input_score,score,predicted")
    assert "from 1 to 5" in command("predict", run, *pairs[0], "--threshold", 0.5, code=2)
    assert json.loads(command("evaluate", run, "--data", data, "--json"))["spearman_interval"][0] > 0.9
    assert "auc" in json.loads(command("evaluate", run, "--data", data, "--positive-at", 3, "--json"))


def write_space(folder, space):
    (folder / "space.json").write_text(json.dumps(space))
    return folder / "space.json"


@pytest.mark.slow
def test_the_regressor_is_a_scikit_learn_estimator():
    rows = list(graded_rows(600))
    pairs, scores = [row[:2] for row in rows], [10 * row[2] for row in rows]
    regressor = clone(anas.PairRegressor(families="trees", candidates=1, **QUICK)).fit(
        pairs[:500], scores[:500]
    )
    assert regressor.score(pairs[500:], scores[500:]) > 0.9 and regressor.summary_["task"]["high"] == 50


@pytest.mark.slow
def test_groups_train_a_bi_encoder_that_is_judged_by_retrieval(tmp_path):
    random = Random(0)
    # Only the start of one word gives the group away, and no two texts share that word.
    rows = [
        (" ".join(random.sample([2 * letter + one + other, *random.sample("mnopqrstuvw", 5)], 6)), letter)
        for letter in "abcdefghijkl"
        for one in "wxyz"
        for other in "xyz"
    ]
    tiny = {"model": str(write_tiny_transformer(tmp_path / "tiny")), "learning_rate": 0.01}
    data = write(tmp_path / "faq.csv", ["question", "intent"], rows)
    options = {"space": {"base": "wide", "bi-encoder": tiny}, "candidates": 1, "out": tmp_path / "run"}
    result = anas.search(data, text="question", group="intent", **options, **QUICK)
    test, words = result.summary["test"], result.summary["untrained"]["words"]
    assert test["top_1"] > words["top_1"] and test["mrr"] > 0.85 and test["queries"] == 14
    assert result.trials[0]["loss"] == "in-batch"
    assert "are assumed" in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    vectors = result.model.encode([text for text, _ in rows])
    nearest = (vectors @ vectors.T - 2 * np.eye(len(rows))).argmax(axis=1)
    index = anas.Index.build(tmp_path / "index", [text for text, _ in rows], model=result.model)
    assert rows[int(index.query(rows[30][0] + " m", top=2)[1].id) - 1][1] == rows[30][1]
    assert result.model.has_vectors and np.mean(nearest // 12 == np.arange(len(rows)) // 12) > 0.8


@pytest.mark.slow
def test_a_model_that_learned_nothing_is_not_called_a_success(tmp_path):
    random = Random(0)
    rows = [(*row[:2], random.randrange(2)) for row in graded_rows(400)]
    data = write(tmp_path / "noise.csv", ["text1", "text2", "label"], rows)
    brief = "--time", "none", "--workers", 1, "--candidates", 1, "--families", "trees", "--no-baselines"
    said = command("search", "--data", data, *brief, "--out", tmp_path / "run")
    assert "not clearly better than always giving the same answer" in said and "Label more pairs" in said
    assert "Use it" not in said


@pytest.mark.slow
def test_a_search_says_that_its_pairs_are_easy_and_that_a_named_family_had_no_turn(tmp_path, notices):
    rows = [(*row[:2], int(row[2] > 1)) for row in graded_rows(1500) if row[2] in (1, 5)]
    data = write(tmp_path / "easy.csv", ["text1", "text2", "label"], rows)
    options = {"families": ["trees", "words"], "candidates": 1, "baselines": False}
    result = anas.search(data, out=tmp_path / "run", **options, **QUICK)
    assert "so easy that no training can gain much" in result.summary["warning"]
    [untried] = {"trees", "words"} - set(result.summary["families"])
    assert f"No candidate of {untried} was tried" in notices.text


def test_a_list_of_duplicates_names_its_flag_and_anas_pairs_takes_it_as_it_is(tmp_path):
    rows = [(f"how to fix {word} now", f"the {word} is broken", 1) for word in WORDS]
    for header, table in [
        (["question1", "question2", "label"], rows),
        (["text1", "text2"], [r[:2] for r in rows]),
    ]:
        data = write(tmp_path / "duplicates.csv", header, table)
        with pytest.raises(anas.AnasError, match="--all-positive"):
            anas.search(data, **QUICK)
        written = json.loads(command("pairs", "--data", data, "--json"))["rows"]
        topics = [[set(row[side].split()) & set(WORDS) for side in ("text1", "text2")] for row in written]
        assert [row["label"] for row in written] == [left == right for left, right in topics]
        assert sum(row["label"] for row in written) == len(WORDS) < len(written) / 3


@pytest.mark.parametrize("unused", ["groups", "labels"])
def test_values_for_each_pair_are_refused_beside_a_column_of_groups(unused):
    rows = [{"text": f"question {number}", "intent": number % 4} for number in range(40)]
    with pytest.raises(anas.AnasError, match=unused + ".* pairs"):
        anas.search(rows, group="intent", **{unused: [0, 1] * 20})
