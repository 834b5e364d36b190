"""`format-3/run` is a stored search on the mail of `format-2`. Every release opens and resumes it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import anas
from anas.report.writing import write_report
from anas.runs.folder import RunFolder


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name in ("format-2", "format-3"):
        shutil.copytree(Path(__file__).parent / name, tmp_path / name)
    monkeypatch.chdir(tmp_path / "format-3")
    return RunFolder(Path("run"))


def assert_answers_as_stored(model):
    stored = json.loads(Path("answers.json").read_bytes())
    np.testing.assert_allclose(model.score(stored["pairs"]), stored["probabilities"], atol=1e-4)


def test_it_gives_its_report_and_its_answers(run):
    assert "The model's gain" in write_report(run).read_text(encoding="utf-8")
    assert_answers_as_stored(anas.load(run.path))


@pytest.mark.slow
def test_it_is_delivered_again_from_its_journal_and_checkpoints(run, notices):
    run.summary.unlink()
    shutil.rmtree(run.model)
    options = {"space": "space.json", "embeddings": "../format-2/vectors.txt", "encoder": "none"}
    small = {"candidates": 3, "epochs": 2, "workers": 1, "baselines": False}
    result = anas.search("../format-2/binary/pairs.csv", out="run", resume=True, **options, **small)
    assert "trains again" not in notices.text
    assert_answers_as_stored(result.model)
