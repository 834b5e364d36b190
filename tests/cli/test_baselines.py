import json
import shutil
import sys

import numpy as np
import pytest

import anas
from anas.baselines.features import BaselineFeatures
from anas.cli import main
from anas.data.demo import demo_rows
from anas.features.featurizer import Featurizer


@pytest.fixture
def baselines(capsys):
    def run(*arguments, code=0):
        with pytest.raises(SystemExit) as stop:
            main(["baselines", *map(str, arguments)])
        assert stop.value.code == code
        return capsys.readouterr()

    return run


def test_engineered_features_beat_token_ids(baselines, tmp_path):
    rows = ({"text1": a, "text2": b, "label": label} for a, b, label in demo_rows(2000))
    (data := tmp_path / "pairs.json").write_text(json.dumps(list(rows)))
    engineered, paper = (
        json.loads(baselines("--data", data, "--features", kind, "--json").out)
        for kind in ("engineered", "paper")
    )
    assert list(engineered) == ["forest", "gbdt", "svm"]
    for name, row in engineered.items():
        assert row["test"]["auc"] > max(0.65, paper[name]["test"]["auc"])
        assert list(row["latency_ms"]) == ["1", "10", "100"] and row["train"]["pairs"] == 1700


def test_a_run_gets_the_rows_on_its_own_split(baselines, finished_search, tmp_path):
    run = shutil.copytree(finished_search.run, tmp_path / "run")
    assert "does not hold the pairs" in baselines("--run", run, "--data", "demo", code=2).err
    for kind in ("paper", "paper", "engineered"):
        assert "Random forest" in baselines("--run", run, "--features", kind).out
    summary = json.loads((run / "summary.json").read_text())
    assert len(summary["baselines"]) == 6
    assert {row["unseen"]["pairs"] for row in summary["baselines"] if row["unseen"]} <= {
        summary["unseen"] and summary["unseen"]["pairs"]
    }
    assert "SVM on token ids" in (run / "report.html").read_text(encoding="utf-8")


def test_without_openmp_the_other_two_run(baselines, pairs_file, tmp_path, monkeypatch):
    (tmp_path / "lightgbm.py").write_text("raise OSError('libgomp.so.1: cannot open shared object file')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    printed, said = baselines("--data", pairs_file, "--json")
    assert [name for name, row in json.loads(printed).items() if row] == ["forest", "svm"]
    assert "brew install libomp" in said


def test_refusals(baselines, tmp_path):
    assert "--data" in baselines(code=2).err
    assert "finished run" in baselines("--run", tmp_path, code=2).err


def test_features_depend_on_the_pair_alone_and_not_on_its_order(model_folder):
    pairs = [*(row[:2] for row in demo_rows(40)), ("", "zzq " * 100)]
    features = BaselineFeatures(Featurizer.load(model_folder), "engineered")
    alone = np.concatenate([features.of([pair[::-1]]) for pair in pairs])
    np.testing.assert_allclose(features.of(pairs), alone, atol=1e-4)
    assert BaselineFeatures(features.featurizer, "paper").of(pairs[:1]).shape == (1, 50)


def test_a_time_limit_takes_a_sample_and_each_step_is_told(baselines, monkeypatch):
    monkeypatch.setattr("anas.tools.notices.SECONDS_IN_A_STEP", 0.001)
    printed, said = baselines("--data", "demo", "--features", "paper", "--time", "1s", "--json")
    assert all(row["training"].startswith("2,000 pairs") for row in json.loads(printed).values())
    for doing in ("Reading the pairs", "Learning the words", "features of 2,000 pairs", "3 of 3, the svm"):
        assert f"{doing}.\n" in said and f"{doing}: 0s so far." in said


def test_a_limit_that_cannot_be_kept_is_owned_up_to(baselines, pairs_file):
    printed, said = baselines("--data", pairs_file, "--time", "0s", "--json")
    assert "and --time is 0s" in said and json.loads(printed)["gbdt"]["training"].endswith(", 1 round")


def test_no_vectors_are_downloaded_unless_they_are_named(baselines, pairs_file, empty_cache, monkeypatch):
    def refuse(name):
        raise anas.AnasError(f"asked for {name}")

    monkeypatch.delenv("ANAS_OFFLINE")
    monkeypatch.setattr("anas.data.sources.fetch", refuse)
    assert "asked for" not in baselines("--data", pairs_file).err
    assert "asked for glove.6B" in baselines("--data", pairs_file, "--embeddings", "glove.6B", code=2).err


def test_only_quora_gets_the_published_figures(baselines, pairs_file, tmp_path, monkeypatch):
    quora = shutil.copy(pairs_file, tmp_path / "quora.jsonl")
    assert "published" not in baselines("--data", quora, "--features", "paper").out.lower()
    monkeypatch.setattr("anas.report.published.QUORA_PAIRS", range(1920, 1921))
    printed = baselines("--data", quora, "--features", "paper").out
    assert "74.5%" in printed and "another split" in printed


def test_python_takes_pairs_in_memory_and_can_keep_quiet(capsys):
    rows = list(demo_rows(400))
    found = anas.baselines([row[:2] for row in rows], [row[2] for row in rows], time=600, verbose=False)
    assert found["svm"]["test"]["pairs"] == 40 and found["svm"]["published"] is None
    assert not capsys.readouterr().err
    for options, message in [({"features": "words"}, "engineered or paper"), ({"time": -1}, "takes seconds")]:
        with pytest.raises(anas.AnasError, match=message):
            anas.baselines("demo", **options)
