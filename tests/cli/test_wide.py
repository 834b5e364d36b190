"""The default space from end to end: a search with an encoder on little data, then export and retraining."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import anas
from anas.cli import main
from anas.data.demo import demo_rows
from harness.searching import Search
from tests.encoders import write_tiny_encoder

pytestmark = pytest.mark.slow
PAIRS = [row[:2] for row in demo_rows(200, seed=1)]


def write_pairs(path, rows):
    records = ({"text1": left, "text2": right, "label": label} for left, right, label in rows)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def command(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wide")
    search = Search(folder, write_pairs(folder / "pairs.jsonl", demo_rows(1500)), candidates=2, epochs=10)
    (folder / "space.json").write_text(json.dumps({"base": "wide", "width": 32, "blocks": 1}))
    test = write_pairs(folder / "test.jsonl", demo_rows(300, seed=2))
    (folder / "encoder").mkdir()
    encoder = write_tiny_encoder(folder / "encoder")
    search.summary, search.said = search.finish("--encoder", encoder, "--test", test, "--min-precision", 0.9)
    return search


def test_little_data_is_cross_validated_and_the_figures_hold_for_the_saved_model(small):
    assert "cross-validation" in small.said
    rows = demo_rows(300, seed=2)
    predicted = anas.load(small.run).predict([row[:2] for row in rows])
    test = small.summary["test"]
    assert test["accuracy"] == np.mean(predicted == [row[2] for row in rows]) > test["majority"]
    assert test["precision"] > 0.8 and 0 < small.summary["unseen"]["pairs"] < 300
    assert (small.run / "model" / "encoder.onnx").exists()


def test_swapping_the_texts_changes_nothing(small):
    matcher = anas.load(small.run)
    np.testing.assert_array_equal(
        matcher.predict_proba(PAIRS), matcher.predict_proba([p[::-1] for p in PAIRS])
    )


def test_the_manuals_examples_run_on_an_export(small, tmp_path):
    assert command("export", small.run, "--out", tmp_path / "exported") == 0
    assert command("export", small.run, "--out", tmp_path / "exported") == 2
    manual = (Path(__file__).parents[2] / "docs" / "models.md").read_text()
    onnx, keras = (code for code in re.findall(r"```python\n(.*?)```", manual, re.S) if "anas_feed" in code)
    expected = anas.load(small.run).predict_proba([("How do I learn Go?", "How can I learn Go?")])[0, 1]
    for code in (f"import sys; sys.modules['anas'] = None\n{onnx}", keras):
        printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path / "exported", text=True)
        assert float(printed.strip("[]\n")) == pytest.approx(expected, abs=1e-4)


def test_a_found_model_is_trained_again_with_its_encoder(small, tmp_path):
    data = write_pairs(tmp_path / "new.jsonl", demo_rows(2000, seed=3))
    arguments = ["train", "--data", data, "--config", small.run, "--out", tmp_path / "run", "--json"]
    summary = json.loads(subprocess.check_output([sys.executable, "-m", "anas", *arguments]))
    assert len(summary["history"]) == summary["best"]["epochs"]
    assert (tmp_path / "run" / "model" / "encoder.onnx").exists()
    assert summary["test"]["auc_interval"][0] > 0.5


def test_a_latency_limit_distils_and_every_frontier_model_exports(tmp_path):
    search = Search(tmp_path, "demo", candidates=2, epochs=2)
    (tmp_path / "space.json").write_text(json.dumps({"base": "wide", "width": 32, "units": 32}))
    summary, said = search.finish("--max-latency", "1us")
    assert "Distilling" in said and "No model meets --max-latency" in said
    assert summary["members"] == 1 and summary["frontier"][0]["delivered"]
    for number, row in enumerate(summary["frontier"], 1):
        assert command("export", search.run, "--frontier", number, "--out", tmp_path / str(number)) == 0
        assert len(anas.load(tmp_path / str(number)).summary["families"]) == row["members"]
        assert anas.load(tmp_path / str(number)).predict_proba(PAIRS)[:, 1].std() > 0.01
    assert command("export", search.run, "--frontier", 99, "--out", tmp_path / "none") == 2
