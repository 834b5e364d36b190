"""Does the first rung predict a longer training? Resumes from its result file.

ANAS_TEST_DATA=DIR python -m benchmarks.first_rung
"""

import numpy as np
from scipy.stats import spearmanr

from anas.dataset.corpus import DataProfile
from anas.runs.jobs import Budget, Training
from anas.search.plans.rungs import Rungs
from anas.search.space_files import load_space
from benchmarks.common import load, quora_corpus, record, save

CANDIDATES = 30
HALVING = Rungs(load_space("paper"), DataProfile(pairs=300_000), epochs=50, caches=True).budgets
# The yardstick takes no shortcut: the candidate's own batch size and learning rate.
BUDGETS = {"first": HALVING[0], "yardstick": Budget(pairs=200_000, validation_pairs=10_000)}


def correlation(rows):
    short, long = ([row[name]["score"] or 0 for row in rows] for name in ("first", "yardstick"))
    return round(float(spearmanr(short, long).statistic), 3)


def main():
    space, random = load_space("paper"), np.random.default_rng(1)
    candidates = [space.draw(random) for _ in range(CANDIDATES)]
    rows = load("first_rung").get("candidates") or [candidate.to_dict() for candidate in candidates]
    missing = {
        Training(candidate=candidate, budget=budget, seed=0): (row, name)
        for name, budget in BUDGETS.items()
        for candidate, row in zip(candidates, rows, strict=True)
        if name not in row
    }
    if missing:
        for job, outcome in record(list(missing), quora_corpus()):
            row, name = missing[job]
            row[name] = outcome
            save("first_rung", {"candidates": rows})

    better_half = sorted(rows, key=lambda row: -(row["yardstick"]["score"] or 0))[: len(rows) // 2]
    figures = {"spearman": correlation(rows), "spearman_in_better_half": correlation(better_half)}
    save("first_rung", figures | {"candidates": rows})
    print(figures)


if __name__ == "__main__":
    main()
