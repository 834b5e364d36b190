"""Two things that could flatter or harm a search unnoticed, measured with boosted trees on the suite.

ANAS_TEST_DATA=DIR python -m benchmarks.preparation

`prepared` and `as_written` score the suite's test part with and without text preparation. `before` and
`inside` cross-validate with the vocabulary and its rarities fitted before folding, and inside each fold.
"""

from dataclasses import replace
from statistics import mean

import numpy as np

from anas.data.options import ReadOptions
from anas.dataset.dataset import Dataset, DataSettings
from anas.dataset.splits import Split, folds_by_question
from anas.families.trees.family import Trees
from anas.runs.jobs import Budget, Training
from anas.tools.clock import Stopwatch
from anas.training.trainer import Monitor
from benchmarks.common import GLOVE_300, data_file, save
from benchmarks.suite.sets import SETS

FOLDED = ("mrpc", "medical", "paws")


def encode(dataset, **options):
    return dataset.encode(Stopwatch(), wide=True, **options).corpus


def score(corpus):
    job = Training(candidate=Trees().candidate, budget=Budget(pairs=len(corpus.train)), seed=0)
    return round(Trees().train(job, corpus, Monitor()).score, 4)


def measure(data):
    parts = {"data": data.path("train"), "validation": data.path("test")}
    # Trees read no word vectors, and a file's are quicker to get than learned ones.
    settings = DataSettings(**parts, reading=ReadOptions(task="auto"), embeddings=data_file(GLOVE_300))
    dataset = Dataset.read(settings, Stopwatch())
    corpus = encode(dataset)
    figures = {"prepared": score(corpus), "as_written": score(encode(dataset, prepared=False))}
    if data.name in FOLDED:
        rows = dataset.split.train
        folds = folds_by_question(dataset.pairs, rows, 4, seed=0).folds
        splits = [Split(rows[folds != fold], rows[folds == fold], rows[:0]) for fold in np.unique(folds)]
        figures["before"] = mean(
            score(replace(corpus, folds=folds).without_fold(n)) for n in np.unique(folds)
        )
        figures["inside"] = mean(score(encode(replace(dataset, split=split))) for split in splits)
    print(data.name, figures, flush=True)
    return {"figure": dataset.task.score_name, **figures}


if __name__ == "__main__":
    save(
        "preparation",
        {"sets": {name: measure(data) for name, data in SETS.items() if data.figure != "top-1"}},
    )
