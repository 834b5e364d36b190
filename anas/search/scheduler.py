"""What trains next: the plan says when and for how long, and the strategy says what."""

from collections.abc import Callable, Set

from anas.errors import AnasError
from anas.runs.candidate import Candidate
from anas.runs.jobs import Training
from anas.runs.journal import Journal
from anas.runs.trials import Trial
from anas.search.plans.base import CLOSING_SECONDS, Plan, Situation
from anas.search.standings import Standings
from anas.search.strategies import Evidence, Strategy


class Scheduler:
    """Chooses the next trial, and records its start.

    It decides from the journal and the clock alone, so a new scheduler carries on where another stopped.
    With an infinite `deadline` the clock decides nothing.
    """

    def __init__(
        self,
        *,
        strategy: Strategy,
        plan: Plan,
        journal: Journal,
        clock: Callable[[], float],
        deadline: float,
        seed: int,
    ) -> None:
        self.strategy = strategy
        self.plan = plan
        self.journal = journal
        self.clock = clock
        self.deadline = deadline
        self.seed = seed
        self.standings = Standings(journal)
        self.strategy_seconds = 0.0
        # An earlier release searched wider ranges, and a strategy can place only what lies within its own.
        self._outside = {each for each in self.standings.tried if strategy.space.lacks(each)}
        this_round = journal.trials[journal.round_start :]
        self.rung = this_round[-1].rung if this_round else 0
        self._on_rung = [trial for trial in this_round if trial.rung == self.rung]

    def start_next(self, workers: int) -> Trial | None:
        """Record the start of a trial and return it; None when nothing should start now."""
        self.standings.refresh()
        situation = Situation(
            standings=self.standings,
            rung=self.rung,
            on_rung=self._on_rung,
            now=self.clock(),
            deadline=self.deadline,
            workers=workers,
            generated=self.strategy.generated,
            propose=self._propose,
        )
        step = self.plan.next_step(situation)
        if not step:
            return None
        seed = self.seed + self.plan.seed_offset(self.standings)
        job = Training(candidate=step.candidate, budget=step.budget, seed=seed)
        if step.rung != self.rung:
            self.rung = step.rung
            self._on_rung = []
        self._on_rung.append(self.journal.start(step.rung, job, situation.now))
        self.standings.refresh()
        return self._on_rung[-1]

    def job_to_resume(self, trial: Trial) -> Training:
        """The job that restarts an interrupted trial, with as much of its time as the deadline leaves."""
        left = self.deadline - self.clock() - CLOSING_SECONDS
        missing_seconds = max(0.0, (trial.job.budget.seconds or 0) - left)
        return trial.job.late_by(missing_seconds)

    def _propose(
        self, rung: int, last: bool, progress: float, passed: Set[Candidate] = frozenset()
    ) -> Candidate | None:
        scores = self.standings.scores[rung]
        if self._outside:
            scores = {each: score for each, score in scores.items() if each not in self._outside}
        before = self.clock()
        tried = self.standings.tried | passed if passed else self.standings.tried
        candidate = self.strategy.propose(
            Evidence(rung=rung, last=last, scores=scores, tried=tried, progress=progress)
        )
        self.strategy_seconds += self.clock() - before
        if candidate is not None and (not isinstance(candidate, Candidate) or candidate in tried):
            raise AnasError(
                f"the strategy {self.strategy.name} must choose an untried candidate or None, "
                f"but chose {candidate!r}."
            )
        return candidate
