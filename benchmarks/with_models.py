"""Whole collections with a trained model and with none. The general matcher has not seen the set.

ANAS_TEST_DATA=DIR python -m benchmarks.with_models

Two short searches learn from labelled pairs that share no text with the sets. Their runs wait in
runs/with-models. Each model is also given a set of another kind, on which it should do no harm.
"""

import json
from pathlib import Path
from random import Random

import anas
from anas.data.pairs import read_pairs
from benchmarks.common import data_file, save
from benchmarks.matcher.held_out import without
from benchmarks.matcher.pools import collection
from benchmarks.whole import figures, run_command

FOLDER = Path("runs", "with-models")
MOST_PAIRS = 30_000
TRIALS = {"quora": ("quora.tsv.gz", "restaurants"), "mrpc": ("suite/mrpc/train.csv", "cora")}


def trained(name, file):
    if not (FOLDER / name / "model").exists():
        pairs = read_pairs(data_file(file))
        held_out = {text for (text,) in collection(name).rows}
        labelled = zip(pairs.left, pairs.right, pairs.labels.tolist(), strict=True)
        rows = [row for row in labelled if held_out.isdisjoint(row[:2])]
        rows = Random(0).sample(rows, min(len(rows), MOST_PAIRS))
        anas.search(rows, time="90s", families="trees", out=FOLDER / name)
    return FOLDER / name


def measured(name, *model):
    with without(name):
        scored, _ = run_command(name, *map(str, model))
    return figures(collection(name), {row: partner for row, (partner, _) in scored.items()})


def main():
    for source, (file, other) in TRIALS.items():
        model = trained(source, file)
        found = {name: {"none": measured(name), "model": measured(name, model)} for name in (source, other)}
        save("with_models", {source: {"say": anas.load(model).say, "sets": found}})
        print(source, json.dumps(found), flush=True)


if __name__ == "__main__":
    main()
