"""The real scheduler on a simulated clock, with a function in place of training."""

import heapq
import math

from anas.search.scheduler import Scheduler


def replay(*, strategy, plan, journal, perform, deadline=math.inf, workers=1, stop=lambda trial: False):
    """`perform` gives a job's `Result`, whose `seconds` move the clock. Returns the scheduler."""
    now = journal.elapsed
    scheduler = Scheduler(
        strategy=strategy, plan=plan, journal=journal, clock=lambda: now, deadline=deadline, seed=0
    )
    running = []

    def begin(trial):
        result = perform(trial.job)
        heapq.heappush(running, (now + result.seconds, trial.number, result))

    for trial in scheduler.standings.running:
        begin(trial)
    while True:
        while len(running) < workers and (trial := scheduler.start_next(workers)):
            begin(trial)
        if not running:
            return scheduler
        now, number, result = heapq.heappop(running)
        journal.settle(journal.trials[number], result, now)
        scheduler.standings.refresh()
        if stop(journal.trials[number]):
            return scheduler
