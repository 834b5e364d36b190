"""How long a query and a change of one text take in an index of 500,000 of Quora's questions.

ANAS_TEST_DATA=DIR python -m benchmarks.index FOLDER

The index is built with the defaults, unless FOLDER holds it already. No text that is asked or added is in it.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from anas import Index
from anas.data.pairs import read_pairs
from benchmarks.common import data_file, save
from benchmarks.dedupe import many_texts

SIZE, QUERIES, CHANGES = 500_000, 500, 100


def milliseconds(work, items):
    times = []
    for item in items:
        started = time.perf_counter()
        work(item)
        times.append(1000 * (time.perf_counter() - started))
    return {"median": round(np.median(times), 1), "p95": round(np.quantile(times, 0.95), 1)}


def main():
    folder, texts = (
        Path(sys.argv[1]),
        many_texts(read_pairs(data_file("quora.tsv.gz")), SIZE + QUERIES + CHANGES),
    )
    index = Index(folder) if folder.exists() else Index.build(folder, texts[:SIZE])
    asked, new = texts[SIZE : SIZE + QUERIES], {f"new-{n}": text for n, text in enumerate(texts[-CHANGES:])}
    figures = {
        "texts": len(index),
        "megabytes": round(sum(file.stat().st_size for file in folder.rglob("*")) / 1e6),
        "query": milliseconds(index.query, asked),
        "add": milliseconds(lambda id: index.add([new[id]], ids=[id]), new),
        "remove": milliseconds(index.remove, new),
    }
    save("index", figures)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
