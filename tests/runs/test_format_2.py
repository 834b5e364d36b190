"""`format-2` has stored searches on graded and on binary labels. Every release opens and resumes them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import anas
from anas.api.export import export
from anas.report.writing import write_report
from anas.runs.folder import RunFolder
from tests.encoders import write_tiny_encoder
from tests.transformers import write_tiny_transformer


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "format-2", tmp_path / "copy"))
    return RunFolder(Path("run"))


def test_it_gives_its_report_and_the_models_of_its_frontier(run):
    assert f"{run.read_summary()['test']['pearson']:.3f}" in write_report(run).read_text(encoding="utf-8")
    export(run.path, Path("exported"), frontier=1)
    assert 0 < anas.load("exported").score([("a", "b")])[0] < 5


@pytest.mark.slow
def test_it_is_delivered_again_from_its_journal_and_checkpoints(run, notices):
    stored = run.read_summary()
    run.summary.unlink()
    shutil.rmtree(run.model)
    write_tiny_transformer(Path("tiny"))
    options = {"space": "space.json", "embeddings": "vectors.txt", "encoder": "none", "max_latency": "10s"}
    summary = anas.search("scores.csv", out="run", resume=True, candidates=3, workers=1, **options).summary
    settings = {name: value for name, value in stored["best"].items() if value is not None}
    assert "trains again" not in notices.text and summary["best"].items() >= settings.items()
    assert summary["test"]["mean_error"] == pytest.approx(stored["test"]["mean_error"], abs=0.01)
    assert json.loads(run.settings.read_bytes())["format"] >= 2


def assert_gives_the_stored_answers(model):
    stored = json.loads(Path("answers.json").read_bytes())
    np.testing.assert_allclose(model.score(stored["pairs"]), stored["probabilities"], atol=1e-4)


def test_its_model_still_prepares_mail_and_markup_as_it_was_trained_to(run, monkeypatch):
    monkeypatch.chdir("binary")
    export(run.path, Path("exported"), frontier=None)
    assert_gives_the_stored_answers(anas.load("exported"))


@pytest.mark.slow
def test_a_resumed_run_keeps_its_words_and_its_preparation(run, monkeypatch):
    monkeypatch.chdir("binary")
    run.summary.unlink()
    write_tiny_encoder(Path("encoder"))
    options = {"space": "space.json", "embeddings": "../vectors.txt", "encoder": "encoder"}
    small = {"max_latency": "10s", "candidates": 3, "epochs": 2, "workers": 1, "baselines": False}
    assert_gives_the_stored_answers(
        anas.search("pairs.csv", out="run", resume=True, **options, **small).model
    )
