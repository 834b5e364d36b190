"""Who leads on each rung, as the journal tells it."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile

from anas.runs.candidate import Candidate
from anas.runs.journal import Journal
from anas.runs.trials import Trial

MOST_LEADERS = 8
Kind = tuple[object, ...]
"""A family, and the settings that most change how its models err. An ensemble gains from unlike kinds."""


def _kind(trial: Trial) -> Kind:
    candidate = trial.candidate
    return candidate.family, *map(candidate.settings.get, ("model", "alignments", "schedule"))


class Standings:
    """A view of the journal that `refresh` brings up to date, at the cost of the new lines alone."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._started = self._settled = 0
        self.running: set[Trial] = set()
        self.tried: set[Candidate] = set()
        self.failed: set[Candidate] = set()
        self.entered: defaultdict[int, dict[Candidate, Trial]] = defaultdict(dict)
        """For each rung, each candidate's latest trial there."""
        self.scores: defaultdict[int, dict[Candidate, float]] = defaultdict(dict)
        """For each rung, the candidates' scores in order of arrival."""
        self._ranked: defaultdict[int, list[Trial]] = defaultdict(list)
        self._kinds: defaultdict[int, set[Kind]] = defaultdict(set)
        self.refresh()

    def refresh(self) -> None:
        for trial in self._journal.trials[self._started :]:
            self.running.add(trial)
            self.tried.add(trial.candidate)
            self.entered[trial.rung][trial.candidate] = trial
        for trial in self._journal.settled[self._settled :]:
            self.running.remove(trial)
            self.scores[trial.rung][trial.candidate] = trial.score
            self._rank(trial)
        self._started = len(self._journal.trials)
        self._settled = len(self._journal.settled)

    def _rank(self, trial: Trial) -> None:
        if trial.result and trial.result.error:
            self.failed.add(trial.candidate)
        elif not self._was_cut_too_short(trial):
            insort(self._ranked[trial.rung], trial, key=lambda each: -each.score)
            self._kinds[trial.rung].add(_kind(trial))

    def _was_cut_too_short(self, trial: Trial) -> bool:
        """Whether a timed training saw fewer pairs than both its own budget and that of the rung below.

        A final training that lost its time to an accident must not displace longer ones below it.
        """
        budget = trial.job.budget
        below = self.rungs_below(trial.rung)
        if budget.seconds is None or trial.result is None or not below:
            return False
        best_below = self._ranked[below[0]][0]
        return trial.result.pairs_seen < min(budget.pairs, best_below.job.budget.pairs)

    def ranking(self, rung: int) -> Iterator[Trial]:
        """The trials of a rung, best first. A candidate that failed on any rung ranks on none."""
        return (trial for trial in self._ranked[rung] if trial.candidate not in self.failed)

    def rungs_below(self, ceiling: float) -> list[int]:
        """The rungs below `ceiling` that have a ranked trial, highest first."""
        rungs = (rung for rung in self._ranked if rung < ceiling and any(self.ranking(rung)))
        return sorted(rungs, reverse=True)

    def leaders(self) -> list[Trial]:
        """The trials to build a model from: the best on the highest rung, and the best of each kind."""
        rungs = self.rungs_below(float("inf"))
        if not rungs:
            return []
        ranking = self.ranking(rungs[0])
        leaders = list(islice(ranking, MOST_LEADERS))
        missing_kinds = self._kinds[rungs[0]] - set(map(_kind, leaders))
        for trial in takewhile(lambda _: missing_kinds, ranking):
            if _kind(trial) in missing_kinds:
                missing_kinds.remove(_kind(trial))
                leaders.append(trial)
        return leaders

    def would_lead(self, trial: Trial, score: float) -> bool:
        """Whether the trial would be among the leaders with that score."""
        leaders = self.leaders()
        if not leaders or trial.rung != leaders[0].rung:
            return not leaders or trial.rung > leaders[0].rung
        kind_scores = [each.score for each in leaders if _kind(each) == _kind(trial)]
        if len(leaders) < MOST_LEADERS or not kind_scores:
            return True
        return score > min(leaders[MOST_LEADERS - 1].score, kind_scores[0])
