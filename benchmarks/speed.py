"""Encoding and `/query`, side by side with the last release, which is taken from the history.

ANAS_TEST_DATA=DIR python -m benchmarks.speed [PART ...] [--model DIR --release-model DIR] [--peers PYTHON]

encoding: texts a second on Quora's questions, and top-1 on banking by the vectors' plain cosine. With
    --peers, a Python that has sentence-transformers[onnx,openvino] and datasets, also for its back ends.
query: requests a second from four clients, on an index of 5,000 Quora questions.
query_with_model: the same, where each release has the model of its own default search.

Each part is saved as it ends. With no PART, those that have no result yet are measured.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np

from anas.data import catalogue, hub
from anas.data.pairs import read_pairs
from anas.features.similarity import unit
from benchmarks.common import data_file, load, release_code, save
from benchmarks.peers import encoding as encoding_script
from benchmarks.service import apply_load
from benchmarks.suite.sets import SETS
from harness.serving import serving

ROOT = Path(__file__).parents[1]
INDEXED = 5000
CLIENTS = 4
WARMING_SECONDS = 3


def running(code):
    """The options of a process that imports anas from this folder."""
    return {"cwd": code, "env": os.environ | {"PYTHONPATH": str(code)}}


def encoding(release, peers):
    with Path(data_file("collections/quora/rows.csv")).open(encoding="utf-8", newline="") as file:
        questions = [row["text"] for row in csv.DictReader(file)]
    examples, intents = SETS["banking"].read("train")
    queries, truth = SETS["banking"].read("test")
    weights = str(hub.locate_model(catalogue.ENGLISH, catalogue.Form.WEIGHTS))
    job = {"timed": questions, "judged": examples + queries, "weights": weights}

    def measured(way, python, code):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "job.json").write_text(json.dumps(job))
            command = [python, "-P", encoding_script.__file__, way, folder]
            # A back end may lack its library or its file.
            if subprocess.run(command, check=python != peers, **running(code)).returncode:
                return None
            encoded = dict(np.load(Path(folder, "encoded.npz")))
        stored, asked = np.split(unit(encoded["vectors"].astype(np.float32)), [len(examples)])
        return {
            "texts_a_second": round(len(questions) / float(encoded["seconds"])),
            "banking_top_1": round(float(np.mean(intents[(asked @ stored.T).argmax(axis=1)] == truth)), 4),
        }

    return {
        "release": measured("release", sys.executable, release),
        "anas": measured("anas", sys.executable, ROOT),
        "peers": {way: measured(way, peers, ROOT) for way in encoding_script.BACK_ENDS if peers},
    }


def indexed_and_asked():
    """The first questions of some pairs, and the second ones, of which about a third have a match."""
    pairs = read_pairs(data_file("quora.tsv.gz"))
    partners = dict(zip(pairs.left, pairs.right, strict=True))
    indexed = Random(0).sample(sorted(partners), INDEXED)
    return indexed, [partners[text] for text in indexed]


def served(code, model, texts, seconds, requests):
    """Index the texts, and load the service with each of `requests`, which are keys beside the text."""
    indexed, asked = texts
    unasked = cycle(asked)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "questions.jsonl")
        source.write_text("".join(json.dumps({"question": text}) + "\n" for text in indexed))
        index = Path(folder, "index")
        arguments = ["index", *([model.resolve()] if model else []), "--data", source, "--out", index]
        subprocess.run([sys.executable, "-m", "anas", *arguments], check=True, **running(code))
        with serving(index, **running(code)) as (process, url):

            def under_load(keys, duration):
                return apply_load(
                    process, url, "/query", lambda: {"text": next(unasked), **keys}, CLIENTS, duration
                )

            under_load({}, WARMING_SECONDS)
            return {name: under_load(keys, seconds) for name, keys in requests.items()}


def query(release, seconds, model=None, release_model=None):
    """The release gives no reasons."""
    texts = indexed_and_asked()
    figures = served(release, release_model, texts, seconds, {"release": {}})
    return figures | served(ROOT, model, texts, seconds, {"anas": {}, "no_reasons": {"reasons": False}})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--release-model", type=Path)
    parser.add_argument("--peers", metavar="PYTHON", type=os.path.abspath)
    parser.add_argument("--seconds", type=float, default=12, help="of each load")
    given = parser.parse_args()
    parts = {
        "encoding": lambda release: encoding(release, given.peers),
        "query": lambda release: query(release, given.seconds),
    }
    if given.model and given.release_model:
        parts["query_with_model"] = lambda release: query(
            release, given.seconds, given.model, given.release_model
        )
    if unknown := set(given.parts) - parts.keys():
        parser.error(f"{', '.join(unknown)}: no such part, or it needs --model and --release-model")
    with release_code() as release:
        for name in given.parts or [name for name in parts if name not in load("speed")]:
            figures = parts[name](release)
            save("speed", {name: figures})
            print(name, json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
