"""`anas serve` under a bounded load on loopback, and the size of an environment that can run it.

ANAS_TEST_DATA=DIR python -m benchmarks.service load MODEL [--index DIR] [--seconds 30]
python -m benchmarks.service environment MODEL [--index DIR]

The load is a closed loop: each connection sends its next request when the last is answered. The client shares
the machine with the server. The texts are Quora's, read onwards, so that a cache gains little and shows if it
grows without bound.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path

import numpy as np
import psutil

from anas.data.pairs import read_pairs
from benchmarks import common
from harness.serving import serving

ROOT = Path(__file__).parents[1]
# A route, the pairs in a request, and the connections. The last repeats a load, to compare memory.
LOADS = [("/score", 1, 1), ("/score", 1, 8), ("/score", 100, 4), ("/query", 1, 4), ("/score", 1, 8)]
MEMORY_SAMPLES = 10
PAIR = ["How do I learn Go?", "What is the best way to learn Go?"]


def connect(url):
    return closing(HTTPConnection(url.removeprefix("http://"), timeout=60))


def post(connection, route, body):
    """Whether the request succeeded."""
    try:
        connection.request("POST", route, json.dumps(body).encode(), {"Content-Type": "application/json"})
        reply = connection.getresponse()
        return bool(reply.read()) and reply.status == 200
    except (OSError, HTTPException):
        connection.close()
        return False


def keep_asking(url, route, next_body, deadline):
    outcomes = []
    with connect(url) as connection:
        while time.perf_counter() < deadline:
            body, started = next_body(), time.perf_counter()
            outcomes.append((post(connection, route, body), time.perf_counter() - started))
    return outcomes


def resident_megabytes(process):
    """With its workers."""
    service = psutil.Process(process.pid)
    return round(sum(each.memory_info().rss for each in (service, *service.children())) / 1e6, 1)


def apply_load(process, url, route, next_body, connections, seconds):
    started, memory = time.perf_counter(), []
    with ThreadPoolExecutor(connections) as pool:
        clients = [
            pool.submit(keep_asking, url, route, next_body, started + seconds) for _ in range(connections)
        ]
        for _ in range(MEMORY_SAMPLES):
            wait(clients, seconds / MEMORY_SAMPLES)
            memory.append(resident_megabytes(process))
    elapsed = time.perf_counter() - started
    succeeded, latencies = np.array([outcome for client in clients for outcome in client.result()]).T
    return {
        "requests": len(latencies),
        "errors": int(np.count_nonzero(succeeded == 0)),
        "requests_a_second": round(len(latencies) / elapsed, 1),
        **{f"p{rank}_ms": round(1000 * np.percentile(latencies, rank), 2) for rank in (50, 99)},
        "resident_mb": memory,
    }


def load(served, seconds):
    pairs, numbers = read_pairs(common.data_file("quora.tsv.gz")), count()

    def bodies(route, size):
        def next_body():
            rows = [next(numbers) % len(pairs) for _ in range(size)]
            batch = [[pairs.left[row], pairs.right[row]] for row in rows]
            return {"pairs": batch} if route == "/score" else {"text": batch[0][0]}

        return next_body

    with serving(*served) as (process, url):
        figures = {"seconds_each": seconds, "resident_mb_at_start": resident_megabytes(process), "loads": []}
        for route, size, connections in LOADS:
            if route == "/score" or "--index" in served:
                measured = apply_load(process, url, route, bodies(route, size), connections, seconds)
                figures["loads"].append(
                    {"route": route, "batch": size, "connections": connections, **measured}
                )
    return figures


def environment(served, folder):
    venv, home = folder / "venv", folder / "home"
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    pip = [venv / "bin" / "pip", "--disable-pip-version-check"]
    for wanted in (["-r", ROOT / "requirements-serve.txt"], ["--no-deps", ROOT]):
        subprocess.run([*pip, "install", "--quiet", *wanted], check=True)
    packages = subprocess.check_output([*pip, "list", "--format=freeze"], text=True).split()
    assert not any(package.startswith(("tensorflow", "keras")) for package in packages)

    home.mkdir(0o555)
    # Root writes to any folder unless it gives up the right to.
    confined = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert subprocess.run([*confined, "test", "-w", home]).returncode == 1
    started = time.perf_counter()
    with (
        serving(*served, command=[*confined, venv / "bin" / "anas"], cwd=home, env={"HOME": str(home)}) as (
            _,
            url,
        ),
        connect(url) as connection,
    ):
        assert post(connection, "/score", {"pairs": [PAIR]})
        seconds = time.perf_counter() - started
        assert "--index" not in served or post(connection, "/query", {"text": PAIR[0]})
        connection.request("GET", "/")
        assert connection.getresponse().status == 200
    return {
        "megabytes_on_disk": round(sum(path.lstat().st_blocks * 512 for path in venv.rglob("*")) / 1e6, 1),
        "seconds_to_first_answer": round(seconds, 2),
        "packages": packages,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["load", "environment"])
    parser.add_argument("model", type=Path)
    parser.add_argument("--index", type=Path)
    parser.add_argument("--seconds", type=float, default=30, help="of each load")
    given = parser.parse_args()
    served = [given.model.resolve(), *(["--index", given.index.resolve()] if given.index else [])]
    with tempfile.TemporaryDirectory() as folder:
        figures = load(served, given.seconds) if given.part == "load" else environment(served, Path(folder))
    common.save("service", {given.part: figures})
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
