"""How often a Hadoop ticket finds the earlier ticket that it duplicates, in an index with a model.

ANAS_TEST_DATA=DIR python -m benchmarks.tickets [--time 2m]

Groups of duplicates are dealt into folds. For each fold, `anas pairs` and `anas search` learn from an export
without its links and without its later tickets, and the model is judged on those links.

"earlier" ranks the tickets that existed at the time, as a tracker would; "all" ranks the whole export.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from anas.collection.index.index import Index
from anas.data.texts import TextOptions, read_texts
from benchmarks.common import GLOVE_50, data_file, save

FOLDS = 3
DEPTH = 300
"""Matches asked for, so that enough earlier tickets are among them."""


def read_tickets():
    """The texts, oldest first, and the links as (earlier, later) positions among them."""
    found = read_texts(data_file("tickets/hadoop_bugs.csv"), TextOptions("Summary+Description", "Issue id"))
    created = [datetime.strptime(row[found.names.index("Created")], "%d/%b/%y %H:%M") for row in found.cells]
    _, ids, texts = zip(*sorted(zip(created, found.ids, found.texts, strict=True)), strict=True)
    with Path(data_file("tickets/hadoop_links.csv")).open(newline="") as file:
        named = [(id, other.strip()) for id, cell in csv.reader(file) for other in cell.split(",")]
    return texts, sorted({tuple(sorted(map(ids.index, link))) for link in named if set(link) <= set(ids)})


def places(ranking, links):
    """For each link, the earlier ticket's place from 1 among the earlier tickets, and among all."""
    found = []
    for earlier, later in links:
        ranked = [row for row in ranking(later) if row != later]
        among = ([row for row in ranked if row < later], ranked)
        found.append([rows.index(earlier) + 1 if earlier in rows else np.inf for rows in among])
    return found


def figures(found):
    return {
        among: {
            **{f"in_top_{top}": int((column <= top).sum()) for top in (1, 5, 10)},
            "mean_reciprocal_rank": round((1 / column).mean(), 3),
        }
        for among, column in zip(("earlier", "all"), np.transpose(found), strict=True)
    }


@contextmanager
def index_ranking(texts, **options):
    with tempfile.TemporaryDirectory() as folder:
        index = Index.build(folder, texts, ids=range(len(texts)), **options)
        yield lambda row: [int(match.id) for match in index.query(texts[row], top=DEPTH, exclude=row)]


def trained(texts, links, time):
    links = np.array(links)
    graph = csr_matrix((np.ones(len(links)), links.T), (len(texts),) * 2)
    groups = np.unique(connected_components(graph, directed=False)[1][links[:, 0]], return_inverse=True)[1]
    found = []
    for fold in range(FOLDS):
        held = groups % FOLDS == fold
        with tempfile.TemporaryDirectory() as folder:
            model = train(Path(folder), texts, links[~held], set(links[held, 1]), time)
            with index_ranking(texts, model=model) as ranking:
                found += places(ranking, links[held].tolist())
    return {"folds": FOLDS, "time": time, **figures(found)}


def train(folder, texts, links, hidden, time):
    tickets = [{"id": row, "text": text} for row, text in enumerate(texts) if row not in hidden]
    (folder / "tickets.json").write_text(json.dumps(tickets))
    (folder / "links.csv").write_text("id,duplicate id\n" + "".join(f"{b},{a}\n" for a, b in links))
    for command in (
        ["pairs", "--data", "tickets.json", "--links", "links.csv", "--output", "pairs.csv"],
        [
            "search",
            "--data",
            "pairs.csv",
            "--out",
            "run",
            "--time",
            time,
            "--embeddings",
            data_file(GLOVE_50),
        ],
    ):
        subprocess.run([sys.executable, "-m", "anas", *command], cwd=folder, check=True)
    return folder / "run"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", default="2m", help="of each fold's search")
    save("tickets", result := trained(*read_tickets(), parser.parse_args().time))
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
