import csv
import json
import re
import signal
import subprocess
import sys

import numpy as np
import pytest
from typer.main import get_command

import anas
from anas.cli import app, main
from anas.cli.outcome import print_outcome
from anas.data.pairs import read_pairs
from anas.dataset.splits import split_pairs
from anas.families.config import load_config
from anas.families.registry import Families
from anas.search.space_files import load_space
from anas.search.strategies import STRATEGIES
from harness.searching import SMALL_SPACE, Search


@pytest.fixture
def refusal(capsys, tmp_path, monkeypatch):
    """Run a command that must exit with 2 and leave no run behind; returns its message."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *arguments: None)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        assert stop.value.code == 2
        assert not (tmp_path / "runs").exists()
        return capsys.readouterr().err

    return run


def test_the_summary_tells_the_truth(finished_search, pairs_file):
    summary, run = finished_search.summary, finished_search.run
    assert summary == json.loads((run / "summary.json").read_text())
    assert summary["candidates"] == {"generated": 8, "trained": 8, "failed": 0}
    assert summary["test"]["accuracy"] > 0.9

    pairs = read_pairs(pairs_file)
    test = pairs.take(split_pairs(pairs, seed=0).test)
    predicted = anas.load(run).predict(zip(test.left, test.right, strict=True))
    assert summary["test"]["accuracy"] == np.mean(predicted == test.labels)


def test_the_run_folder(finished_search):
    run = finished_search.run
    assert {path.name for path in run.iterdir()} - {".lock"} == {
        *("settings.json", "space.json", "journal.jsonl", "trials.csv", "summary.json", "best.json"),
        *("answers.json", "held-out.npy", "report.html", "checkpoints", "finalists", "model"),
    }
    for config in (run / "best.json", run):
        assert (
            load_config(str(config), Families()).members[0].candidate.to_dict()
            == finished_search.summary["best"]
        )
    assert load_space(str(run / "space.json")).families["words"].values("blocks") == [0, 1]
    rows = list(csv.DictReader((run / "trials.csv").read_text().splitlines()))
    assert len(rows) == 8
    assert all(int(row["steps"]) >= 30 and 0 < float(row["score"]) <= 1 for row in rows)


def test_progress_is_plain_lines_without_library_noise(finished_search):
    assert re.search(r"elapsed \| rung 1 of \d \| 1 training, 0 scored", finished_search.said)
    assert not any(noise in finished_search.said.lower() for noise in ("\x1b", "tensorflow", "cuda", "warn"))


@pytest.mark.slow
def test_a_log_says_how_long_is_left(tmp_path, pairs_file):
    _, said = Search(tmp_path, pairs_file, candidates=1, epochs=1).finish("--time", "5m")
    assert re.search(r"elapsed, \dm.* left \| rung", said)


def test_candidates_that_never_trained_are_not_counted_on_the_last_screen(finished_search, capsys):
    counts = {"generated": 2000, "trained": 2, "failed": 0}
    print_outcome(finished_search.summary | {"candidates": counts}, as_json=False)
    assert "Candidates: 2 trained, 0 failed." in capsys.readouterr().out


def test_the_last_screen_ends_with_the_command_to_predict(finished_search, capsys):
    print_outcome(finished_search.summary | {"run": "my runs/a"}, as_json=False)
    screen = capsys.readouterr().out
    assert re.search(rf"test +192 +{finished_search.summary['test']['accuracy']:.1%}", screen)
    assert screen.splitlines()[-1].startswith("  anas predict 'my runs/a' ")


def test_train_runs_every_epoch_and_delivers_the_best(trained_run):
    summary = json.loads((trained_run / "summary.json").read_text())
    assert [epoch["epoch"] for epoch in summary["history"]] == list(range(1, 9))
    best = max(epoch["validation_auc"] for epoch in summary["history"])
    assert summary["validation"]["auc"] == pytest.approx(best, abs=1e-3)


def test_resuming_a_finished_run_trains_nothing(finished_search):
    journal = (finished_search.run / "journal.jsonl").read_bytes()
    assert finished_search.finish("--resume")[0] == finished_search.summary
    assert (finished_search.run / "journal.jsonl").read_bytes() == journal


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ([], "already holds a run"),
        (["--resume", "--epochs", 3], "--epochs was 8 and is 3"),
        (["--resume", "--space", "paper"], "--space differs in blocks, units, "),
        (["--resume", "--families", "trees"], "--families was words and is trees"),
        (["--resume", "--data", "demo"], "the pairs, their labels or their split differ"),
        (["--resume", "--time", "5m"], "it was given --time none"),
    ],
)
def test_a_run_is_not_touched_under_other_settings(finished_search, refusal, change, message):
    before = {path: path.read_bytes() for path in finished_search.run.glob("*.*")}
    command, option, data, *others = finished_search.arguments
    own_data = [] if option in change else [option, data]
    assert message in refusal(command, *own_data, *others, *change)
    assert before == {path: path.read_bytes() for path in finished_search.run.glob("*.*")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("search --data missing.csv", "missing.csv"),
        ("search --data one-class.csv --columns a,b,verdict", "verdict"),
        ("search --data one-class.csv", "class"),
        ("search --data few.csv", "few"),
        ("search --data demo --time 5s", "The least that would do is --time 4"),
        ("search --data demo --time soon", "--time takes"),
        ("search --data demo --strategy best", "grid-random"),
        ("search --data demo --families bushes", "Choose from features, trees"),
        ("search --data demo --plugin nowhere.py", "nowhere.py: no such file"),
        ("search --data demo --plugin few.csv", "few.csv cannot be run: SyntaxError"),
        ("search --data demo --space nowhere", "nowhere"),
        ("search --data demo --embeddings nowhere.txt", "nowhere.txt"),
        ("search --data demo --candidates 0", "--candidates"),
        ("search --data demo --resume", "needs --out"),
        ("search --data demo --preset paper --strategy tpe", "grid-random"),
        ("search --data demo --preset paper --space wide", "the paper's space"),
        ("search --data demo --space paper --encoder nowhere", "no use for --encoder"),
        ("search --data demo --encoder nowhere", "nowhere: no such"),
        ("search --data demo --max-latency 2", "--max-latency takes"),
        ("search --data demo --min-precision 90", "--min-precision is a share"),
        ("search --data demo --test nowhere.csv", "nowhere.csv"),
        ("train --data demo --config nowhere", "--config takes"),
        ("train --data demo --config few.csv", "not valid JSON"),
    ],
)
def test_bad_input_is_refused_before_any_training(refusal, tmp_path, arguments, message):
    lines = [f"How is question {n} asked?,Is question {n} answered?" for n in range(200)]
    (tmp_path / "one-class.csv").write_text("a,b,label\n" + "".join(f"{line},1\n" for line in lines))
    (tmp_path / "few.csv").write_text(f"a,b,label\n{lines[0]},1\n{lines[1]},0\n{lines[2]},1\n")
    assert message in refusal(*arguments.split())


def test_the_help_names_every_strategy_and_family():
    options = {each.name: each.help for each in get_command(app).commands["search"].params}
    assert all(name in options["strategy"] for name in STRATEGIES)
    assert all(name in options["families"] for name in Families())


@pytest.mark.slow
def test_the_coordinator_never_loads_keras(pairs_file, tmp_path):
    """It has trained, exported and scored a network by the time that it is asked."""
    code = """
