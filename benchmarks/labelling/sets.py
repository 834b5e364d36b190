"""The ten whole collections, whose true groups stand in for a person's answers."""

import csv
from pathlib import Path
from random import Random

import numpy as np

from anas.api.label import scored_collection_of
from anas.data.options import TextOptions
from anas.data.texts import read_texts
from anas.labelling.rows import Rows
from anas.matching.linking import NO_LINK
from anas.matching.pipeline import Pipeline
from benchmarks.matcher.pools import LINKED, table


class Truth:
    """Some files as `anas label` reads and scores them, and the true group of each row."""

    def __init__(self, files, groups, folder):
        tables = []
        for number, rows in enumerate(files):
            path = Path(folder, f"{number}.csv")
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(rows)
            tables.append(read_texts(path, TextOptions(id="id")))
        self.rows = Rows(tables)
        self.scored = scored_collection_of(self.rows, Pipeline())
        self.groups = np.array([groups.get(id, id) for id in self.rows.ids])

    def is_same(self, pair):
        return self.groups[pair[0]] == self.groups[pair[1]]

    def figures(self, decision):
        """In percent. Precision is of the rows that are joined, and recall of those that should be."""
        if self.rows.are_two_files:
            partners = decision.links(len(self.rows.spans[0])).partners
            wanted = np.isin(self.groups[self.rows.is_left], self.groups[self.rows.is_right]).sum()
        else:
            partners = decision.groups().partners
            wanted = len(self.groups) - len(set(self.groups))
        joined = np.flatnonzero(partners != NO_LINK)
        right = (self.groups[joined] == self.groups[partners[joined]]).sum()
        return {
            "precision": 100 * right / max(1, len(joined)),
            "recall": 100 * right / wanted,
            "f1": 200 * right / (len(joined) + wanted),
        }


def whole(name, folder):
    return Truth(*_read(name), folder)


def halves(name, folder):
    """Two collections of a kind, with no row and no true group in common."""
    files, groups = _read(name)
    names = sorted({groups.get(row[0], row[0]) for rows in files for row in rows[1:]})
    first = set(Random(0).sample(names, len(names) // 2))

    def half(is_first):
        return [
            [header, *(row for row in rows if (groups.get(row[0], row[0]) in first) == is_first)]
            for header, *rows in files
        ]

    return [Truth(half(is_first), groups, folder) for is_first in (True, False)]


def _read(name):
    parts = ("left", "right") if name in LINKED else ("rows",)
    files = [table(f"collections/{name}/{part}.csv") for part in parts]
    return files, dict(table(f"collections/{name}/true.csv")[1:])
