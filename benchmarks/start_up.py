"""Seconds from the command's start until a first candidate has been trained and scored, on Quora.

ANAS_TEST_DATA=DIR python -m benchmarks.start_up

That bounds the time to the first training step from above. The large file has GloVe's real size, with
random values; its first parse is timed apart.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from anas.data.vectors import open_vectors
from benchmarks.common import GLOVE_50, GLOVE_300, data_file, save
from harness.searching import Search

WORDS, DIMENSIONS = 400_000, 300


def generate(path):
    real = open_vectors(data_file(GLOVE_50)).words
    words = real + [f"word{number}" for number in range(WORDS - len(real))]
    values = np.random.default_rng(0).normal(scale=0.4, size=(1000, DIMENSIONS))
    rows = [" ".join(f"{value:.5f}" for value in row) for row in values]
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{word} {rows[number % 1000]}\n" for number, word in enumerate(words))


def first_result(folder, vectors):
    search = Search(folder, data_file("quora.tsv.gz"), candidates=2000, epochs=50)
    started = time.monotonic()
    process = search.start("--embeddings", vectors, "--space", "paper", "--workers", 2, "--time", "30m")
    search.wait_for_results(process, 1)
    seconds = time.monotonic() - started
    assert search.events("finish"), process.communicate()
    process.kill()
    return round(seconds, 1)


def main(folder):
    os.environ["ANAS_CACHE"] = str(folder / "cache")
    generate(large := folder / "glove.txt")
    open_vectors(data_file(GLOVE_300))
    started = time.monotonic()
    open_vectors(large)
    figures = {
        "first_parse_seconds": round(time.monotonic() - started, 1),
        "subset_seconds": first_result(folder / "subset", data_file(GLOVE_300)),
        "full_size_seconds": first_result(folder / "large", large),
    }
    save("start_up", figures)
    print(figures)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
