"""anas and its baselines, through the command line and with default options."""

import csv
import json
import shutil
import subprocess
import sys
from functools import partial

import numpy as np

import anas
from anas.data.options import ReadOptions
from anas.dataset.dataset import Dataset, DataSettings
from anas.learning.known_duplicates import drawn_pairs
from anas.options.reading import KnownDuplicateOptions
from anas.search.pretrained import pretrained_starters
from anas.search.space_files import load_space
from anas.tools.clock import Stopwatch
from benchmarks.common import release_code


def command(*words, code=None):
    """`code` is a folder with another version of the package."""
    return subprocess.check_output([sys.executable, "-m", "anas", *map(str, words)], cwd=code)


def release(data, seconds, seed, folder):
    with release_code() as code:
        kept = shutil.copytree(code, folder / "code")
    return search(data, seconds, seed, folder, code=kept)


def first_starter(data, seconds, seed, folder):
    """The same search, held to the one candidate that it would fine-tune first without a trial."""
    pairs = data.path("train")
    if data.figure == "top-1":
        pairs, _ = drawn_pairs(
            pairs, None, KnownDuplicateOptions(text="text", group="group"), ReadOptions(), seed
        )
    profile = Dataset.read(DataSettings(data=pairs, seed=seed), Stopwatch()).outline
    first = pretrained_starters(load_space("wide").suited_to(profile), profile)[0]
    space = {"base": "wide", first.family: first.settings}
    (folder / "space.json").write_text(json.dumps(space))
    return search(data, seconds, seed, folder, "--space", folder / "space.json")


def search(data, seconds, seed, folder, *options, code=None):
    run_anas = partial(command, code=code)
    run, train = folder / "run", data.path("train")
    grouped = ["--text", "text", "--group", "group"] * (data.figure == "top-1")
    # Accuracy is the default, and the peers' thresholds are tuned for F1 too where that is the figure.
    metric = ["--metric", "f1"] * (data.figure == "F1")
    limits = "--time", f"{seconds}s", "--seed", seed
    (folder / "printed.txt").write_bytes(
        run_anas("search", "--data", train, *grouped, *metric, *limits, *options, "--out", run)
    )
    if not grouped:
        model = anas.load(run)
        return model.score if data.figure == "Spearman" else model.predict
    run_anas("index", run, "--data", train, *grouped, "--out", folder / "index")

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
