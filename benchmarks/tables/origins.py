"""Where the figures came from."""

from benchmarks.common import RESULTS, load
from benchmarks.tables.cells import processor


def origins():
    yield "Result file", "Commits", "Seeds", "Cores"
    for path in sorted(RESULTS.glob("*.json")):
        runs = load(path.stem)["measured"]
        commits = ", ".join(dict.fromkeys(run["commit"] for run in runs))
        seeds = max(len(run["seeds"]) for run in runs)
        yield f"`{path.stem}`", commits, seeds, ", ".join(dict.fromkeys(map(processor, runs)))


TABLES = (origins,)
