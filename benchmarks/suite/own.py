"""anas and its baselines, through the command line and with default options."""

import csv
import json
import subprocess
import sys
from collections import Counter

import numpy as np

import anas


def command(*words):
    return subprocess.check_output([sys.executable, "-m", "anas", *map(str, words)])


def search(data, seconds, seed, folder):
    run, train = folder / "run", data.path("train")
    grouped = ["--text", "text", "--group", "group"] * (data.figure == "top-1")
    # Accuracy is the default, and the peers' thresholds are tuned for F1 too where that is the figure.
    metric = ["--metric", "f1"] * (data.figure == "F1")
    command(
        "search", "--data", train, *grouped, *metric, "--time", f"{seconds}s", "--seed", seed, "--out", run
    )
    if not grouped:
        model = anas.load(run)
        return model.score if data.figure == "Spearman" else model.predict
    command("index", run, "--data", train, *grouped, "--out", folder / "index")

    def best_groups(texts):
        with (asked := folder / "asked.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["number", "text"], *enumerate(texts)])
        found = folder / "found.csv"
        found.unlink(missing_ok=True)
        columns = "--text", "text", "--id", "number"
        command("query", folder / "index", "--data", asked, *columns, "--top", 1, "--output", found)
        with found.open(encoding="utf-8-sig", newline="") as file:
            groups = {int(row["id"]): row["match_group"] for row in csv.DictReader(file)}
        return np.array([groups.get(number, "") for number in range(len(texts))])

    return best_groups


def majority(data, seconds, seed, folder):
    [(commonest, _)] = Counter(data.read("train")[1].tolist()).most_common(1)
    return lambda rows: [commonest] * len(rows)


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
