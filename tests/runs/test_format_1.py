"""`format-1/run` is a stored search, beside its inputs. Every release must open it and carry it on."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import anas

SEARCH = "search --data pairs.csv --embeddings vectors.txt --space space.json --candidates 3 --epochs 2"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "copy"))
    return Path("run")


def test_it_gives_its_report_and_the_models_of_its_frontier(run):
    summary = json.loads((run / "summary.json").read_bytes())
    for command in ("report run", "export run --frontier 1 --out exported"):
        subprocess.run([sys.executable, "-m", "anas", *command.split()], check=True)
    assert f"{summary['test']['accuracy']:.1%}" in (run / "report.html").read_text(encoding="utf-8")
    assert anas.load("exported").predict_proba([("a", "b")]).shape == (1, 2)


@pytest.mark.slow
def test_it_is_delivered_again_from_its_journal_and_checkpoints(run):
    stored = json.loads((run / "summary.json").read_bytes())
    (run / "summary.json").unlink()
    shutil.rmtree(run / "model")
    command = [sys.executable, "-m", "anas", *SEARCH.split(), "--out", run, "--resume", "--json"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "trains again" not in finished.stderr
    summary = json.loads(finished.stdout)
    assert summary["candidates"] == stored["candidates"]
    assert summary["test"]["log_loss"] == pytest.approx(stored["test"]["log_loss"], abs=1e-3)
