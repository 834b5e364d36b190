"""Where the figures came from."""

from benchmarks.common import RESULTS, load
from benchmarks.tables.cells import processor
from benchmarks.tables.suite import runs


def origins():
    measured = {path.stem: load(path.stem)["measured"] for path in RESULTS.glob("*.json")}
    measured["suite"] = list(runs().values())
    yield "Results", "Commits", "Cores"
    for name, parts in sorted(measured.items()):
        commits = ", ".join(dict.fromkeys(part["commit"] for part in parts))
        yield f"`{name}`", commits, ", ".join(dict.fromkeys(map(processor, parts)))


TABLES = (origins,)
