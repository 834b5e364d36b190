"""This checkout beside another, such as a release, on one machine. Each result is saved as it arrives.

git worktree add ../released d7aec19
ANAS_TEST_DATA=DIR python -m benchmarks.side_by_side ../released RUNS [search] [training] [prediction]

RUNS is a folder for the searches. In `prediction` both checkouts score with the other's model, so it
needs that search.
"""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.common import GLOVE_300, data_file, save

TURNS = 3
TRAINING_ROWS = 40_000
ONE_PAIR = """
import csv, statistics, sys, time, anas
model, seconds = anas.load(sys.argv[1]), []
for row in list(csv.DictReader(open(sys.argv[2], newline=""), delimiter="\\t"))[:1000]:
    started = time.perf_counter()
    model.predict_proba([(row["question1"], row["question2"])])
    seconds.append(time.perf_counter() - started)
print(1000 * statistics.median(seconds))
"""


def python(checkout, *arguments):
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, *map(str, arguments)]
    return json.loads(subprocess.check_output(command, cwd=checkout, env=environment))


def in_turns(checkouts, measure):
    """The median for each checkout. They take turns, since a shared machine's pace drifts."""
    turns = [{name: measure(each) for name, each in checkouts.items()} for _ in range(TURNS)]
    return {name: round(median(each[name] for each in turns), 3) for name in checkouts}


def some_rows(runs):
    import pandas as pd

    if not (path := runs / "some.tsv").exists():
        rows = pd.read_csv(data_file("quora.tsv.gz"), sep="\t", nrows=TRAINING_ROWS, keep_default_na=False)
        rows.to_csv(path, sep="\t", index=False)
    return path


def search(checkouts, runs):
    def figures(name, checkout):
        options = ["--data", data_file("quora.tsv.gz"), "--embeddings", data_file(GLOVE_300), "--time", "5m"]
        summary = python(
            checkout, "-m", "anas", "search", *options, "--out", runs / name, "--resume", "--json"
        )
        return {key: summary[key] for key in ("test", "unseen", "training", "seconds")}

    return {name: figures(name, checkout) for name, checkout in checkouts.items()}


def training(checkouts, runs):
    """Pairs a second, for the paper's network and for one with alignment."""
    from anas.dataset.corpus import DataProfile
    from anas.families.networks.words import WordNetwork

    aligner = vars(WordNetwork.starters(DataProfile(pairs=TRAINING_ROWS))[0])
    # The release does not know this setting, which costs no time.
    (runs / "aligner.json").write_text(
        json.dumps({key: aligner[key] for key in aligner.keys() - {"word_scale"}})
    )

    def speed(checkout, config):
        options = ["--data", some_rows(runs), "--embeddings", data_file(GLOVE_300), "--config", config]
        found = python(checkout, "-m", "anas", "benchmark", *options, "--json")
        return round(found["pairs"] / found["devices"][0]["epoch_seconds"])

    configs = {"paper": "paper", "aligner": runs / "aligner.json"}
    return {title: in_turns(checkouts, partial(speed, config=config)) for title, config in configs.items()}


def prediction(checkouts, runs):
    """Milliseconds for one pair."""
    return in_turns(checkouts, lambda each: python(each, "-c", ONE_PAIR, runs / "other", some_rows(runs)))


def main(other, runs, *names):
    checkouts, runs = {"other": Path(other).resolve(), "this": Path.cwd()}, Path(runs).resolve()
    runs.mkdir(parents=True, exist_ok=True)
    for measure in (search, training, prediction):
        if measure.__name__ in names or not names:
            figures = measure(checkouts, runs)
            save("side_by_side", {measure.__name__: figures})
            print(figures)


if __name__ == "__main__":
    main(*sys.argv[1:])
