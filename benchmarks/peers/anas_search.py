"""A default `anas search`. It reads the file and makes the same split by itself."""

import time

import anas
from benchmarks.accuracy import search
from benchmarks.common import data_file


def fit(train, validation, deadline, folder):
    limit = f"{int(deadline - time.monotonic())}s"
    summary = search(folder / "run", data_file("quora.tsv.gz"), limit)
    matcher = anas.load(folder / "run")
    return (lambda pairs: matcher.predict_proba(pairs)[:, 1], summary["candidates"]["trained"])
