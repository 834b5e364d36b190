import json
import pickle
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import anas
from anas.data.demo import demo_rows
from anas.data.options import ReadOptions
from anas.dataset.splits import folds_by_question, split_pairs
from anas.learning.inputs import as_part, as_source
from harness.manual import read_page, save_examples

ROWS = demo_rows(900)
FRAME = pd.DataFrame(ROWS, columns=["text1", "text2", "label"])
TEXTS, LABELS = [row[:2] for row in ROWS], [row[2] for row in ROWS]
QUICK = {"time": "none", "workers": 1, "epochs": 2, "baselines": False, "verbose": False}


def test_the_name_stays_a_function_when_its_package_is_imported():
    code = "import anas.search.space, anas; assert callable(anas.search)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("pairs", "labels"),
    [
        (FRAME, None),
        (ROWS, None),
        (TEXTS, LABELS),
        (np.array(TEXTS), np.array(LABELS) == 1),
        (FRAME[["text1", "text2"]], FRAME["label"].map({0: "no", 1: "yes"})),
        (iter(TEXTS), map(float, LABELS)),
    ],
)
def test_every_form_gives_the_same_pairs(pairs, labels):
    found = as_source(pairs, labels, None, ReadOptions())
    assert (found.texts(), found.labels.tolist()) == (TEXTS, LABELS)


def test_a_part_may_be_a_tuple_of_pairs_and_labels():
    assert as_part((TEXTS, LABELS), "pairs.csv", ReadOptions()).labels.tolist() == LABELS


@pytest.mark.parametrize("kind", ["random", "unseen"])
def test_a_group_stays_in_one_part_and_one_fold(kind):
    frame = FRAME.assign(
        text1=FRAME["text1"] + FRAME.index.astype(str), text2=FRAME.index.astype(str) + FRAME["text2"]
    )
    customers = np.arange(len(frame)) % 90
    pairs = as_source(frame.assign(customer=customers), None, "customer", ReadOptions())
    split = split_pairs(pairs, seed=0, kind=kind)
    assert sum(len(set(customers[rows])) for rows in vars(split).values()) == 90
    folds = folds_by_question(pairs, split.train, 4, seed=0).folds
    assert len(set(zip(customers[split.train], folds, strict=True))) == len(set(customers[split.train]))
    assert folds.max() == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"labels": [0, 1]}, "900 pairs but 2 labels"),
        ({"groups": [0, 1]}, "900 pairs but 2 groups"),
        ({"groups": "customer"}, "a column of a DataFrame"),
        ({"pairs": "pairs.csv"}, "labels go with pairs in a list"),
        ({"families": ["words", int]}, "subclass of anas.Family"),
        ({"strategy": anas.Strategy}, "complete subclass of anas.Strategy"),
        ({"space": {"base": "wide", "units": 0}}, "units must be 1 or more"),
        ({"resume": True}, "resume needs out"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(anas.AnasError, match=message):
        anas.search(**{"pairs": TEXTS, "labels": LABELS} | arguments)


@pytest.mark.slow
def test_the_test_labels_change_no_weight_threshold_or_choice(tmp_path):
    test, found = demo_rows(200, seed=9), []
    for name, rows in {"true": test, "flipped": [(*row[:2], 1 - row[2]) for row in test]}.items():
        options = {"families": "features,trees,words", "candidates": 4, "out": tmp_path / name}
        found.append(anas.search(FRAME, test=rows, **QUICK, **options))
    true, flipped = found
    assert true.summary["test"]["auc"] == pytest.approx(1 - flipped.summary["test"]["auc"])
    assert true.summary["test"]["auc"] > 0.6
    assert [row | {"seconds": 0} for row in true.trials] == [row | {"seconds": 0} for row in flipped.trials]
    assert {row["family"] for row in true.trials} == {"features", "trees", "words"}
    manifests = [json.loads((each.model.folder / "manifest.json").read_bytes()) for each in found]
    for key in ("members", "intercept", "threshold", "screen"):
        assert manifests[0][key] == manifests[1][key]
    for checkpoint in (tmp_path / "true" / "checkpoints").iterdir():
        with (
            np.load(checkpoint) as own,
            np.load(tmp_path / "flipped" / "checkpoints" / checkpoint.name) as other,
        ):
            assert own["logits"].tolist() == other["logits"].tolist()
    np.testing.assert_array_equal(true.model.predict_proba(TEXTS), flipped.model.predict_proba(TEXTS))


@pytest.mark.slow
def test_trees_are_scored_without_pickle_and_without_their_libraries(tmp_path):
    result = anas.search(TEXTS, LABELS, families="trees", candidates=2, **QUICK)
    assert result.summary["best"]["family"] == "trees" and "blocks" not in result.summary["best"]
    pickle.loads(pickle.dumps(result)).model.save(tmp_path / "model")
    code = """
import sys
sys.modules.update(dict.fromkeys(["lightgbm", "sklearn", "keras", "tensorflow", "onnx", "cloudpickle"]))
import anas
print(anas.load(sys.argv[1]).predict_proba([sys.argv[2:]])[0, 1])
"""
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "model", *TEXTS[0]], text=True)
    assert float(printed) == result.model.predict_proba(TEXTS[:1])[0, 1]
    suffixes = {path.suffix for path in (tmp_path / "model").glob("*.*")}
    assert suffixes == {".json", ".npy", ".onnx", ".keras", ".md"}


