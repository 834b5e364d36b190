"""The accuracy of a search on Quora, as a user runs it. Each result is saved as it arrives.

ANAS_TEST_DATA=DIR python -m benchmarks.accuracy [--keep FOLDER] NAME...

`quora-10m` and `quora-30m` search all pairs. `search-0` and `search-1` search a sample, with that seed and
no pretrained encoder. `starters-0` and `starters-1` give the same time to the starters alone.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import anas
from anas.data.pairs import read_pairs
from anas.runs.journal import Journal
from benchmarks.common import GLOVE_300, data_file, save, watch

SAMPLE = 30_000
STARTERS_ALONE = Path(__file__).with_name("starters_alone.py")


def search(run, data, limit, *options):
    command = [sys.executable, "-m", "anas", "search", "--data", data, "--time", limit, "--out", run]
    started = time.monotonic()
    process = subprocess.Popen([*command, "--embeddings", data_file(GLOVE_300), *options])
    memory = np.max(watch(process, both_memories), axis=0) / 1e9
    if process.returncode:
        sys.exit(process.returncode)
    summary = json.loads((run / "summary.json").read_text())
    trials = Journal(run / "journal.jsonl").trials
    members = [each for each in summary["selection"]["finalists"] if each["delivered"]]
    return {
        "wall_seconds": round(time.monotonic() - started),
        "peak_gb": round(memory[0], 2),
        "summed_resident_gb": round(memory[1], 2),
        "members": [describe(each, trials) for each in members],
        **{name: summary[name] for name in ("candidates", "test", "unseen", "frontier")},
    }


def both_memories(process):
    """With its share of the pages that it shares, and with all of them."""
    memory = process.memory_full_info()
    return np.array([memory.pss, memory.rss])


def describe(member, trials):
    trial = trials[member["trial"]]
    return {
        "trial": trial.number,
        "blueprint": trial.candidate.to_dict(),
        "auc": member["score"],
        "pairs_seen": trial.result.pairs_seen,
    }


def all_pairs(run, limit):
    return search(run, data_file("quora.tsv.gz"), limit)


def sample(run, seed, *options):
    """Search a sample of the pairs, and score the model on as many others."""
    pairs = read_pairs(data_file("quora.tsv.gz"))
    rows = np.random.default_rng(0).permutation(len(pairs))
    given = pairs.take(rows[:SAMPLE])
    others = pairs.take(rows[SAMPLE : 2 * SAMPLE])
    del pairs
    data = run.with_suffix(".csv")
    with data.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text1", "text2", "label"])
        writer.writerows(zip(given.left, given.right, given.labels, strict=True))

    result = search(run, data, "15m", "--encoder", "none", "--seed", str(seed), *options)
    model = anas.load(run)
    probabilities = model.predict_proba(others.texts())[:, 1]
    return result | {"others": model.task.figures(others, probabilities, model.threshold)}


def starters(run, seed):
    return sample(run, seed, "--plugin", STARTERS_ALONE, "--strategy", "starters")


RUNS = {
    "quora-10m": partial(all_pairs, limit="10m"),
    "quora-30m": partial(all_pairs, limit="30m"),
    **{f"search-{seed}": partial(sample, seed=seed) for seed in (0, 1)},
    **{f"starters-{seed}": partial(starters, seed=seed) for seed in (0, 1)},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=RUNS)
    parser.add_argument("--keep", type=Path, help="A folder in which to leave the runs.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.names:
            result = RUNS[name](Path(arguments.keep or scratch, name))
            save("accuracy", {name: result}, seeds=[int(name.endswith("-1"))])


if __name__ == "__main__":
    main()
