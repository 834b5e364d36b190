"""Keeps the workers busy with the scheduler's trials, and records what comes back."""

from collections.abc import Callable, Sequence

from anas.runs.checkpoints import Checkpoints
from anas.runs.jobs import Job, Result
from anas.runs.trials import Trial, trial_row
from anas.search.progress import Progress
from anas.search.scheduler import Scheduler
from anas.tasks import TASKS
from anas.workers import Workers

WAKE_SECONDS = 0.5
GRACE_SECONDS = 15.0
"""How long past the deadline a final training may take to hand in its work."""


def coordinate(
    scheduler: Scheduler, workers: Workers, checkpoints: Checkpoints, show: Callable[[Progress], None]
) -> None:
    """Run trials on the workers until the scheduler has nothing more to train, or its time is up."""
    standings = scheduler.standings
    for trial in sorted(standings.running, key=lambda trial: trial.number):
        workers.submit(trial.number, scheduler.job_to_resume(trial))
    while True:
        while workers.idle and (started := scheduler.start_next(workers.size)):
            workers.submit(started.number, started.job)
        if workers.idle and not standings.running:
            return
        if _is_overdue(scheduler):
            workers.cancel()
            return
        settled = len(scheduler.journal.settled)
        for number, result in workers.collect(WAKE_SECONDS):
            _record(scheduler, checkpoints, scheduler.journal.trials[number], result)
        show(_progress(scheduler, scheduler.journal.settled[settled:]))


def perform_all(workers: Workers, jobs: Sequence[Job]) -> list[Result]:
    """Run jobs that are not trials, such as exports, on workers that have nothing else to do."""
    for ticket, job in enumerate(jobs):
        workers.submit(ticket, job)
    return collect_all(workers, len(jobs))


def collect_all(workers: Workers, count: int) -> list[Result]:
    """Wait for the results of the first `count` tickets, and return them in order."""
    results: dict[int, Result] = {}
    while len(results) < count:
        results.update(workers.collect(WAKE_SECONDS))
    return [results[ticket] for ticket in range(count)]


def _is_overdue(scheduler: Scheduler) -> bool:
    finishing = any(trial.job.budget.seconds for trial in scheduler.standings.running)
    late = scheduler.clock() > scheduler.deadline + (GRACE_SECONDS if finishing else 0)
    return late and bool(scheduler.standings.leaders())


def _record(scheduler: Scheduler, checkpoints: Checkpoints, trial: Trial, result: Result) -> None:
    """Save a trial's result. The order of the steps ensures that a kill leaves no leader without weights."""
    standings = scheduler.standings
    leads = result.score is not None and standings.would_lead(trial, result.score)
    if leads:
        checkpoints.save(trial, result)
    scheduler.journal.settle(trial, result, scheduler.clock())
    standings.refresh()
    if leads:
        checkpoints.keep_only(standings.leaders())


def _progress(scheduler: Scheduler, finished: Sequence[Trial]) -> Progress:
    standings = scheduler.standings
    waiting = sum(trial.rung == 0 for trial in standings.running)
    leader = next(iter(standings.leaders()), None)
    best = (leader.score, scheduler.plan.configure(leader.candidate).describe()) if leader else None
    return Progress(
        elapsed=scheduler.clock(),
        limit=scheduler.journal.limit or 0.0,
        stage=scheduler.plan.stage(scheduler.rung),
        scored=len(standings.tried) - len(standings.failed) - waiting,
        failed=len(standings.failed),
        running=len(standings.running),
        best=best,
        score_name=TASKS[scheduler.plan.data.task].score_name,
        finished=[trial_row(trial, scheduler.plan.data.pairs) for trial in finished],
    )
