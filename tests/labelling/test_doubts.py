import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from anas.cli import main
from anas.data.pairs import read_pairs
from anas.ensemble.held_out import HELD_OUT_FILE, read_held_out


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["label", *map(str, arguments), "--json"])
        said = capsys.readouterr()
        return said.err if stop.value.code else json.loads(said.out)

    return run


def test_a_run_knows_which_pairs_its_model_had_not_learned(trained_run, pairs_file):
    pairs, summary = read_pairs(pairs_file), json.loads((trained_run / "summary.json").read_bytes())
    probabilities, known = read_held_out(trained_run, replace(pairs, left=pairs.right, right=pairs.left))
    held_out = ~np.isnan(probabilities)
    assert (held_out.sum(), (~known).sum()) == (summary["validation"]["pairs"], summary["test"]["pairs"])
    assert np.mean((probabilities[held_out] > 0.5) == pairs.labels[held_out]) > 0.9


@pytest.mark.parametrize("part", [".", "model"])
def test_flipped_labels_are_the_most_doubted(run, trained_run, pairs_file, tmp_path, part):
    rows = [json.loads(line) for line in pairs_file.read_text().splitlines()]
    for row in (flipped := rows[::61]):
        row["label"] = 1 - row["label"]
    (data := tmp_path / "pairs.json").write_text(json.dumps(rows))
    listed = run(trained_run / part, "--data", data, "--top", len(flipped))["rows"]
    assert sum({key: row[key] for key in rows[0]} in flipped for row in listed) >= 0.9 * len(flipped)
    assert [row["doubt"] for row in listed] == sorted((row["doubt"] for row in listed), reverse=True)
    assert {row["basis"] for row in listed} == {"two models", *["held out"] * (part == ".")}


def test_refusals(run, trained_run, pairs_file, tmp_path):
    (data := tmp_path / "pairs.csv").write_text("text1,text2\nHow so?,Why not?\n")
    assert "no labels to check" in run(trained_run, "--data", data)
    assert "--output" in run(trained_run, "--data", data, "--out", "labels.csv")
    assert "both --left FILE and --right FILE" in run("--left", data)
    (shutil.copytree(trained_run, tmp_path / "run") / HELD_OUT_FILE).write_text("junk")
    assert f"{HELD_OUT_FILE} is damaged" in run(tmp_path / "run", "--data", pairs_file)
