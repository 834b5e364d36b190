"""`anas link` and `anas dedupe` on ten whole collections, with `--id id` and no other option, beside peers.

ANAS_TEST_DATA=DIR python -m benchmarks.whole [METHOD ...]

anas, anas_words: each set is judged by a matcher that was fitted without it. The second has no encoder.
semhash, mixture, tfidf: the peers, which read the same columns.
"""

import argparse
import csv
import io
import json
import tempfile
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache, partial
from pathlib import Path

import numpy as np

from anas.cli import main as command_line
from benchmarks.common import data_file, save
from benchmarks.matcher.held_out import without
from benchmarks.matcher.pools import LINKED, SETS, collection, table
from benchmarks.peers.deciding import PEERS

CUTS = [step / 20 for step in range(1, 20)] + [0.98]


def figures(pool, partners):
    """`partners` has, for each row that was linked or removed, the row that it was given."""
    groups = pool.groups
    right = sum(groups[row] == groups[partner] for row, partner in partners.items())
    if pool.left_rows:
        on_the_right = set(groups[pool.left_rows :])
        wanted = sum(group in on_the_right for group in groups[: pool.left_rows])
    else:
        wanted = len(groups) - len(set(groups))
    return {
        "f1": round(2 * right / (len(partners) + wanted), 4),
        "precision": round(right / max(1, len(partners)), 4),
        "recall": round(right / wanted, 4),
    }


def at_both_cuts(pool, partners_at, default):
    """The best cut is chosen with the answers in view, so no user would get it."""
    best = max(figures(pool, partners_at(cut))["f1"] for cut in {default, *CUTS})
    return figures(pool, partners_at(default)) | {"best_f1": best}


def run_command(name, *options):
    """The partners and their scores, and the command's summary."""
    parts = ("left", "right") if name in LINKED else ("rows",)
    files = [f"collections/{name}/{part}.csv" for part in parts]
    rows = {cells[0]: row for row, cells in enumerate(cells for file in files for cells in table(file)[1:])}
    paths = list(map(data_file, files))
    arguments = (
        ["link", "--left", paths[0], "--right", paths[1]] if name in LINKED else ["dedupe", "--data", *paths]
    )
    own, other = ("left_id", "right_id") if name in LINKED else ("id", "duplicate_of")
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as printed:
        output = Path(folder, "result.csv")
        with redirect_stderr(io.StringIO()), suppress(SystemExit):
            command_line([*arguments, "--id", "id", "--output", str(output), "--json", *options])
        with output.open(encoding="utf-8", newline="") as file:
            joined = [record for record in csv.DictReader(file) if record[other]]
    scored = {rows[each[own]]: (rows[each[other]], float(each["score"])) for each in joined}
    return scored, json.loads(printed.getvalue())


def own(name, *options):
    run = cache(partial(run_command, name, *options))

    def partners_at(cut):
        # A link at one cut is a link at all lower ones, so one run gives them all.
        scored, _ = run("--threshold", "0" if name in LINKED else str(cut))
        return {
            row: partner for row, (partner, score) in scored.items() if score >= cut or name not in LINKED
        }

    with without(name):
        scored, summary = run()
        found = at_both_cuts(collection(name), partners_at, summary["threshold"])
    defaults = figures(collection(name), {row: partner for row, (partner, _) in scored.items()})
    return (
        found | defaults | {"announced": round(1 - summary["expected_wrong"] / max(1, summary["joined"]), 4)}
    )


def peer(method, name):
    pool = collection(name)
    return at_both_cuts(pool, *PEERS[method](pool))


METHODS = {
    "anas": own,
    "anas_words": lambda name: own(name, "--encoder", "none"),
    **{method: partial(peer, method) for method in PEERS},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(METHODS))
    for method in parser.parse_args().methods:
        found = {}
        for name in SETS:
            found[name] = METHODS[method](name)
            print(method, name, json.dumps(found[name]), flush=True)
        print(method, "mean F1", np.mean([each["f1"] for each in found.values()]).round(4), flush=True)
        save("whole", {method: found})


if __name__ == "__main__":
    main()
