"""Each search's student, between its best cheap finalist and its ensemble, on the suite's sets of pairs.

ANAS_TEST_DATA=DIR python -m benchmarks.suite --methods anas --seconds 300 --seeds 0 --keep KEPT
ANAS_TEST_DATA=DIR python -m benchmarks.student KEPT 300
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

import anas
from anas.api.export import export
from anas.ensemble.frontier import FRONTIER_FILE
from anas.runs.folder import RunFolder
from anas.tools.timing import answer_seconds
from benchmarks.common import save
from benchmarks.suite.sets import SETS


def cheap_row(run):
    """The number of the frontier's best model that has no transformer and no student."""
    rows = json.loads((RunFolder(run).finalists / FRONTIER_FILE).read_bytes())
    return max(
        number
        for number, row in enumerate(rows, 1)
        if not row["student"] and all(each["scorer"] == "graph" for each in row["manifest"]["members"])
    )


def judged(data, model):
    pairs, truth = data.read("test")
    shares = model.predict_proba(pairs)[:, 1]
    return data.judge(truth, shares if data.figure == "Spearman" else shares >= model.threshold)


def measure(data, run):
    model = anas.load(run)
    pairs, _ = data.read("test")
    # The latency comes first: a model may remember the texts that it has seen.
    latency = median(answer_seconds(model.student.predict_proba, pairs, size=1, repeats=201))
    with tempfile.TemporaryDirectory() as folder:
        export(run, Path(folder), cheap_row(run))
        cheap = judged(data, anas.load(folder))
    return {
        "cheap": cheap,
        "student": judged(data, model.student),
        "latency_ms": round(1000 * latency, 2),
    }


def main(kept, seconds):
    for name, data in SETS.items():
        row = Path(kept, f"{name}_anas_{seconds}s_0")
        if data.figure != "top-1" and row.exists():
            ensemble = json.loads((row / "result.json").read_bytes())["figure"]
            found = measure(data, row / "run") | {"ensemble": ensemble, "seconds": int(seconds)}
            save("student", {name: found})
            print(name, found, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
