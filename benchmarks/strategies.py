"""Strategy against strategy: the real scheduler, replayed on the curves that `curves` recorded.

python -m benchmarks.strategies

Each seed searches under ever longer time limits, until its winner is in the grid's best 2%. The cost is the
training time of that search, in recorded CPU seconds. The number of trials until one of the best is first
tried shows the strategy apart from the halving.
"""

import json
import math
import sys
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from anas.runs.jobs import Result
from anas.runs.journal import Journal
from anas.search.plans.full import FullTraining
from anas.search.strategies import strategy_named
from benchmarks.common import load, save
from benchmarks.curves import GRID, PLAN, SPACE, key
from harness.replay import replay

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
    outcome, pairs = CURVES[key(job.candidate, job.budget)], job.budget.pairs
    error = "failed" if outcome["score"] is None else None
    return Result(error=error, pairs_seen=pairs, pace=pairs / outcome["seconds"], **outcome)


def search(name, predictor, seed, limit=math.inf, plan=PLAN, **options):
    journal = MemoryJournal(Path("no journal"))
    journal.open_round(limit, 0)
    strategy = strategy_named(name)(SPACE, candidates=len(GRID), seed=seed, predictor=predictor)
    return replay(strategy=strategy, plan=plan, journal=journal, perform=recorded, deadline=limit, **options)


def seconds_to_deliver(best, *contender):
    for limit in LIMITS:
        scheduler = search(*contender, limit)
        if scheduler.standings.leaders()[0].candidate in best:
            return round(scheduler.journal.elapsed, 1)
    return math.inf


def until_met(best, *contender, plan=PLAN):
    """The journal of a search that stops at its first trial of one of the best."""
    return search(*contender, plan=plan, stop=lambda trial: trial.candidate in best).journal


def trials_to_meet(best, *contender):
    trials = until_met(best, *contender).trials
    return len(trials) if trials[-1].candidate in best else math.inf


def with_interval(samples):
    """The median of bootstrap medians, and their 95% interval."""
    middle, low, high = (
        round(float(np.quantile(samples, q, method="nearest")), 2) for q in (0.5, 0.025, 0.975)
    )
    return {"median": middle, "interval": [low, high if math.isfinite(high) else None]}


def main(first_seed=0, seeds=30):
    final = {each: CURVES[key(each, PLAN.budgets[-1])]["score"] or 0 for each in GRID}
    best = set(sorted(GRID, key=final.get)[-round(0.02 * len(GRID)) :])
    random, figures, medians = np.random.default_rng(0), {}, {}

    def resampled(measure):
        values = np.array([measure(seed) for seed in range(first_seed, first_seed + seeds)])
        return int(np.isfinite(values).sum()), np.median(random.choice(values, (2000, seeds)), axis=1)

    def report(title, measure, **more):
        reached, medians[title] = resampled(measure)
        figures[title] = {
            "reached": reached,
            "seconds": with_interval(medians[title]),
            "guided_needs": with_interval(medians["guided"] / medians[title]),
            **more,
        }
        print(title, figures[title], flush=True)

    for title, contender in CONTENDERS.items():
        trials = with_interval(resampled(partial(trials_to_meet, best, *contender))[1])
        report(title, partial(seconds_to_deliver, best, *contender), trials_to_meet=trials)
    in_full = FullTraining(SPACE, PLAN.data, epochs=1)
    report(
        "grid-random, no halving",
        lambda seed: until_met(best, "grid-random", None, seed, plan=in_full).elapsed,
    )
    save("strategies", {"seeds": seeds, "strategies": figures}, range(first_seed, first_seed + seeds))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(int, sys.argv[1:]))
