"""Successive halving within a time limit: what trains next, and with which budget."""

import math
from collections.abc import Callable
from dataclasses import replace

from anas.runs.blueprint import Blueprint
from anas.runs.jobs import Budget, Training
from anas.runs.journal import Journal
from anas.runs.trials import Trial
from anas.search.finalists import full_seconds, line_up
from anas.search.ladder import GROWTH, MOST_FINALISTS, Ladder, batch_for
from anas.search.standings import Standings
from anas.search.strategies import Evidence, Strategy

FEWEST_TRIED, FEWEST_PROMOTED = 12, 3
FINALISTS = 2
"""Without a time limit. With one, finalists train until it is reached."""
SHORTEST_TURN = 0.3
"""With less than this share of a full training, a further finalist would add nothing."""
OVERRUN = 1.2
"""How much longer than expected a finalist may take before its schedule is squeezed."""
NEW_DEPTH_EVERY = 4
CLOSING_SECONDS = 2.0
"""A final training's last step and its validation come after its time is up."""


class Scheduler:
    """Climbs the ladder rung by rung. Time that a rung leaves unused goes to those above.

    It decides from the journal and the clock alone, so a new one carries on where another stopped.
    With an infinite `deadline` the clock decides nothing.
    """

    def __init__(
        self,
        *,
        strategy: Strategy,
        ladder: Ladder,
        journal: Journal,
        clock: Callable[[], float],
        deadline: float,
        seed: int,
    ) -> None:
        self.strategy, self.ladder, self.journal = strategy, ladder, journal
        self.clock, self.deadline, self.seed = clock, deadline, seed
        self.standings = Standings(journal)
        self.strategy_seconds = 0.0
        self._waiting: dict[Blueprint, Trial] = {}
        self._waiting_state = (0, 0, 0)
        this_round = journal.trials[journal.round_start :]
        self.rung = this_round[-1].rung if this_round else 0
        self._on_rung = [trial for trial in this_round if trial.rung == self.rung]

    def start_next(self, workers: int) -> Trial | None:
        """Record the start of a trial and return it; None when nothing should start now."""
        self.standings.refresh()
        now = self.clock()
        for rung in range(self.rung, self.ladder.final + 1):
            if rung > self.rung and self.standings.running and not self._may_run_ahead():
                break
            on_rung = self._on_rung if rung == self.rung else []
            if self.ladder.final == 0:
                job = self._only_job(now)
            elif rung == self.ladder.final:
                job = self._final_job(on_rung, now)
            else:
                job = self._halving_job(rung, on_rung, now, workers)
            if job:
                on_rung.append(self.journal.start(rung, job, now))
                self.rung, self._on_rung = rung, on_rung
                self.standings.refresh()
                return on_rung[-1]
        return None

    def job_to_resume(self, trial: Trial) -> Training:
        """A trial that was cut off starts again, with as much of its time as the deadline leaves."""
        left = self.deadline - self.clock() - CLOSING_SECONDS
        return trial.job.late_by(max(0.0, (trial.job.budget.seconds or 0) - left))

    def _may_run_ahead(self) -> bool:
        """Under a time limit, an idle worker costs more than a result that comes late."""
        return math.isfinite(self.deadline) and len(self.standings.scores[self.rung]) >= 2

    def _halving_job(self, rung: int, on_rung: list[Trial], now: float, workers: int) -> Training | None:
        began = on_rung[0].started if on_rung else now
        span = (self.deadline - began) * self.ladder.share(rung)
        if rung == 0:
            span = self._first_span(span, began, now, len(on_rung))
        left = began + span - now
        # However late it is, a search needs something to deliver, and a starter for each worker.
        enough = self.standings.leaders() and len(on_rung) >= min(workers, len(self.strategy.space.starters))
        if left <= 0 and (rung > 0 or enough):
            return None

        budget = self.ladder.budgets[rung]
        below = self.standings.rungs_below(rung)
        blueprint = None
        if below:
            typical = _seconds_for(budget.pairs, next(self.standings.ranking(below[0])))
            if not on_rung and typical * FEWEST_PROMOTED > span * workers:
                return None
            blueprint = self._promote(rung, below[0], left + span / 4)
        if blueprint is None and (rung == 0 or (below and typical < left)):
            blueprint = self._propose(rung, min(1.0, (now - began) / span) if span > 0 else 1.0)
        return self._job(blueprint, self.ladder.budget(rung, blueprint)) if blueprint else None

    def _first_span(self, span: float, began: float, now: float, started: int) -> float:
        """Longer than usual where that lets it try all candidates, or where it has hardly tried any."""
        tried = len(self.standings.tried)
        waiting = self.strategy.generated - tried
        longest = (self.deadline - began) * self.ladder.largest_first_share
        all_fit = started and waiting > 0 and (now - began) * (1 + waiting / started) < longest
        return max(span, longest) if all_fit or tried < FEWEST_TRIED else span

    def _promote(self, rung: int, source: int, seconds: float) -> Blueprint | None:
        entered = self.standings.entered[rung]
        if len(entered) >= max(FEWEST_PROMOTED, math.ceil(len(self.standings.scores[source]) / GROWTH)):
            return None
        waiting = self._waiting_for(rung, source)
        best = next(iter(waiting.values()), None)
        # Deep stacks start slowly, so each depth's best gets a longer training before it is judged.
        depths_turn = len(entered) % NEW_DEPTH_EVERY == NEW_DEPTH_EVERY - 1
        if source == 0 and depths_turn and not self.strategy.space.starters:
            depths = {blueprint.blocks for blueprint in entered}
            best = next((trial for each, trial in waiting.items() if each.blocks not in depths), best)
        if best is None or _seconds_for(self.ladder.budget(rung, best.blueprint).pairs, best) > seconds:
            return None
        return waiting.pop(best.blueprint).blueprint

    def _waiting_for(self, rung: int, source: int) -> dict[Blueprint, Trial]:
        """The ranking of `source` without those on `rung`. Kept, since a ranking may be very long."""
        state = rung, source, len(self.standings.scores[source])
        if state != self._waiting_state:
            entered, ranking = self.standings.entered[rung], self.standings.ranking(source)
            self._waiting = {trial.blueprint: trial for trial in ranking if trial.blueprint not in entered}
            self._waiting_state = state
        return self._waiting

    def _only_job(self, now: float) -> Training | None:
        """On a ladder of one rung."""
        seconds = self.deadline - now - CLOSING_SECONDS
        finished = seconds <= 0 or self.ladder.has_settled(list(self.standings.scores[0].values()))
        blueprint = None if finished and self.standings.leaders() else self._propose(0, 0.0)
        return self._job(blueprint, _timed(self.ladder.budget(0, blueprint), seconds)) if blueprint else None

    def _final_job(self, on_rung: list[Trial], now: float) -> Training | None:
        final, starters = self.ladder.final, self.strategy.space.starters
        left = self.deadline - now - CLOSING_SECONDS
        rivals = [trial for trial in on_rung if trial.blueprint not in self.standings.failed]
        if left < CLOSING_SECONDS or (math.isinf(left) and len(rivals) >= FINALISTS):
            return None
        finalists = line_up(self.standings, final, starters)
        # Finalists for an ensemble take turns. Rivals each train until the time is up.
        needs = full_seconds(finalists, self.ladder, starters) if starters and math.isfinite(left) else {}
        if needs and len(rivals) >= MOST_FINALISTS:
            return None
        for trial in finalists:
            if needs and left < SHORTEST_TURN * needs[trial.blueprint] and self.standings.scores[final]:
                continue
            seconds = min(left, OVERRUN * needs[trial.blueprint]) if needs else left
            budget = self.ladder.budget(final, trial.blueprint)
            pairs = min(budget.pairs, seconds / _seconds_for(1, trial))
            earlier = self.standings.entered[final].get(trial.blueprint)
            # A run that was given more time may train a finalist again, if it can be for much longer.
            if earlier and (
                earlier in on_rung or not earlier.result or pairs < 2 * earlier.result.pairs_seen
            ):
                continue
            if pairs < self.ladder.budgets[finalists[0].rung].pairs:
                return None
            batch_size = min(trial.blueprint.batch_size, batch_for(pairs))
            return self._job(trial.blueprint, _timed(replace(budget, batch_size=batch_size), seconds))
        return None

    def _job(self, blueprint: Blueprint, budget: Budget) -> Training:
        """Rivals share one seed, so that the order of the pairs favours none; an ensemble gains from many."""
        finalists = self.standings.entered[self.ladder.final] if self.strategy.space.starters else ()
        return Training(blueprint=blueprint, budget=budget, seed=self.seed + len(finalists))

    def _propose(self, rung: int, progress: float) -> Blueprint | None:
        evidence = Evidence(
            rung=rung,
            last=rung >= self.ladder.final - 1,
            scores=self.standings.scores[rung],
            tried=self.standings.tried,
            progress=progress,
        )
        before = self.clock()
        blueprint = self.strategy.propose(evidence)
        self.strategy_seconds += self.clock() - before
        return blueprint


def _seconds_for(pairs: int, trial: Trial) -> float:
    """At the pace of an earlier trial of the same candidate."""
    assert trial.result is not None
    return pairs / trial.result.pace


def _timed(budget: Budget, seconds: float) -> Budget:
    return budget if math.isinf(seconds) else replace(budget, seconds=max(seconds, CLOSING_SECONDS))
