"""anas and its baselines, through the command line and with default options."""

import csv
import json
import shutil
import subprocess
import sys
from functools import partial

import numpy as np

import anas
from anas.ensemble.frontier import FRONTIER_FILE
from anas.runs.folder import RunFolder
from anas.runs.journal import Journal
from benchmarks.common import release_code


def command(*words, code=None):
    """`code` is a folder with another version of the package."""
    return subprocess.check_output([sys.executable, "-m", "anas", *map(str, words)], cwd=code)


def release(data, seconds, seed, folder):
    with release_code() as code:
        kept = shutil.copytree(code, folder / "code")
    return search(data, seconds, seed, folder, code=kept)


def first_starter(data, seconds, seed, folder):
    """The candidate that the default search would fine-tune first without a trial, as the only member.

    That search has usually trained, refitted and calibrated it. If not, a search is held to it.
    """
    searched = folder.with_name(folder.name.replace("first-starter", "anas"))
    if not searched.exists():
        searched.mkdir()
        search(data, seconds, seed, searched)
    run = RunFolder(searched / "run")
    first = Journal(run.journal).trials[run.read_summary()["first_starter"]].candidate
    for number, entry in enumerate(json.loads((run.finalists / FRONTIER_FILE).read_bytes()), 1):
        if [member["blueprint"] for member in entry["manifest"]["members"]] == [first.to_dict()]:
            command("export", run.path, "--frontier", number, "--out", folder / "model")
            return answering(data, folder / "model", folder)
    (folder / "space.json").write_text(json.dumps({"base": "wide", first.family: first.settings}))
    return search(data, seconds, seed, folder, "--space", folder / "space.json")


def search(data, seconds, seed, folder, *options, code=None):
    # Accuracy is the default, and the peers' thresholds are tuned for F1 too where that is the figure.
    metric = ["--metric", "f1"] * (data.figure == "F1")
    limits = "--time", f"{seconds}s", "--seed", seed
    run = folder / "run"
    printed = command("search", *training_file(data), *metric, *limits, *options, "--out", run, code=code)
    (folder / "printed.txt").write_bytes(printed)
    return answering(data, run, folder, code)


def training_file(data):
    grouped = ["--text", "text", "--group", "group"] * (data.figure == "top-1")
    return "--data", data.path("train"), *grouped


def answering(data, path, folder, code=None):
    """The function from a set's rows to the answers of the model at `path`."""
    if data.figure != "top-1":
        model = anas.load(path)
        return model.score if data.figure == "Spearman" else model.predict
    run_anas = partial(command, code=code)
    run_anas("index", path, *training_file(data), "--out", folder / "index")

    def best_groups(texts):
        with (asked := folder / "asked.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["number", "text"], *enumerate(texts)])
        found = folder / "found.csv"
        found.unlink(missing_ok=True)
        columns = "--text", "text", "--id", "number"
        run_anas("query", folder / "index", "--data", asked, *columns, "--top", 1, "--output", found)
        with found.open(encoding="utf-8-sig", newline="") as file:
            groups = {int(row["id"]): row["match_group"] for row in csv.DictReader(file)}
        return np.array([groups.get(number, "") for number in range(len(texts))])

    return best_groups


def baselines(data, seed):
    """That of the three which does best on the test pairs, which flatters them."""
    parts = "--data", data.path("train"), "--test", data.path("test")
    found = json.loads(command("baselines", *parts, "--embeddings", "corpus", "--seed", seed, "--json"))
    key = data.figure.lower()
    name = max(filter(found.get, found), key=lambda name: found[name]["test"][key])
    test = found[name]["test"]
    return {
        "learner": name,
        "figure": test[key],
        "interval": test[f"{key}_interval"],
        "latency_ms": found[name]["latency_ms"]["1"],
    }
