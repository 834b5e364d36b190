import json
from itertools import product
from statistics import mean

from benchmarks.common import RESULTS, load
from benchmarks.suite.sets import SETS


def runs():
    """The result of seed 0 for each set, method and limit."""
    found = (json.loads(path.read_text()) for path in sorted((RESULTS / "suite").glob("*_0.json")))
    return {(run["set"], run["method"], run["seconds"]): run for run in found}


def points(run):
    return f"{100 * run['figure']:.1f}" if run else ""


def suite():
    found = runs()
    columns = {
        "**anas, 2 minutes**": ("anas", 120),
        "anas 0.2, 2 minutes": ("release", 120),
        "**anas, 10 minutes**": ("anas", 600),
        "Cross-encoder": ("cross-encoder", 600),
        "Bi-encoder": ("bi-encoder", 600),
        "Plain cosine": ("cosine", 0),
        "Best baseline": ("baselines", 0),
    }
    yield "Set", *columns
    for name, data in SETS.items():
        yield f"{name}, {data.figure}", *(points(found.get((name, *each))) for each in columns.values())
    by_column = ([found.get((name, *each)) for name in SETS] for each in columns.values())
    yield "Mean", *map(mean_points, by_column)


def mean_points(column):
    """Only a whole column has a mean."""
    return points({"figure": mean(run["figure"] for run in column)}) if all(column) else ""


def suite_costs():
    found = runs()
    yield "anas", "Minutes", "95% interval", "Took, s", "Memory, GB", "One pair, ms"
    for name, seconds in product(SETS, (120, 600)):
        run = found.get((name, "anas", seconds))
        if run is None:
            continue
        interval = "{:.1f} to {:.1f}".format(*(100 * end for end in run["interval"]))
        latency = f"{run['latency_ms']:.1f}" if run["latency_ms"] else ""
        yield name, seconds // 60, interval, run["took"], run["peak_gb"], latency


def student():
    found = load("student")
    sets = {name: found[name] for name in SETS if name in found}
    keys = "cheap", "student", "ensemble"
    sets["Mean"] = {key: mean(row[key] for row in sets.values()) for key in (*keys, "latency_ms")}
    yield "", "Best cheap finalist", "**Student**", "Ensemble", "Gap closed", "The student's ms a pair"
    for name, row in sets.items():
        closed = (row["student"] - row["cheap"]) / (row["ensemble"] - row["cheap"])
        yield name, *(f"{100 * row[key]:.1f}" for key in keys), f"{closed:.0%}", f"{row['latency_ms']:.1f}"


TABLES = suite, suite_costs, student
