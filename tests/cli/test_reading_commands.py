"""`anas inspect`, `predict`, `evaluate` and `fetch`, as a user runs them."""

import csv
import gzip
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import anas
from anas.api import inspect, predict
from anas.cli import main

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_bytes())
A, B = "How do I learn Python?", "What is the best way to learn Python?"


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed

    return run


@pytest.mark.parametrize("file", [file for file, case in EXPECTED.items() if {"rows", "error"} & set(case)])
def test_sample_files(run, file):
    case = EXPECTED[file]
    out, err = run("inspect", INPUTS / file, "--rows", *case.get("args", ()), status=2 * ("error" in case))
    assert list(map(json.loads, out.splitlines())) == case.get("rows", [])
    for words in case.get("stderr", []) + case.get("error", []):
        assert words.lower() in err.lower()


def test_inspect_reports_on_standard_input(run, monkeypatch):
    content = gzip.compress(f"q1,q2,label\n{A},{B},1\n{B},{A},0\n{A},,0\n{A},{A},\n".encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    found = json.loads(run("inspect", "-", "--json").out)
    expected = {
        "pairs": 3,
        "duplicates": 1,
        "skipped": 1,
        "repeated": 1,
        "contradictory": 1,
        "empty_texts": 1,
    }
    assert {key: found[key] for key in expected} == expected
    assert (found["columns"], found["encoding"], found["words"]["max"]) == (["q1", "q2", "label"], "utf-8", 8)


def test_inspect_shows_the_balance(run):
    assert "2 (50.0%)" in run("inspect", INPUTS / "clean.tsv").out


def test_predict_two_texts(run, model_folder):
    probability = anas.load(model_folder).predict_proba([(A, B)])[0, 1]
    for threshold, verdict in ((0, True), (1, False)):
        out = run("predict", model_folder, A, B, "--json", "--threshold", threshold).out
        assert json.loads(out) == {"probability": pytest.approx(probability), "is_duplicate": verdict}


def test_predict_keeps_every_row_and_column(run, model_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(predict, "BATCH_ROWS", 2)
    (path := tmp_path / "pairs.csv").write_text(
        f"id,q1,q2,label\n007,{A},{B},red\n8,cut short\n,,,\n9,=1+1,,\n10,{B},{A},,note\n11,{B},{B},green\n"
    )
    out, err = run("predict", model_folder, "--data", path)
    header, *rows = csv.reader(io.StringIO(out))
    assert header == ["id", "q1", "q2", "label", "column 5", "probability", "predicted"]
    assert [row[0] for row in rows] == ["007", "8", "", "9", "10", "11"]
    assert (rows[3][1], rows[4][4]) == ("'=1+1", "note")
    expected = anas.load(model_folder).predict_proba([(A, B), ("=1+1", ""), (B, B)])[:, 1]
    assert [float(rows[row][5]) for row in (0, 3, 5)] == pytest.approx(expected, abs=1e-5)
    assert [rows[row][5:] for row in (1, 2, 4)] == [["", ""]] * 3
    assert all(f"line {number}" in err for number in (3, 4, 6))


def test_predict_keeps_types_and_earlier_results(run, model_folder, tmp_path):
    source, scored = tmp_path / "pairs.parquet", tmp_path / "scored.parquet"
    pd.DataFrame({"id": [7], "text1": [A], "text2": [B], "probability": [0.25]}).to_parquet(source)
    summary = json.loads(run("predict", model_folder, "--data", source, "--output", scored, "--json").out)
    [row] = pd.read_parquet(scored).to_dict("records")
    assert (row["id"], row["input_probability"], summary["rows"]) == (7, 0.25, 1)
    assert json.loads(run("predict", model_folder, "--data", source, "--json").out) == {"rows": [row]}


def test_predict_never_writes_over_its_input(run, model_folder, tmp_path):
    (path := tmp_path / "pairs.csv").write_text(content := f"q1,q2\n{A},{B}\n")
    assert "is the input" in run("predict", model_folder, "--data", path, "--output", path, status=2).err
    assert path.read_text() == content


def test_evaluate_agrees_with_predict(run, model_folder, pairs_file):
    metrics = json.loads(run("evaluate", model_folder, "--data", pairs_file, "--json").out)
    rows = json.loads(run("predict", model_folder, "--data", pairs_file, "--json").out)["rows"]
    assert metrics["pairs"] == len(rows)
    assert metrics["accuracy"] == pytest.approx(sum(r["label"] == r["predicted"] for r in rows) / len(rows))


def test_evaluate_prints_rounded_figures(run, model_folder):
    out = run("evaluate", model_folder, "--data", INPUTS / "clean.tsv").out
    assert re.search(r"accuracy_interval +0\.\d{4} to [01]\.\d{4}\n", out)


def test_evaluate_needs_labels(run, model_folder):
    assert "no labels" in run("evaluate", model_folder, "--data", INPUTS / "unlabelled.csv", status=2).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["inspect", "missing.csv"], "no such file"),
        (["inspect", "x" * 5000], "too long"),
        (["predict", "model", A], "two texts"),
        (["fetch", "glove"], "glove.6B"),
    ],
)
def test_bad_input_gets_one_message(run, arguments, message):
    out, err = run(*arguments, status=2)
    assert (out, len(err.splitlines())) == ("", 1)
    assert message in err


def test_too_little_memory_is_named_without_a_traceback(run, monkeypatch):
    monkeypatch.setattr(inspect, "inspect", lambda *arguments: bytearray(1 << 60))
    assert "not enough memory" in run("inspect", "demo", status=2).err


def test_ctrl_c(run, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(inspect, "inspect", interrupt)
    run("inspect", "demo", status=130)


@pytest.mark.parametrize("command", ["search", "train", "predict", "evaluate", "inspect", "fetch"])
def test_help_has_an_example(run, command):
    assert f"anas {command} " in run(command, "--help").out.partition("Example")[2]


def test_light_commands_import_nothing_heavy(model_folder):
    clean = INPUTS / "clean.tsv"
    predictions = ["predict", model_folder, A, B], ["predict", model_folder, "--data", clean]
    for arguments in (["--help"], ["inspect", clean], *predictions):
        command = [sys.executable, "-X", "importtime", "-m", "anas", *arguments]
        log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert "typer" in imported
        assert not imported & {"keras", "pandas", "sklearn", "tensorflow"}
