"""Encoding, `/query`, `predict` and `dedupe`, side by side with the last release, taken from the history.

ANAS_TEST_DATA=DIR python -m benchmarks.speed [PART ...] [--peers PYTHON] [--kept DIR] [--run-seconds N]

encoding: texts a second on Quora's questions, and top-1 on banking by the vectors' plain cosine. With
    --peers, a Python that has sentence-transformers[onnx,openvino] and datasets>=3.5, also for its back
    ends, and for the int8 graph of anas in OpenVINO.
query: requests a second from four clients, on an index of 5,000 Quora questions.
query_with_model: the same, where each release has the model of its own default search on 4,000 other Quora
    pairs. Those searches take --run-seconds each, and stay in the folder --kept.
dedupe_with_model: seconds and F1 with those models, on 5,000 Quora questions whose groups are known.
predict: seconds of `predict --data` on three of the suite's test files, and what the cascade loses. --kept
    is the folder that `benchmarks.suite --keep` has filled, with runs of --run-seconds.

Each part is saved as it ends. With no PART, those that have no result yet are measured.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import geometric_mean, median

import numpy as np

from anas.data import catalogue, hub
from anas.data.pairs import read_pairs
from anas.dataset.splits import split_pairs
from anas.features.similarity import unit
from anas.matching.grouping import components
from anas.retrieval.encoders.choice import choose_encoder
from benchmarks.common import cold_cache, data_file, load, release_code, save
from benchmarks.load import apply_load
from benchmarks.peers import encoding as encoding_script
from benchmarks.suite.sets import SETS
from harness.serving import serving

ROOT = Path(__file__).parents[1]
INDEXED = 5000
LABELLED = 4000
CLIENTS = 4
WARMING_SECONDS = 6
PREDICTED_SETS = ("mrpc", "paws", "abt-buy")


def running(code):
    """The options of a process that imports anas from this folder."""
    return {"cwd": code, "env": os.environ | {"PYTHONPATH": str(code)}}


def timed_table(code, *arguments):
    """Run a command of the anas in `code`, with a cold cache. Returns its seconds, and its table's rows."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output.csv")
        command = [sys.executable, "-m", "anas", *arguments, "--output", output]
        environment = cold_cache(folder) | {"PYTHONPATH": str(code)}
        started = time.monotonic()
        subprocess.run(command, check=True, cwd=code, env=environment)
        seconds = time.monotonic() - started
        with output.open(encoding="utf-8", newline="") as file:
            return seconds, list(csv.DictReader(file))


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
            if way == encoding_script.OWN_GRAPH:
                choose_encoder(encoding_script.MODEL, []).save(Path(folder))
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
        "own_graph_in_openvino": peers and measured(encoding_script.OWN_GRAPH, peers, ROOT),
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


def grouped_questions():
    """The questions of some test pairs, each with the group that all of Quora's duplicates give it."""
    pairs = read_pairs(data_file("quora.tsv.gz"))
    numbers = {text: number for number, text in enumerate(dict.fromkeys([*pairs.left, *pairs.right]))}
    left, right = (np.array([numbers[text] for text in side]) for side in (pairs.left, pairs.right))
    groups = components(len(numbers), left[pairs.labels == 1], right[pairs.labels == 1])
    drawn = np.random.default_rng(0).permutation(split_pairs(pairs, 0).test)
    texts = list(dict.fromkeys(side[row] for row in drawn for side in (pairs.left, pairs.right)))[:INDEXED]
    # Sorted, since the two texts of a pair would stand side by side.
    return {text: int(groups[numbers[text]]) for text in sorted(texts)}


