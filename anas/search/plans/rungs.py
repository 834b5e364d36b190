"""Successive halving: many candidates train briefly, and the best of each rung train longer on the next."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from anas.dataset.corpus import DataProfile
from anas.runs.candidate import Candidate
from anas.runs.jobs import Budget
from anas.runs.trials import Trial
from anas.search.plans.base import CLOSING_SECONDS, Plan, Situation, Step, timed
from anas.search.space import Space
from anas.search.standings import Standings
from anas.training.recipe import batch_for

FIRST_RUNG_PAIRS = 4096
LEAST_VALIDATION_PAIRS = 2048
GROWTH = 4
"""Each rung trains this many times longer than the one below, on this many times fewer candidates."""
MOST_RUNGS = 5
FEWEST_PROMOTED = 3
FINALISTS = 2
"""The number of finalists without a time limit. With one, finalists train until it is reached."""
NEW_CELL_EVERY = 4


class Rungs(Plan):
    """Successive halving, with the same budget for all candidates on a rung.

    Time that a rung leaves unused goes to those above.
    """

    shares = (0.25, 0.3, 0.45)
    """The shares of the time for the first rung, for the middle ones together, and for the final training."""
    largest_first_share = 0.6
    fewest_tried = 12

    def __init__(self, space: Space, data: DataProfile, epochs: int, *, caches: bool = False) -> None:
        """With `caches`, the first rung trains on cached sentences."""
        super().__init__(space, data, epochs)
        final = max(data.pairs * epochs, FIRST_RUNG_PAIRS)
        first = replace(rung_budget(FIRST_RUNG_PAIRS, batch_for(FIRST_RUNG_PAIRS)), cached_sentences=caches)
        sizes = [FIRST_RUNG_PAIRS * GROWTH**rung for rung in range(1, MOST_RUNGS)]
        middle = [rung_budget(pairs, batch_for(pairs)) for pairs in sizes if pairs * GROWTH <= final]
        self.budgets = (first, *middle, Budget(pairs=final))
        self._waiting: dict[Candidate, Trial] = {}
        self._waiting_state: tuple[object, ...] = ()

    @property
    def final(self) -> int:
        return len(self.budgets) - 1

    def stage(self, rung: int) -> str:
        return "final training" if rung == self.final else f"rung {rung + 1} of {self.final}"

    def next_step(self, situation: Situation) -> Step | None:
        standings = situation.standings
        # Under a time limit, an idle worker costs more than a result that comes late.
        may_run_ahead = math.isfinite(situation.deadline) and len(standings.scores[situation.rung]) >= 2
        for rung in range(situation.rung, self.final + 1):
            if rung > situation.rung and standings.running and not may_run_ahead:
                break
            at_rung = situation if rung == situation.rung else replace(situation, rung=rung, on_rung=())
            step = self._final_step(at_rung) if rung == self.final else self._halving_step(at_rung)
            if step:
                return step
        return None

    def _halving_step(self, situation: Situation) -> Step | None:
        """Promote a candidate from the rung below, or else try a new one, while this rung has time."""
        standings = situation.standings
        rung = situation.rung
        on_rung = situation.on_rung
        now = situation.now
        began = on_rung[0].started if on_rung else now
        span = (situation.deadline - began) * self._share(rung)
        if rung == 0:
            span = self._first_span(situation, span, began)
        left = began + span - now
        # However late it is, a search needs something to deliver, and a starter for each worker.
        enough = standings.leaders() and len(on_rung) >= min(situation.workers, len(self.space.starters))
        if left <= 0 and (rung > 0 or enough):
            return None
        below = standings.rungs_below(rung)
        candidate = None
        if below:
            typical_seconds = seconds_for(self.budgets[rung].pairs, next(standings.ranking(below[0])))
            if not on_rung and typical_seconds * FEWEST_PROMOTED > span * situation.workers:
                return None
            candidate = self._promote(standings, rung, below[0], left + span / 4)
        if candidate is None and (rung == 0 or (below and typical_seconds < left)):
            progress = min(1.0, (now - began) / span) if span > 0 else 1.0
            candidate = situation.propose(rung, rung == self.final - 1, progress)
        return Step(rung, candidate, self.budgets[rung]) if candidate else None

    def _share(self, rung: int) -> float:
        """The share of the remaining time that goes to `rung`."""
        first, between, last = self.shares
        middle = self.final - 1
        shares = [first, *(between / middle for _ in range(middle)), last]
        return shares[rung] / sum(shares[rung:])

    def _first_span(self, situation: Situation, span: float, began: float) -> float:
        """The first rung's seconds: more than `span` if all candidates then fit, or if few were tried."""
        tried = len(situation.standings.tried)
        started = len(situation.on_rung)
        waiting = situation.generated - tried
        longest = (situation.deadline - began) * self.largest_first_share
        all_fit = started and waiting > 0 and (situation.now - began) * (1 + waiting / started) < longest
        return max(span, longest) if all_fit or tried < self.fewest_tried else span

    def _promote(self, standings: Standings, rung: int, source: int, seconds: float) -> Candidate | None:
        """The best candidate on the rung `source` that has not entered `rung`, if it has a place and time."""
        entered = standings.entered[rung]
        scored = len(standings.scores[source])
        if len(entered) >= max(FEWEST_PROMOTED, math.ceil(scored / GROWTH)):
            return None
        # The waiting trials are cached, since a ranking may be very long.
        state = (standings, rung, source, scored)
        if state != self._waiting_state:
            self._waiting = {
                each.candidate: each for each in standings.ranking(source) if each.candidate not in entered
            }
            self._waiting_state = state
        best = next(self._in_line(self._waiting, entered, source), None)
        if best is None or seconds_for(self.budgets[rung].pairs, best) > seconds:
            return None
        return self._waiting.pop(best.candidate).candidate

    def _in_line(
        self, waiting: Mapping[Candidate, Trial], entered: Mapping[Candidate, Trial], source: int
    ) -> Iterator[Trial]:
        """The waiting trials in the order of their promotion.

        Deep stacks start slowly, so each grid cell's best gets a longer training in its turn.
        """
        if source == 0 and len(entered) % NEW_CELL_EVERY == NEW_CELL_EVERY - 1:
            cells = set(map(self._cell, entered))
            yield from (trial for each, trial in waiting.items() if self._cell(each) not in cells)
        yield from waiting.values()

    def _cell(self, candidate: Candidate) -> tuple[str, object]:
        grid = self.space.families[candidate.family].family.grid
        return candidate.family, grid and candidate[grid]

    def _final_step(self, situation: Situation) -> Step | None:
        standings = situation.standings
        left = situation.left
        started = sum(trial.candidate not in standings.failed for trial in situation.on_rung)
        if left < CLOSING_SECONDS or (math.isinf(left) and started >= FINALISTS):
            return None
        finalists = self._finalists(standings)
        budget = self.budgets[self.final]
        for trial in finalists:
            pairs = min(budget.pairs, left / seconds_for(1, trial))
            earlier = standings.entered[self.final].get(trial.candidate)
            # A run that was given more time may train a finalist again, if it can be for much longer.
            if earlier and (
                earlier in situation.on_rung or not earlier.result or pairs < 2 * earlier.result.pairs_seen
            ):
                continue
            if pairs >= min(budget.pairs, self.budgets[finalists[0].rung].pairs):
                budget = replace(budget, batch_size=self.batch_size(trial.candidate, pairs))
                return Step(self.final, trial.candidate, timed(budget, left))
        return None

    def _finalists(self, standings: Standings) -> list[Trial]:
        """Each candidate's longest trial so far, best first."""
        longest: dict[Candidate, Trial] = {}
        for trial in chain.from_iterable(map(standings.ranking, standings.rungs_below(self.final))):
            longest.setdefault(trial.candidate, trial)
        return list(longest.values())


def rung_budget(pairs: int, batch_size: int) -> Budget:
    validation_pairs = max(LEAST_VALIDATION_PAIRS, pairs // GROWTH)
    return Budget(pairs=pairs, batch_size=batch_size, validation_pairs=validation_pairs)


def seconds_for(pairs: int, trial: Trial) -> float:
    """The seconds to train on so many pairs, at the pace of an earlier trial of the same candidate."""
    assert trial.result is not None
    return pairs / trial.result.pace
