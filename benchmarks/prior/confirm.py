"""The replay's claims in real searches, each with a prior that was fitted without its set.

ANAS_TEST_DATA=DIR python -m benchmarks.prior.confirm SET...

A search has one worker, and starts no candidate once its trials have used their seconds.
"""

import sys

import numpy as np

import anas
from anas.data.pairs import read_pairs
from anas.search.prior.features import FAMILIES
from anas.search.strategies.guided import Guided
from anas.search.strategies.random import Random
from benchmarks.common import data_file, save
from benchmarks.prior.fit import fit
from benchmarks.prior.replay import RANDOM_TIME
from benchmarks.prior.table import recordings

PAIRS = 1200


def search(name, strategy, goes_on):
    """`goes_on` is given the strategy, its evidence, and the seconds that the trials have taken."""
    seconds = []

    class Limited(strategy):
        def propose(self, evidence):
            return super().propose(evidence) if goes_on(self, evidence, sum(seconds)) else None

    pairs = read_pairs(data_file(f"suite/{name}/train.csv")).take(np.arange(PAIRS))
    summary = anas.search(
        pairs.texts(),
        pairs.labels,
        test=data_file(f"suite/{name}/test.csv"),
        families=FAMILIES,
        strategy=Limited,
        encoder="none",
        embeddings="corpus",
        time="none",
        workers=1,
        baselines=False,
        on_trial=lambda trial: seconds.append(trial["seconds"]),
        verbose=False,
    ).summary
    figures = {key: round(summary["test"][key], 4) for key in ("log_loss", "auc", "accuracy")}
    return figures | {"seconds": round(sum(seconds), 1), "candidates": len(seconds)}


def compare(name):
    prior = fit([each for each in recordings() if each.source != name])

    class LeftOut(Guided):
        @classmethod
        def prior(cls):
            return prior

    starters = search(name, Random, lambda own, evidence, _: len(evidence.tried) < len(own.space.starters))
    return {
        "starters": starters,
        "guided": search(name, LeftOut, lambda _, __, used: used < starters["seconds"]),
        "random": search(name, Random, lambda _, __, used: used < RANDOM_TIME * starters["seconds"]),
    }


if __name__ == "__main__":
    for name in sys.argv[1:]:
        save("prior", {f"real {name}": compare(name)})
