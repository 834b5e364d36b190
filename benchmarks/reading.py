"""Reading the Quora file: its time beside pandas, its growth with size, and the memory of `anas predict`.

    ANAS_TEST_DATA=FOLDER python -m benchmarks.reading [speed] [growth] [predict]

FOLDER holds quora.tsv.gz. Each part replaces its own entry in the results. Unix only.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks.common import save

ROUNDS = 7
KAGGLE_TEST_ROWS = 2_345_796
# Run in a process of its own, so that its peak memory is the reader's.
TIMED_READ = """
import sys, time, pyarrow.csv
from anas.data.pairs import read_pairs
wall, cpu = time.perf_counter(), time.process_time()
pairs = read_pairs(sys.argv[1])
print(len(pairs), time.perf_counter() - wall, time.process_time() - cpu)
"""


def write_rows(quora: Path, path: Path, count: int | None = None) -> int:
    """Quora's rows, over and over. This copy of the file has no line break inside a question."""
    with gzip.open(quora) as packed:
        header, *rows = packed.readlines()
    with path.open("wb") as file:
        file.write(header)
        file.writelines(islice(cycle(rows), count or len(rows)))
    return count or len(rows)


def run_alone(*arguments: object) -> tuple[str, dict]:
    """Run Python under a small parent, since a child's peak memory starts from that of its parent."""
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    start = time.perf_counter()
    command = [sys.executable, "-c", parent, sys.executable, *map(str, arguments)]
    *output, usage = subprocess.check_output(command, text=True).splitlines()
    cpu, peak = map(float, usage.split())
    return "\n".join(output), {
        "wall_seconds": round(time.perf_counter() - start, 2),
        "cpu_seconds": round(cpu, 2),
        "peak_mb": round(peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)),
    }


def speed(quora: Path, scratch: Path) -> dict:
    import pandas

    from anas.data.pairs import read_pairs

    plain = scratch / "quora.tsv"
    write_rows(quora, plain)
    readers = {"anas": read_pairs, "pandas": partial(pandas.read_csv, sep="\t")}
    results = {"pandas_version": pandas.__version__, "median_of": ROUNDS}
    for form, path in {"gzip": quora, "plain": plain}.items():
        times = {(name, clock): [] for name in readers for clock in ("wall", "cpu")}
        for _ in range(ROUNDS):
            for name, read in readers.items():
                wall, cpu = time.perf_counter(), time.process_time()
                table = read(path)
                times[name, "wall"].append(time.perf_counter() - wall)
                times[name, "cpu"].append(time.process_time() - cpu)
                del table
        results[form] = {f"{name}_{clock}_seconds": round(median(t), 3) for (name, clock), t in times.items()}
        for clock in ("wall", "cpu"):
            ratio = median(times["anas", clock]) / median(times["pandas", clock])
            results[form][f"{clock}_ratio"] = round(ratio, 2)
    return results


def growth(quora: Path, scratch: Path) -> dict:
    paths = {"once": scratch / "once.tsv", "ten_times": scratch / "ten_times.tsv"}
    write_rows(quora, paths["ten_times"], 10 * write_rows(quora, paths["once"]))
    runs = {size: [] for size in paths}
    for _ in range(3):
        for size, path in paths.items():
            output, usage = run_alone("-c", TIMED_READ, path)
            rows, wall, cpu = map(float, output.split())
            runs[size].append(usage | {"rows": int(rows), "wall_seconds": wall, "cpu_seconds": cpu})
    small, large = (
        {key: round(median(run[key] for run in runs[size]), 2) for key in runs[size][0]} for size in paths
    )
    factors = {key: round(large[key] / small[key], 1) for key in small}
    return {"median_of": 3, "once": small, "ten_times": large, "factors": factors}


def predict(quora: Path, scratch: Path) -> dict:
    model, pairs, scored = scratch / "model", scratch / "pairs.tsv", scratch / "scored.csv"
    training = ["train", "--data", "demo", "--config", "paper", "--epochs", "1"]
    run_alone("-m", "anas", *training, "--out", model)
    runs = []
    for rows in (KAGGLE_TEST_ROWS // 10, KAGGLE_TEST_ROWS):
        write_rows(quora, pairs, rows)
        output, usage = run_alone(
            "-m", "anas", "predict", model, "--data", pairs, "--output", scored, "--json"
        )
        runs.append({"rows": json.loads(output)["rows"], **usage})
    return {"model": " ".join(["anas", *training]), "runs": runs}


def main() -> None:
    parts = {part.__name__: part for part in (speed, growth, predict)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    chosen = parser.parse_args().parts or list(parts)
    if "ANAS_TEST_DATA" not in os.environ or not set(chosen) <= set(parts):
        parser.error(f"set ANAS_TEST_DATA, and name only these parts: {', '.join(parts)}")
    for name in chosen:
        load = os.getloadavg()[0]
        with tempfile.TemporaryDirectory() as scratch:
            result = parts[name](Path(os.environ["ANAS_TEST_DATA"]) / "quora.tsv.gz", Path(scratch))
        result["load_average"] = {"before": round(load, 1), "after": round(os.getloadavg()[0], 1)}
        save("reading", {name: result})
        print(name, json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
