"""anas beside its peers on Quora: the same split, cores and wall time. Each result is saved as it arrives.

ANAS_TEST_DATA=DIR python -m benchmarks.peers [--seconds 300] [NAME...]

Needs the `peers` extra. With no name, it runs those that have no result yet.
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from anas.data.pairs import read_pairs
from anas.dataset.splits import split_pairs, unseen_rows
from anas.evaluation.metrics import metrics
from anas.tools.timing import latencies
from benchmarks.common import data_file, load, save, watch

PEERS = ("anas_search", "cosine", "cross_encoder", "hyperband", "auto_keras")
TEST_PAIRS, TUNING_PAIRS = 10_000, 4000
"""Samples, since the transformers would take minutes for all."""


def best_threshold(score, pairs):
    """Every method gets its most accurate cut on the same validation pairs, outside its time."""
    scores = score(pairs.texts())
    return float(max(scores, key=lambda cut: np.mean((scores >= cut) == pairs.labels)))


def measure(name, seconds, folder):
    """A peer's `fit` returns a function from pairs to scores, and the number of candidates tried."""
    started = time.monotonic()
    pairs = read_pairs(data_file("quora.tsv.gz"))
    split, random = split_pairs(pairs, seed=0), np.random.default_rng(0)
    train, validation, rows = (
        random.permutation(part) for part in (split.train, split.validation, split.test)
    )
    peer = importlib.import_module(f"benchmarks.peers.{name}")
    score, candidates = peer.fit(pairs.take(train), pairs.take(validation), started + seconds, folder)
    took = time.monotonic() - started

    threshold = best_threshold(score, pairs.take(validation[-TUNING_PAIRS:]))
    test, unseen = pairs.take(rows[:TEST_PAIRS]), unseen_rows(pairs, train, rows[:TEST_PAIRS])
    scores = np.clip(score(test.texts()), 0, 1)
    return {
        "seconds": round(took),
        "candidates": candidates,
        "threshold": threshold,
        "test": metrics(test.labels, scores, threshold),
        "unseen": metrics(test.labels[unseen], scores[unseen], threshold),
        "latency_ms": latencies(score, pairs.take(validation[:2000]).texts()),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(PEERS))
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.inside:
        result = measure(given.names[0], given.seconds, given.inside)
        (given.inside / "result.json").write_text(json.dumps(result))
        return
    for name in given.names or [name for name in PEERS if name not in load("peers")]:
        with tempfile.TemporaryDirectory() as folder:
            options = ["--seconds", str(given.seconds), "--inside", folder]
            memory = watch(
                process := subprocess.Popen([sys.executable, "-m", "benchmarks.peers", name, *options])
            )
            if process.returncode:
                sys.exit(f"{name} failed.")
            result = json.loads(Path(folder, "result.json").read_text())
        save("peers", {name: result | {"peak_gb": round(max(memory) / 1e9, 1)}})


if __name__ == "__main__":
    main()