@pytest.mark.slow
def test_the_examples_of_extending_run_resume_and_predict_without_the_plugin(tmp_path):
    def run(*arguments, code=0):
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == code, done.stderr
        return done

    page, (family, strategy) = read_page("extending.md"), save_examples("extending.md", tmp_path)
    assert len(family.read_text().splitlines()) < 60
    (tmp_path / "examples").mkdir()
    FRAME.to_csv(tmp_path / "examples/pairs.csv", index=False)
    beside, only, climbed = (["-m", *shlex.split(line)] for line in re.findall(r"^    (anas .*)", page, re.M))
    brief = ["--time", "none", "--epochs", "2", "--workers", "1", "--no-baselines", "--json", "--candidates"]

    run(*beside, *brief, "4")
    trials = pd.read_csv(tmp_path / "runs/with-mine/trials.csv")
    own = trials.query("family == 'siamese'")
    assert own["filters"].tolist() == [48] and own["error"].isna().all()

    # So brief a training would lose to the trees, and the model must hold the plugin's network.
    only[only.index("siamese,trees")] = "siamese"
    summary = json.loads(run(*only, *brief, "2").stdout)
    assert summary["families"][0] == "siamese"
    journal = tmp_path / "runs/only-these/journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:4]))
    assert "--plugin" in run(*only[:5], *only[-2:], *brief, "2", "--resume", code=2).stderr
    assert json.loads(run(*only, *brief, "2", "--resume").stdout)["test"] == summary["test"]

    run(*climbed, "--families", "trees", *brief, "4")
    assert json.loads((tmp_path / "runs/climbed/settings.json").read_bytes())["strategy"] == "climber"
    assert len(pd.read_csv(tmp_path / "runs/climbed/trials.csv")) == 4

    script = re.findall(r"```python\n(.*?)```", page, re.S)[-1]
    run("-c", script.replace('time="3m"', "candidates=4, **" + repr(QUICK)))

    family.unlink(), strategy.unlink()
    for model in ("runs/only-these", "runs/own"):
        assert (
            0 < json.loads(run("-m", "anas", "predict", model, *TEXTS[0], "--json").stdout)["probability"] < 1
        )
    run("-m", "anas", "report", "runs/only-these")
    assert "siamese" in Path(tmp_path, "runs/only-these/report.html").read_text(encoding="utf-8")
