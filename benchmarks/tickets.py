"""How often a Hadoop ticket finds the earlier one that it duplicates, with and without training on links.

ANAS_TEST_DATA=DIR python -m benchmarks.tickets [--time 10m] [--keep FOLDER]

The tracker is cut where half of its links have been made. `anas search --links` learns from the tickets and
the links before the cut. Each later duplicate is then looked up, with the defaults, among the tickets that
existed when it was filed.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from random import Random

import numpy as np

import anas
from anas.data.texts import TextOptions, read_texts
from benchmarks.common import data_file, save
from benchmarks.matcher.held_out import without

TOP = 10
SAMPLE = 200


def read_tickets():
    """The texts, oldest first, and the links as (earlier, later) positions among them."""
    found = read_texts(data_file("tickets/hadoop_bugs.csv"), TextOptions("Summary+Description", "Issue id"))
    created = [datetime.strptime(row[found.names.index("Created")], "%d/%b/%y %H:%M") for row in found.cells]
    _, ids, texts = zip(*sorted(zip(created, found.ids, found.texts, strict=True)), strict=True)
    with Path(data_file("tickets/hadoop_links.csv")).open(newline="") as file:
        named = [(id, other.strip()) for id, cell in csv.reader(file) for other in cell.split(",")]
    return texts, sorted({tuple(sorted(map(ids.index, link))) for link in named if set(link) <= set(ids)})


def figures(rankings, links):
    """`rankings` has the earlier tickets that each later one finds, best first."""
    tops = [rankings[later][:TOP] for _, later in links]
    places = np.array(
        [top.index(a) + 1 if a in top else np.inf for (a, _), top in zip(links, tops, strict=True)]
    )
    return {f"in_top_{top}": int((places <= top).sum()) for top in (1, 5, TOP)}


def index_matches(texts, asked, folder, **options):
    """For each ticket of `asked`, its matches. The index grows as the tracker did."""
    index = anas.Index.build(folder, texts[: asked[0]], ids=range(asked[0]), **options)
    for known, row in zip([asked[0], *asked], asked, strict=False):
        index.add(texts[known:row], ids=range(known, row))
        yield row, index.query(texts[row], top=TOP)


def index_rankings(texts, links, **options):
    with tempfile.TemporaryDirectory() as folder:
        found = index_matches(texts, sorted({later for _, later in links}), folder, **options)
        return {row: [int(match.id) for match in matches] for row, matches in found}


def with_verdicts(texts, links, unrelated, **options):
    """`figures`, and how often a text gets a likely duplicate: with a link, with none, and of `unrelated`."""
    linked = {row for link in links for row in link}
    unlinked = Random(0).sample(
        [row for row in range(len(texts) // 2, len(texts)) if row not in linked], SAMPLE
    )
    with tempfile.TemporaryDirectory() as folder:
        asked = sorted({*unlinked, *(later for _, later in links)})
        found = dict(index_matches(texts, asked, folder, **options))
        index = anas.Index(folder)
        firsts = [found[later][0] for earlier, later in links if found[later][0].id == str(earlier)]
        unrelated_firsts = [match for text in unrelated for match in index.query(text, top=1)]
        return figures(
            {row: [int(match.id) for match in matches] for row, matches in found.items()}, links
        ) | {
            "first_and_likely": sum(map(index.is_duplicate, firsts)),
            "unlinked_likely": sum(index.is_duplicate(found[row][0]) for row in unlinked) / SAMPLE,
            "unrelated_likely": sum(map(index.is_duplicate, unrelated_firsts)) / len(unrelated),
        }


def train(folder, texts, links, time):
    (folder / "tickets.json").write_text(
        json.dumps([{"id": id, "text": text} for id, text in enumerate(texts)])
    )
    (folder / "links.csv").write_text("id,duplicate id\n" + "".join(f"{b},{a}\n" for a, b in links))
    command = "search", "--data", "tickets.json", "--links", "links.csv", "--time", time, "--out", "run"
    subprocess.run([sys.executable, "-m", "anas", *command], cwd=folder, check=True)
    return folder / "run"


def compare(folder, time):
    texts, links = read_tickets()
    cut = sorted(later for _, later in links)[len(links) // 2]
    earlier, later = ([link for link in links if (link[1] >= cut) == is_later] for is_later in (False, True))
    model = anas.load(run := train(folder, texts[:cut], earlier, time))
    return {
        "time": time,
        "took": json.loads((run / "summary.json").read_text())["seconds"],
        "links": {"earlier": len(earlier), "later": len(later)},
        "say": model.say,
        "trained": figures(index_rankings(texts, later, model=model), later),
        "no_labels": figures(index_rankings(texts, later), later),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", default="10m")
    parser.add_argument("--keep", type=Path, help="An empty folder in which the run stays.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, without("hadoop"):
        save("tickets", result := compare(given.keep or Path(scratch), given.time))
    print(json.dumps(result))


if __name__ == "__main__":
    main()
