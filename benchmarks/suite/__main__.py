"""anas beside its baselines, sentence-transformers and AutoGluon, on every set of the suite.

ANAS_TEST_DATA=DIR python -m benchmarks.suite [--sets NAME...] [--methods NAME...] [--seconds 120 600]

Each row runs in a process of its own and is saved as it arrives; rows that have a result are skipped.
sentence-transformers needs the `peers` extra. AutoGluon pins other versions, so install
`autogluon.multimodal` with anas in an environment of its own.
Afterwards, `python -m benchmarks.tables` renews the table.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from pkgutil import resolve_name
from statistics import median

import numpy as np

from anas.tools.files import write_json
from anas.tools.timing import answer_seconds
from benchmarks.common import RESULTS, commit, machine, watch
from benchmarks.suite.sets import SETS

LABELS, ALL = {"accuracy", "F1"}, {"accuracy", "F1", "Spearman", "top-1"}
METHODS = {
    "baselines": ("own:baselines", LABELS),
    "cosine": ("peers:bi_encoder", ALL),
    "anas": ("own:search", ALL),
    "release": ("own:release", ALL),
    "first-starter": ("own:first_starter", ALL),
    "bi-encoder": ("peers:bi_encoder", ALL),
    "cross-encoder": ("peers:cross_encoder", ALL - {"top-1"}),
    "autogluon": ("auto_gluon:matcher", LABELS),
}
"""Each one's function in this package, and the figures that it can be judged by."""
TIMED = ("anas", "release", "first-starter", "bi-encoder", "cross-encoder", "autogluon")


def measure(data, method, seconds, seed, folder):
    """A method gives a function from a set's rows to its answers. Training alone counts as its time."""
    train, started = resolve_name(f"benchmarks.suite.{METHODS[method][0]}"), time.monotonic()
    if method == "baselines":
        return train(data, seed) | {"took": round(time.monotonic() - started)}
    answer = train(data, seconds, seed, folder)
    took, (rows, truth) = time.monotonic() - started, data.read("test")
    # The latency comes first: a model may remember the texts that it has seen.
    latency = median(answer_seconds(answer, rows, size=1, repeats=21)) if data.figure != "top-1" else None
    answers = np.asarray(answer(rows))
    return {
        "figure": data.judge(truth, answers),
        "interval": data.interval(truth, answers),
        "took": round(took),
        "latency_ms": latency and round(1000 * latency, 2),
    }


def rows_wanted(given):
    """Every set's first seed comes before any set's second."""
    for seed, seconds, method, name in product(given.seeds, given.seconds, given.methods, given.sets):
        if SETS[name].figure in METHODS[method][1] and (method == "anas" or seed == given.seeds[0]):
            yield {"set": name, "method": method, "seconds": seconds * (method in TIMED), "seed": seed}


def run(row, folder):
    command = [sys.executable, "-m", "benchmarks.suite", "--inside", str(folder), json.dumps(row)]
    memory = watch(process := subprocess.Popen(command))
    if process.returncode:
        return None
    return json.loads((folder / "result.json").read_text()) | {"peak_gb": round(max(memory) / 1e9, 1)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--seconds", nargs="+", type=int, default=[120, 600])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2], help="Only anas runs on all.")
    parser.add_argument("--results", type=Path, default=RESULTS / "suite")
    parser.add_argument("--keep", type=Path, default=Path("runs", "suite"), help="Where the runs stay.")
    parser.add_argument("--inside", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.inside:
        folder, row = Path(given.inside[0]), json.loads(given.inside[1])
        result = measure(SETS[row["set"]], row["method"], row["seconds"], row["seed"], folder)
        return write_json(folder / "result.json", result)

    origin, failed = {"commit": commit(), "machine": machine()}, []
    given.results.mkdir(parents=True, exist_ok=True)
    for row in rows_wanted(given):
        name = "{set}_{method}_{seconds}s_{seed}".format(**row)
        if (path := given.results / f"{name}.json").exists():
            continue
        folder = (given.keep / name).resolve()
        shutil.rmtree(folder, ignore_errors=True)  # What a failed attempt at this row left.
        folder.mkdir(parents=True)
        result = run(row, folder)
        print(name, result or "failed", flush=True)
        if result:
            write_json(path, row | result | origin)
        else:
            failed.append(name)
    sys.exit(f"These failed: {', '.join(failed)}." if failed else 0)


if __name__ == "__main__":
    main()