import sys, anas
anas.search(sys.argv[1], time="none", candidates=1, epochs=1, workers=1, families="features", baselines=False)
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", code, pairs_file], text=True).split())
    assert "onnxruntime" in loaded and not {"keras", "tensorflow"} & loaded


@pytest.mark.slow
def test_the_published_protocol_takes_no_shortcut(tmp_path, pairs_file):
    search = Search(tmp_path, pairs_file, candidates=3, epochs=2)
    summary, said = search.finish("--preset", "paper")
    assert "estimated duration" in said and "--time 20m" in said
    assert [len(event["history"]) for event in search.events("finish")] == [2, 2, 2]
    assert {start["budget"]["batch_size"] for start in search.events("start")} == {None}
    assert (summary["best"]["schedule"], summary["best"]["both_orders"], summary["members"]) == (
        "constant",
        False,
        1,
    )


@pytest.mark.slow
def test_candidates_that_diverge_are_recorded_and_never_win(tmp_path, pairs_file):
    search = Search(tmp_path, pairs_file, candidates=4)
    space = {"base": "paper", "blocks": 1, "units": [8, 16], "dropout": 0, "batch_size": 128}
    (tmp_path / "space.json").write_text(json.dumps(space | {"learning_rate": [0.003, 1e30]}))
    summary, _ = search.finish()
    assert summary["candidates"] == {"generated": 4, "trained": 2, "failed": 2}
    assert summary["best"]["learning_rate"] == 0.003


@pytest.mark.slow
def test_the_papers_space_takes_parts_of_the_wide_one(tmp_path, pairs_file):
    search = Search(tmp_path, pairs_file, candidates=2, epochs=1)
    (tmp_path / "space.json").write_text(json.dumps(SMALL_SPACE | {"width": 8, "overlap": True}))
    summary, _ = search.finish()
    assert summary["candidates"] == {"generated": 2, "trained": 2, "failed": 0}
    assert summary["best"]["width"] == 8
