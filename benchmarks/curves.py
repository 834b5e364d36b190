"""Train every candidate of a small grid at every budget, once, for `strategies` to replay. Resumes.

ANAS_TEST_DATA=DIR python -m benchmarks.curves
"""

from dataclasses import replace
from itertools import product

from anas.runs.jobs import Training
from anas.search.ladder import Ladder
from anas.search.space import Space
from benchmarks.common import GLOVE_50, load, quora_corpus, record, save

CHOICES = {
    "blocks": [0, 1, 2, 4, 8],
    "units": [32, 64, 128, 256],
    "dropout": [0.05, 0.35],
    "learning_rate": [0.0003, 0.002, 0.01, 0.06],
}
SPACE = Space.from_dict({"base": "paper", "batch_size": 512, **CHOICES})
GRID = [SPACE.blueprint(dict(zip(CHOICES, point, strict=True))) for point in product(*CHOICES.values())]
TRAINING_PAIRS, VALIDATION_PAIRS = 131_072, 10_000
LADDER = Ladder.halving(TRAINING_PAIRS, epochs=1)


def key(blueprint, budget):
    return " ".join(str(value) for value in [*(getattr(blueprint, name) for name in CHOICES), budget.pairs])


def main():
    curves = load("curves").get("curves", {})
    jobs = [Training(blueprint=each, budget=budget, seed=0) for each in GRID for budget in LADDER.budgets]
    corpus = quora_corpus(GLOVE_50)
    subset = replace(
        corpus, train=corpus.train[:TRAINING_PAIRS], validation=corpus.validation[:VALIDATION_PAIRS]
    )
    for job, outcome in record([job for job in jobs if key(job.blueprint, job.budget) not in curves], subset):
        curves[key(job.blueprint, job.budget)] = outcome
        save("curves", {"key": [*CHOICES, "pairs"], "curves": curves})


if __name__ == "__main__":
    main()
