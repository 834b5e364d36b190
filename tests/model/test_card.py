import json
import re
import subprocess
import sys

import pytest
import yaml

import anas
from anas.api.inspect import inspect_model
from anas.model.card import render, summary_of
from anas.model.manifest import Manifest, Member


def test_the_card_the_summary_and_inspect_agree_and_hold_no_training_text(
    trained_run, model_folder, pairs_file
):
    summary, card = inspect_model(str(trained_run))
    assert (
        summary == anas.load(trained_run).summary == json.loads((model_folder / "summary.json").read_bytes())
    )
    assert card == (model_folder / "README.md").read_text(encoding="utf-8")
    run = json.loads((trained_run / "summary.json").read_bytes())
    assert summary["test"] == run["test"] and f"{run['test']['accuracy_interval'][0]:.1%}" in card
    assert (summary["data"]["name"], summary["data"]["pairs"]) == ("pairs.jsonl", 1920)
    assert summary["data"]["digest"] in card and anas.__version__ in card
    assert yaml.safe_load(card.split("---")[1])["pipeline_tag"] == "sentence-similarity"
    assert "chess" not in card + json.dumps(summary) and str(pairs_file.parent) not in card


def test_an_exports_card_has_code_that_runs_without_anas(model_folder, tmp_path):
    (model := anas.load(model_folder)).save(out := tmp_path / "out")
    assert anas.load(out).summary == model.summary
    [code] = re.findall(r"```python\n(.*?)```", (out / "README.md").read_text(encoding="utf-8"), re.S)
    printed = subprocess.check_output(
        [sys.executable, "-c", f"import sys; sys.modules['anas'] = None\n{code}"], cwd=out
    )
    assert float(printed.strip(b"[] \n")) == pytest.approx(
        model.score([("first text", "second text")])[0], abs=1e-4
    )


def test_starting_models_are_credited_without_their_owners_paths():
    members = [
        Member(
            name="member", weight=1, blueprint={"family": "bi-encoder", "model": name}, scorer="transformer"
        )
        for name in ("nli-MiniLM2-L6-H768", "/home/someone/my `model`")
    ]
    card = render(summary_of(Manifest(members=members, intercept=0, threshold=0.5), {}))
    assert yaml.safe_load(card.split("---")[1])["base_model"] == ["cross-encoder/nli-MiniLM2-L6-H768"]
    assert "Apache-2.0" in card and "`my 'model'`: see" in card and "someone" not in card
    assert "was not scored" in card
