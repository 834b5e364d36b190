"""Successive halving among unlike candidates, whose finalists take turns and become an ensemble."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import median

from anas.dataset.corpus import DataProfile
from anas.runs.candidate import Candidate
from anas.runs.jobs import Budget
from anas.runs.trials import Trial
from anas.search.plans.base import Situation, Step, timed
from anas.search.plans.rungs import GROWTH, Rungs, rung_budget, seconds_for
from anas.search.space import Space, in_turn
from anas.search.standings import Standings

RUNG_PAIRS = (32_768, 131_072, 524_288)
RUNG_BATCH = 256
FINAL_SHARE = 0.85
"""The largest share of the time for finalists. Many diverse ones gain more than further candidates do."""
MOST_FINALISTS = 8
"""The number of finalists beyond which only starters still get a turn."""
FEWEST_NEWCOMERS = 6
TRACING_SECONDS = 6.0
SHORTEST_TURN = 0.3
"""The shortest useful turn, as a share of a finalist's own full training or of the best finalist's."""
OVERRUN = 1.2
"""How much longer than expected a finalist may take before its schedule is squeezed."""


class EnsembleRungs(Rungs):
    """Successive halving for an ensemble.

    On a rung, a candidate that is costlier than its family's first starter sees fewer pairs.
    """

    members = range(2, 7)
    largest_first_share = 0.5

    def __init__(self, space: Space, data: DataProfile, epochs: int, core_seconds: float) -> None:
        super().__init__(space, data, epochs)
        sizes = [pairs for pairs in RUNG_PAIRS if pairs <= data.pairs] or [data.pairs]
        self.budgets = (
            *(rung_budget(pairs, RUNG_BATCH) for pairs in sizes),
            Budget(pairs=data.pairs * epochs),
        )
        works = self._works = {each: self.cost(each) * self.own_epochs(each) for each in space.starters}
        work = max(sum(works.values()), MOST_FINALISTS * median(works.values()))
        # Without a time limit, shares decide nothing.
        final = min(max(OVERRUN * data.pairs * work / core_seconds, 0.3), FINAL_SHARE)
        self.shares = 0.6 * (1 - final), 0.4 * (1 - final), final
        self.fewest_tried = len(space.starters) + FEWEST_NEWCOMERS
        self._usual_costs = {each.family: self.cost(each) for each in reversed(space.starters)}

    def budget(self, rung: int, candidate: Candidate) -> Budget:
        budget = self.budgets[rung]
        if rung == self.final:
            return replace(budget, pairs=self.data.pairs * self.own_epochs(candidate))
        cost = self.cost(
            candidate.replace(batch_size=RUNG_BATCH) if "batch_size" in candidate.settings else candidate
        )
        # Equal work would favour tiny models, which stop gaining early; equal pairs would ignore the cost.
        factor = math.sqrt(self._usual_costs.get(candidate.family, cost) / cost)
        return replace(budget, pairs=round(budget.pairs * min(factor, 2)))

    def seed_offset(self, standings: Standings) -> int:
        """Give each finalist a seed of its own, since an ensemble gains from many seeds."""
        return len(standings.entered[self.final])

    def _halving_step(self, situation: Situation) -> Step | None:
        return None if self._final_is_taken(situation) else super()._halving_step(situation)

    def _final_is_taken(self, situation: Situation) -> bool:
        """Whether the first starter of each worker will leave no time for any other candidate's turn."""
        first = self.space.starters[: situation.workers]
        if len(first) < situation.workers or not situation.standings.tried.issuperset(first):
            return False
        scored = [trial for trial in situation.standings.ranking(0) if trial.candidate in first]
        least = min(map(self._full_seconds, scored), default=0.0)
        return situation.standings.failed.isdisjoint(first) and situation.left < (1 + SHORTEST_TURN) * least

    def _full_seconds(self, trial: Trial) -> float:
        return seconds_for(self.budget(self.final, trial.candidate).pairs, trial)

    def _promote(self, standings: Standings, rung: int, source: int, seconds: float) -> Candidate | None:
        """The best waiting candidate that fits in the seconds.

        Only newcomers are limited in number, since the starters show what those have to beat.
        """
        entered = standings.entered[rung]
        waiting = [trial for trial in standings.ranking(source) if trial.candidate not in entered]
        newcomers = entered.keys() - self.space.starters
        most_newcomers = math.ceil(len(standings.scores[source]) / GROWTH / 2)
        if len(newcomers) >= most_newcomers:
            waiting = [trial for trial in waiting if trial.candidate in self.space.starters]
        fitting = (
            each for each in waiting if seconds_for(self.budget(rung, each.candidate).pairs, each) <= seconds
        )
        return next((trial.candidate for trial in fitting), None)

    def _finalists(self, standings: Standings) -> list[Trial]:
        """Order the finalists.

        Starters take turns with the newcomers that beat all starters of as high a rung.
        """
        longest = {trial.candidate: trial for trial in super()._finalists(standings)}
        starters = [each for each in self.space.starters if each in longest]
        better_newcomers = takewhile(lambda each: each not in starters, longest)
        alternating = in_turn([starters[::2], starters[1::2], better_newcomers])
        return [longest[each] for each in dict.fromkeys([*alternating, *longest])]

    def _final_step(self, situation: Situation) -> Step | None:
        if step := super()._final_step(situation):
            return step
        best = next(situation.standings.ranking(self.final), None)
        return self._spare_step(situation, best) if best else None

    def _spare_step(self, situation: Situation, best: Trial) -> Step | None:
        """Give time that fits no finalist's turn to the quickest starter that has had none, tried or not.

        A further member gains even from a short training, whereas further epochs of the others do not.
        """
        assert best.result is not None
        standings = situation.standings
        starters = set(self._works)
        if not TRACING_SECONDS + SHORTEST_TURN * best.result.seconds <= situation.left < math.inf:
            return None
        for each in sorted(self._works, key=self._works.__getitem__):
            if each in standings.entered[self.final] or each in standings.failed:
                continue
            # The strategy keeps count of the candidates that the user allows.
            if each in standings.tried or situation.propose(0, False, 1.0, starters - {each}) == each:
                return Step(self.final, each, timed(self.budget(self.final, each), situation.left))
        return None

    def _turns(
        self, finalists: Sequence[Trial], situation: Situation, started: int
    ) -> Iterator[tuple[Trial, float]]:
        """The finalists that may start now, each with its seconds.

        A newcomer's epochs are untested, so it gets the time of its family's starters.
        """
        left = situation.left
        needs = {each.candidate: self._full_seconds(each) for each in finalists}
        known = {each: needs[each] for each in self.space.starters if each in needs}
        for trial in (each for each in finalists if each.candidate in known or started < MOST_FINALISTS):
            relatives = [need for each, need in known.items() if each.family == trial.candidate.family]
            need = known.get(trial.candidate) or median(relatives or [needs[trial.candidate]])
            if left >= SHORTEST_TURN * need or not situation.standings.scores[self.final]:
                yield trial, left if math.isinf(left) else min(left, TRACING_SECONDS + OVERRUN * need)
