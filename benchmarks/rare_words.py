"""What it costs that a model holds no rare word, measured with the cheap families on the suite.

ANAS_TEST_DATA=DIR python -m benchmarks.rare_words

Word vectors are learned from the training text and no encoder helps, which is where the rule takes most away.
Each family's first starter trains, and is scored once, at the end, on the suite's test part.
"""

from statistics import mean
from unittest.mock import patch

from anas.api.known_duplicates import Known, drawn_pairs
from anas.data.options import ReadOptions
from anas.dataset import encoding
from anas.dataset.dataset import Dataset, DataSettings
from anas.families.networks.features import FeatureNetwork
from anas.families.networks.words import WordNetwork
from anas.families.trees.family import Trees
from anas.runs.jobs import Budget, Training
from anas.tools.clock import Stopwatch
from anas.training.loading import warm_up
from anas.training.trainer import Monitor
from benchmarks.common import save
from benchmarks.suite.sets import SETS

SEEDS = (0, 1, 2)
EPOCHS = 3
MOST_PAIRS = 15_000


def read(data):
    if data.figure == "top-1":
        # Its test part has single texts, so the queries that a search holds out stand in for it.
        known = Known(False, "text", "group", None, None, None, None)
        parts = {"data": drawn_pairs(data.path("train"), None, known, ReadOptions(), seed=0)[0]}
    else:
        parts = {"data": data.path("train"), "validation": data.path("test")}
    settings = DataSettings(**parts, reading=ReadOptions(task="auto"), embeddings="corpus")
    return Dataset.read(settings, Stopwatch())


def score(family, corpus, seed):
    pairs = min(EPOCHS * len(corpus.train), MOST_PAIRS)
    budget = Budget(pairs=pairs, batch_size=64, validation_pairs=len(corpus.validation))
    return family.train(
        Training(candidate=family.candidate, budget=budget, seed=seed), corpus, Monitor()
    ).score


def measure(data):
    dataset = read(data)
    corpora = {"rule": dataset.encode(Stopwatch(), wide=True).corpus}
    with patch.object(encoding, "LEAST_TEXTS", 1):
        corpora["all_words"] = dataset.encode(Stopwatch(), wide=True).corpus
    corpus = corpora["rule"]
    figures = {
        "figure": dataset.task.score_name,
        "noise": dataset.task.noise(corpus.targets(corpus.validation)),
    }
    for kind in (Trees, FeatureNetwork, WordNetwork):
        family = kind.starters(corpus.profile)[0]
        figures[kind.name] = {
            name: round(mean(score(family, each, seed) for seed in SEEDS), 4)
            for name, each in corpora.items()
        }
    print(data.name, figures, flush=True)
    return figures


if __name__ == "__main__":
    warm_up()
    save("rare_words", {"sets": {name: measure(data) for name, data in SETS.items()}}, SEEDS)
