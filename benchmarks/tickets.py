"""Hadoop's tickets, each of which is looked up among those that existed when it was filed."""

import csv
import tempfile
from datetime import datetime
from pathlib import Path
from random import Random

import numpy as np

import anas
from anas.data.options import TextOptions
from anas.data.texts import read_texts
from benchmarks.common import data_file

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
        yield row, index.query(texts[row], top=TOP, reasons=False)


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
