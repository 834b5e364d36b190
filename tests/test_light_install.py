"""The light install has what matching and serving need, and names the line to run for the rest."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import httpx
import pytest

from anas.tools.installation import TRAINING_LIBRARIES
from harness.serving import serving
from tests.samples import STORED_MODEL

ROOT = Path(__file__).parents[1]
LEFT_OUT = sorted({*TRAINING_LIBRARIES, "pyarrow", "pandas"} - {"cloudpickle"})
"""joblib brings cloudpickle."""
HIDING = f"import sys; sys.modules.update(dict.fromkeys({LEFT_OUT}))"
LIGHT = sys.executable, "-c", f"{HIDING}; from anas.cli import main; main()"


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples", tmp_path / "examples"))


def run(line):
    return subprocess.run([*LIGHT, *line.split()], capture_output=True, text=True)


def test_it_is_the_full_set_without_the_libraries_that_are_named_when_missing():
    full, light = (
        tomllib.loads((ROOT / each / "pyproject.toml").read_text())["project"] for each in (".", "light")
    )
    everything = {*full["dependencies"], *full["optional-dependencies"]["serve"]}
    assert set(light["dependencies"]) < everything
    names = {re.match(r"[\w-]+", each)[0] for each in everything - set(light["dependencies"])}
    assert {name.replace("scikit-learn", "sklearn") for name in names} == {*TRAINING_LIBRARIES, "pyarrow"}


def test_it_deduplicates_links_indexes_and_serves(tiny_encoder):
    for line in (
        f"dedupe --data tickets.csv --labels pairs.csv --merged a.xlsx --encoder {tiny_encoder}",
        f"link {STORED_MODEL} --left shop.csv --right supplier.csv --one-to-one",
        "dedupe --data tickets.csv --keep created",
        "index --data tickets.csv --out index",
    ):
        done = run(line)
        assert done.returncode == 0, done.stderr
    with serving("index", command=LIGHT) as (_, url):
        reply = httpx.post(
            f"{url}/query", json={"text": "The login page is blank"}, trust_env=False, timeout=60
        )
        assert "login page" in reply.json()["matches"][0]["reason"]


def test_it_labels():
    arguments = "label --data unlabelled.csv --out labels.csv --no-browser --port 0 --json"
    with subprocess.Popen([*LIGHT, *arguments.split()], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = json.loads(next(process.stdout))["url"]
            assert httpx.get(f"{url}/label/next", trust_env=False, timeout=60).json()["reason"]
        finally:
            process.terminate()


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("search --data pairs.csv", "run: pip install ."),
        ("train --data pairs.csv", "run: pip install ."),
        (f"evaluate {STORED_MODEL} --data pairs.csv", "run: pip install ."),
        ("dedupe --data tickets.csv --output a.parquet", "Run: pip install pyarrow"),
    ],
    ids=lambda value: value.split()[0],
)
def test_a_command_that_needs_more_names_the_line_to_run(line, advice):
    done = run(line)
    assert done.returncode == 2
    assert done.stderr.endswith(f"{advice}\n")
    assert "text in" not in done.stderr


def test_python_names_it_too():
    done = subprocess.run(
        [sys.executable, "-c", f"{HIDING}; import anas; anas.PairClassifier"], capture_output=True, text=True
    )
    assert re.search(r"AnasError: this needs .* run: pip install \.$", done.stderr)
