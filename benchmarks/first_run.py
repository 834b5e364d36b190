"""The two-minute demo as a newcomer meets it: with empty caches, so that every kernel compiles.

python -m benchmarks.first_run [SEED...]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import load, save


def demo(seed, scratch):
    run, journal = scratch / "run", scratch / "run" / "journal.jsonl"
    caches = {"ANAS_CACHE": str(scratch / "anas"), "NUMBA_CACHE_DIR": str(scratch / "numba")}
    command = [sys.executable, "-m", "anas", "search", "--data", "demo", "--seed", str(seed), "--out", run]
    started, process = time.monotonic(), subprocess.Popen(command, env=os.environ | caches)
    while process.poll() is None and not (journal.exists() and '"finish"' in journal.read_text()):
        time.sleep(0.1)
    first = time.monotonic() - started
    if process.wait():
        sys.exit(process.returncode)
    summary = json.loads((run / "summary.json").read_text())
    return {
        "first_result_seconds": round(first, 1),
        "trained": summary["candidates"]["trained"],
        "accuracy": summary["test"]["accuracy"],
        "wall_seconds": round(time.monotonic() - started),
    }


if __name__ == "__main__":
    for seed in map(int, sys.argv[1:] or range(5)):
        with tempfile.TemporaryDirectory() as scratch:
            save("first_run", {f"seed {seed}": demo(seed, Path(scratch))}, [seed])
    print(load("first_run"))
