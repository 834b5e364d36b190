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


def interval(run):
    return "{:.1f} to {:.1f}".format(*(100 * end for end in run["interval"]))


def suite():
    columns = {
        "**anas, 2 minutes**": ("anas", 120),
        "anas 0.2, 2 minutes": ("release", 120),
        "**anas, 10 minutes**": ("anas", 600),
        "anas 0.2, 10 minutes": ("release", 600),
        "Cross-encoder": ("cross-encoder", 600),
        "Bi-encoder": ("bi-encoder", 600),
        "Plain cosine": ("cosine", 0),
        "Best baseline": ("baselines", 0),
    }
    return _by_set(columns)


def first_starter():
    return _by_set({"**The search**": ("anas", 600), "Its first starter alone": ("first-starter", 600)})


def _by_set(columns):
    """`columns` gives a method and a time limit for each title."""
    found = runs()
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
        latency = f"{run['latency_ms']:.1f}" if run["latency_ms"] else ""
        yield name, seconds // 60, interval(run), run["took"], run["peak_gb"], latency


def continuing():
    found = load("continuing")
    titles = {
        "earlier": "2,000 labels, ten minutes",
        "from_all": "**`--from`, all 2,500, two minutes**",
        "from_new": "**`--from`, the new 500, two minutes**",
        "afresh": "Afresh, all 2,500, ten minutes",
    }
    sets = [name for name in SETS if name in found]
    yield "Accuracy (95% interval)", *sets
    for run, title in titles.items():
        yield title, *(f"{points(found[name][run])} ({interval(found[name][run])})" for name in sets)


def student():
    found = load("student")
    sets = {name: found[name] for name in SETS if name in found}
    keys = "cheap", "student", "ensemble"
    sets["Mean"] = {key: mean(row[key] for row in sets.values()) for key in (*keys, "latency_ms")}
    yield "", "Best cheap finalist", "**Student**", "Ensemble", "Gap closed", "The student's ms a pair"
    for name, row in sets.items():
        closed = (row["student"] - row["cheap"]) / (row["ensemble"] - row["cheap"])
        yield name, *(f"{100 * row[key]:.1f}" for key in keys), f"{closed:.0%}", f"{row['latency_ms']:.1f}"


TABLES = suite, suite_costs, first_starter, continuing, student
