"""`anas baselines` and `anas benchmark` on Quora, as a user runs them.

ANAS_TEST_DATA=DIR python -m benchmarks.commands [engineered] [paper] [devices] [limits]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise

from anas.tools.clock import parse_duration
from benchmarks.common import GLOVE_300, data_file, save

COMMANDS = {
    "engineered": ["baselines", "--features", "engineered"],
    "paper": ["baselines", "--features", "paper"],
    "devices": ["benchmark"],
}
LIMITS = ("30s", "1m", "2m")


def run(arguments, **options):
    """The command's JSON, its seconds, and the longest time in which it printed nothing."""
    command = [sys.executable, "-m", "anas", *arguments, "--data", data_file("quora.tsv.gz"), "--json"]
    moments = [time.monotonic()]
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            command, stdout=output, stderr=subprocess.PIPE, text=True, **options
        ) as process:
            for line in process.stderr:
                moments.append(time.monotonic())
                print(f"{moments[-1] - moments[0]:6.1f} s  {line}", end="", file=sys.stderr)
        moments.append(time.monotonic())
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        result = json.load(output)
    return result, moments[-1] - moments[0], max(later - earlier for earlier, later in pairwise(moments))


def within(limit):
    """With the default vectors and an empty cache, as on a first run."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"ANAS_CACHE": cache, "ANAS_OFFLINE": "1"}
        rows, seconds, silence = run(["baselines", "--time", limit], env=environment)
    return {
        "limit_seconds": parse_duration(limit),
        "wall_seconds": round(seconds, 1),
        "longest_silence_seconds": round(silence, 1),
        "training": {name: row["training"] for name, row in rows.items()},
        "test_accuracy": {name: row["test"]["accuracy"] for name, row in rows.items()},
    }


def measure(name):
    if name == "limits":
        return {limit: within(limit) for limit in LIMITS}
    result, seconds, silence = run([*COMMANDS[name], "--embeddings", data_file(GLOVE_300)])
    return result | {"wall_seconds": round(seconds), "longest_silence_seconds": round(silence, 1)}


if __name__ == "__main__":
    for name in sys.argv[1:] or [*COMMANDS, "limits"]:
        save("commands", {name: measure(name)})