def quora_models(release, kept, run_seconds):
    """Our run and the release's. Their pairs share no text with the questions that are deduplicated."""
    source = kept.resolve() / "quora-pairs.csv"
    if not source.exists():
        pairs = read_pairs(data_file("quora.tsv.gz"))
        held_out = grouped_questions().keys()
        labelled = zip(pairs.left, pairs.right, pairs.labels.tolist(), strict=True)
        rows = [row for row in labelled if row[0] not in held_out and row[1] not in held_out]
        with source.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text1", "text2", "label"), *Random(0).sample(rows, LABELLED)])
    runs = {
        code: source.with_name(f"quora_{way}_{run_seconds}s")
        for way, code in [("anas", ROOT), ("release", release)]
    }
    for code, run in runs.items():
        if not (run / "summary.json").exists():
            options = "--data", source, "--time", f"{run_seconds}s", "--out", run, "--resume"
            subprocess.run([sys.executable, "-m", "anas", "search", *options], check=True, **running(code))
    return runs.values()


def dedupe_with_model(release, model, release_model):
    """A removed row is right if `duplicate_of` is of its group. Pairs with no label count as different."""
    groups = grouped_questions()
    truth = list(groups.values())
    removable = len(truth) - len(set(truth))

    def measured(code, model, source):
        seconds, rows = timed_table(code, "dedupe", model.resolve(), "--data", source)
        removed = [row for row in rows if row["duplicate_of"]]
        right = sum(truth[int(row["id"])] == truth[int(row["duplicate_of"])] for row in removed)
        return {
            "seconds": round(seconds, 1),
            "precision": round(right / max(1, len(removed)), 4),
            "recall": round(right / removable, 4),
            "f1": round(2 * right / (len(removed) + removable), 4),
        }

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "questions.jsonl")
        rows = ({"id": number, "question": text} for number, text in enumerate(groups))
        source.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return {"release": measured(release, release_model, source), "anas": measured(ROOT, model, source)}


def predicted(code, run, data, *options, turns):
    """The median time of the whole command, and the set's figure."""
    results = [timed_table(code, "predict", run, "--data", data.path("test"), *options) for _ in range(turns)]
    answers = np.array([int(row["predicted"]) for row in results[0][1]])
    return {
        "seconds": round(median(seconds for seconds, _ in results), 2),
        "figure": round(data.judge(data.read("test")[1], answers), 4),
    }


def predict(release, kept, run_seconds, turns):
    sets = {}
    for name in PREDICTED_SETS:
        ours, theirs = (kept.resolve() / f"{name}_{way}_{run_seconds}s_0/run" for way in ("anas", "release"))
        sets[name] = {
            "release": predicted(release, theirs, SETS[name], turns=turns),
            "anas": predicted(ROOT, ours, SETS[name], turns=turns),
            "whole": predicted(ROOT, ours, SETS[name], "--whole", turns=1),
        }
    ratios = [each["release"]["seconds"] / each["anas"]["seconds"] for each in sets.values()]
    return {"run_seconds": run_seconds, "sets": sets, "times_the_release": round(geometric_mean(ratios), 2)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--peers", metavar="PYTHON", type=os.path.abspath)
    parser.add_argument("--seconds", type=float, default=12, help="of each load")
    parser.add_argument("--kept", type=Path)
    parser.add_argument("--run-seconds", type=int, default=300, help="the budget of the kept runs")
    parser.add_argument("--turns", type=int, default=1, help="of each `predict`; the median counts")
    given = parser.parse_args()
    parts = {
        "encoding": lambda release: encoding(release, given.peers),
        "query": lambda release: query(release, given.seconds),
    }
    if given.kept:
        models = partial(quora_models, kept=given.kept, run_seconds=given.run_seconds)
        parts["query_with_model"] = lambda release: query(release, given.seconds, *models(release))
        parts["dedupe_with_model"] = lambda release: dedupe_with_model(release, *models(release))
        parts["predict"] = lambda release: predict(release, given.kept, given.run_seconds, given.turns)
    if unknown := set(given.parts) - parts.keys():
        parser.error(f"{', '.join(unknown)}: no such part, or it needs --kept")
    with release_code() as release:
        for name in given.parts or [name for name in parts if name not in load("speed")]:
            figures = parts[name](release)
            save("speed", {name: figures})
            print(name, json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
