"""Train every candidate of a small grid at every budget, once, for `strategies` to replay. Resumes.

ANAS_TEST_DATA=DIR python -m benchmarks.curves
"""

from dataclasses import replace
from itertools import product

from anas.dataset.corpus import DataProfile
from anas.runs.jobs import Training
from anas.search.plans.rungs import Rungs
from anas.search.space_files import load_space
from benchmarks.common import GLOVE_50, load, quora_corpus, record, save

CHOICES = {
    "blocks": [0, 1, 2, 4, 8],
    "units": [32, 64, 128, 256],
    "dropout": [0.05, 0.35],
    "learning_rate": [0.0003, 0.002, 0.01, 0.06],
}
SPACE = load_space({"base": "paper", "batch_size": 512, **CHOICES})
GRID = [
    SPACE.families["words"].candidate(dict(zip(CHOICES, point, strict=True)))
    for point in product(*CHOICES.values())
]
TRAINING_PAIRS, VALIDATION_PAIRS = 131_072, 10_000
PLAN = Rungs(SPACE, DataProfile(pairs=TRAINING_PAIRS), epochs=1, caches=True)


def key(candidate, budget):
    return " ".join(str(value) for value in [*(candidate[name] for name in CHOICES), budget.pairs])


def main():
    curves = load("curves").get("curves", {})
    jobs = [Training(candidate=each, budget=budget, seed=0) for each in GRID for budget in PLAN.budgets]
    corpus = quora_corpus(GLOVE_50)
    subset = replace(
        corpus, train=corpus.train[:TRAINING_PAIRS], validation=corpus.validation[:VALIDATION_PAIRS]
    )
    for job, outcome in record([job for job in jobs if key(job.candidate, job.budget) not in curves], subset):
        curves[key(job.candidate, job.budget)] = outcome
        save("curves", {"key": [*CHOICES, "pairs"], "curves": curves})


if __name__ == "__main__":
    main()
