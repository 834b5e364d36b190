"""Who leads on each rung, as the journal tells it."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from anas.runs.blueprint import Blueprint
from anas.runs.journal import Journal
from anas.runs.trials import Trial

MOST_LEADERS = 8


class Standings:
    """A view of the journal that `refresh` brings up to date, at the cost of the new lines alone."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._started = self._settled = 0
        self.running: set[Trial] = set()
        self.tried: set[Blueprint] = set()
        self.failed: set[Blueprint] = set()
        self.entered: defaultdict[int, dict[Blueprint, Trial]] = defaultdict(dict)
        """By rung: each candidate's latest trial there."""
        self.scores: defaultdict[int, dict[Blueprint, float]] = defaultdict(dict)
        """By rung, in order of arrival."""
        self._ranked: defaultdict[int, list[Trial]] = defaultdict(list)
        self.refresh()

    def refresh(self) -> None:
        for trial in self._journal.trials[self._started :]:
            self.running.add(trial)
            self.tried.add(trial.blueprint)
            self.entered[trial.rung][trial.blueprint] = trial
        for trial in self._journal.settled[self._settled :]:
            self.running.remove(trial)
            self.scores[trial.rung][trial.blueprint] = trial.score
            self._rank(trial)
        self._started, self._settled = len(self._journal.trials), len(self._journal.settled)

    def _rank(self, trial: Trial) -> None:
        if trial.result and trial.result.error:
            self.failed.add(trial.blueprint)
        elif not self._was_cut_too_short(trial):
            insort(self._ranked[trial.rung], trial, key=lambda each: -each.score)

    def _was_cut_too_short(self, trial: Trial) -> bool:
        """A final training that lost its time to an accident must not displace longer ones below it."""
        if trial.job.budget.seconds is None or trial.result is None:
            return False
        below = self.rungs_below(trial.rung)
        return bool(below) and trial.result.pairs_seen < self._ranked[below[0]][0].job.budget.pairs

    def ranking(self, rung: int) -> Iterator[Trial]:
        """Best first. A candidate that failed on any rung ranks on none."""
        return (trial for trial in self._ranked[rung] if trial.blueprint not in self.failed)

    def rungs_below(self, ceiling: float) -> list[int]:
        """Those that rank somebody, highest first."""
        rungs = (rung for rung in self._ranked if rung < ceiling and any(self.ranking(rung)))
        return sorted(rungs, reverse=True)

    def leaders(self) -> list[Trial]:
        """The best of the highest rung reached: what a model would be made from now."""
        rungs = self.rungs_below(float("inf"))
        return list(islice(self.ranking(rungs[0]), MOST_LEADERS)) if rungs else []

    def would_lead(self, rung: int, score: float) -> bool:
        leaders = self.leaders()
        if not leaders or rung != leaders[0].rung:
            return not leaders or rung > leaders[0].rung
        return len(leaders) < MOST_LEADERS or score > leaders[-1].score
