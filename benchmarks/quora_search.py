"""The search of the paper's space on Quora, as a user runs it, with the memory of all its processes.

ANAS_TEST_DATA=DIR python -m benchmarks.quora_search 12m [STRATEGY [RUN FOLDER]]
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.common import GLOVE_300, data_file, save, watch


def rungs(journal):
    events = [json.loads(line) for line in journal.read_text().splitlines()]
    starts = [event for event in events if event["event"] == "start"]
    ends = {event["trial"]: event for event in events if event["event"] == "finish"}
    for rung in sorted({start["rung"] for start in starts}):
        own = [start for start in starts if start["rung"] == rung]
        done = [ends[start["trial"]] for start in own if start["trial"] in ends]
        yield {
            "began_seconds": round(own[0]["elapsed"]),
            "trials": len(own),
            "most_pairs": max((end["pairs_seen"] for end in done), default=0),
            "mean_seconds": round(sum(end["seconds"] for end in done) / max(1, len(done)), 2),
            "mean_seconds_outside_steps": round(
                sum(end["seconds"] - end["pairs_seen"] / end["pace"] for end in done) / max(1, len(done)), 2
            ),
            "best_auc": max((round(end["score"], 4) for end in done), default=None),
        }


def main(limit, strategy="grid-random", out=None):
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(out or scratch)
        command = [sys.executable, "-m", "anas", "search", "--data", data_file("quora.tsv.gz")]
        command += ["--embeddings", data_file(GLOVE_300), "--space", "paper", "--strategy", strategy]
        started, before = time.monotonic(), psutil.cpu_times()
        process = subprocess.Popen([*command, "--time", limit, "--out", run])
        memory = watch(process)
        seconds, after = time.monotonic() - started, psutil.cpu_times()
        if process.returncode:
            sys.exit(process.returncode)

        summary = json.loads((run / "summary.json").read_text())
        del summary["run"]
        rows = list(csv.DictReader((run / "trials.csv").read_text().splitlines()))
        quarter = len(memory) // 4
        figures = {
            "wall_seconds": round(seconds),
            "depths_trained": len({row["blocks"] for row in rows if row["status"] == "trained"}),
            "peak_gb_by_quarter": [round(max(memory[q * quarter :][:quarter]) / 1e9, 2) for q in range(4)],
            "peak_gb": round(max(memory) / 1e9, 2),
            "folder_mb": round(sum(path.stat().st_size for path in run.rglob("*")) / 1e6),
            "machine_cpu_seconds": round(sum(after) - after.idle - sum(before) + before.idle),
            "own_cpu_seconds": round(os.times().children_user + os.times().children_system),
            "rungs": list(rungs(run / "journal.jsonl")),
        }
        save(f"search_{strategy}_{limit}", figures | summary)


if __name__ == "__main__":
    main(*sys.argv[1:])
