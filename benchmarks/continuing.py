"""When 500 labels arrive after 2,000: two minutes with --from, beside ten minutes afresh.

ANAS_TEST_DATA=DIR python -m benchmarks.continuing [SET ...]

The runs wait in runs/continuing, so that a stopped benchmark goes on.
"""

import csv
import json
import sys
from pathlib import Path
from random import Random

import anas
from benchmarks.common import save
from benchmarks.suite.own import command
from benchmarks.suite.sets import SETS

FOLDER = Path("runs", "continuing")
OLD, NEW = 2000, 500


def searched(folder, name, rows, *options):
    file = folder / f"{name}.csv"
    with file.open("w", encoding="utf-8", newline="") as opened:
        csv.writer(opened).writerows([("left", "right", "label"), *rows])
    command("search", "--data", file, *options, "--out", folder / name, "--resume")
    return folder / name


def measure(data):
    folder = FOLDER / data.name
    folder.mkdir(parents=True, exist_ok=True)
    pairs, labels = data.read("train")
    rows = Random(0).sample(
        [(*pair, int(label)) for pair, label in zip(pairs, labels, strict=True)], OLD + NEW
    )
    earlier = searched(folder, "earlier", rows[:OLD], "--time", "10m")
    runs = {
        "earlier": earlier,
        "from_all": searched(folder, "from_all", rows, "--time", "2m", "--from", earlier),
        "from_new": searched(folder, "from_new", rows[OLD:], "--time", "2m", "--from", earlier),
        "afresh": searched(folder, "afresh", rows, "--time", "10m"),
    }
    test, truth = data.read("test")
    found = {}
    for name, run in runs.items():
        answers = anas.load(run).predict(test)
        seconds = json.loads((run / "summary.json").read_bytes())["seconds"]
        found[name] = {
            "figure": data.judge(truth, answers),
            "interval": data.interval(truth, answers),
            "took": seconds,
        }
    return found


if __name__ == "__main__":
    for name in sys.argv[1:] or ["mrpc", "paws"]:
        save("continuing", {name: (found := measure(SETS[name]))})
        print(name, json.dumps(found), flush=True)
