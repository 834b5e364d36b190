"""`format-1/run` and `interrupted` are stored searches. Every release must open them and carry them on."""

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
    # The rule for further members may change, but not what the best one alone answers.
    alone = [each["log_loss"] for each in stored["frontier"] if each["members"] == 1]
    assert any(summary["frontier"][0]["log_loss"] == pytest.approx(loss, abs=1e-4) for loss in alone)


@pytest.mark.slow
def test_an_interrupted_search_of_the_wide_space_resumes_with_the_families_that_it_had(run):
    before = Path("interrupted/journal.jsonl").read_text()
    options = {"embeddings": "vectors.txt", "candidates": 5, "workers": 1, "baselines": False}
    result = anas.search("pairs.csv", out="interrupted", resume=True, **options)
    assert Path("interrupted/journal.jsonl").read_text().startswith(before)
    scores = [json.loads(line)["score"] for line in before.splitlines() if '"finish"' in line]
    assert [row["score"] for row in result.trials[:2]] == scores
    assert [row["family"] for row in result.trials] == ["features"] * 3 + ["words"] * 2
    assert len(result.trials) == 5 and all(row["score"] for row in result.trials)
    assert json.loads(Path("interrupted/settings.json").read_bytes())["format"] == 3
    assert anas.search("pairs.csv", out="interrupted", resume=True, **options).summary == result.summary
