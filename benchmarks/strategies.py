"""Strategy against strategy: the real scheduler, replayed on the curves that `curves` recorded.

python -m benchmarks.strategies

Each seed searches under ever longer time limits, until its winner is in the grid's best 2%. The cost is the
training time of that search, in recorded CPU seconds.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from anas.jobs import Result
from anas.runs.journal import Journal
from anas.search.strategies import make_strategy
from benchmarks.common import load, save
from benchmarks.curves import GRID, LADDER, SPACE, key
from benchmarks.replay import replay

CURVES = load("curves")["curves"]
LIMITS = [round(12 * 1.3**step) for step in range(16)]
CONTENDERS = {
    "guided": ("guided", "svm"),
    "guided, no predictor": ("guided", None),
    "evolution": ("evolution", "svm"),
    "tpe": ("tpe", None),
    "grid-random": ("grid-random", None),
    "random": ("random", None),
}


class MemoryJournal(Journal):
    def _append(self, event, elapsed, **details):
        self._apply(json.loads(json.dumps({"event": event, "elapsed": elapsed, **details})))


def recorded(job):
    """A final training is charged in full, even where the real one would be squeezed into the limit."""
    outcome, pairs = CURVES[key(job.blueprint, job.budget)], job.budget.pairs
    error = "failed" if outcome["score"] is None else None
    return Result(error=error, pairs_seen=pairs, pace=pairs / outcome["seconds"], **outcome)


def cost_to_reach(best, name, predictor, seed):
    for limit in LIMITS:
        journal = MemoryJournal(Path("no journal"))
        journal.open_round(limit, 0)
        strategy = make_strategy(name, SPACE, candidates=len(GRID), seed=seed, predictor=predictor)
        scheduler = replay(
            strategy=strategy, ladder=LADDER, journal=journal, perform=recorded, deadline=limit
        )
        if scheduler.standings.leaders()[0].blueprint in best:
            return round(journal.elapsed, 1)
    return math.inf


def with_interval(samples):
    """The median of bootstrap medians, and their 95% interval."""
    middle, low, high = (
        round(float(np.quantile(samples, q, method="nearest")), 2) for q in (0.5, 0.025, 0.975)
    )
    return {"median": middle, "interval": [low, high if math.isfinite(high) else None]}


def main(first_seed=0, seeds=30):
    final = {each: CURVES[key(each, LADDER.budgets[-1])]["score"] or 0 for each in GRID}
    best = set(sorted(GRID, key=final.get)[-round(0.02 * len(GRID)) :])
    random, figures, medians = np.random.default_rng(0), {}, {}
    for title, (name, predictor) in CONTENDERS.items():
        costs = np.array([cost_to_reach(best, name, predictor, first_seed + seed) for seed in range(seeds)])
        medians[title] = np.median(random.choice(costs, (2000, seeds)), axis=1)
        figures[title] = {"reached": int(np.isfinite(costs).sum()), "seconds": with_interval(medians[title])}
        figures[title]["guided_needs"] = with_interval(medians["guided"] / medians[title])
        print(title, figures[title], flush=True)
    whole_grid = sum(CURVES[key(each, LADDER.budgets[-1])]["seconds"] for each in GRID)
    save("strategies", {"seeds": seeds, "whole_grid_seconds": round(whole_grid), "strategies": figures})


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(int, sys.argv[1:]))
