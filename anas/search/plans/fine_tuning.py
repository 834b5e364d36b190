"""For a search with pretrained models: a few cheap candidates first, and then the time goes to dear ones."""

import math
from dataclasses import replace

from anas.dataset.corpus import DataProfile
from anas.runs.candidate import Candidate
from anas.runs.jobs import Budget
from anas.search.plans.base import Situation, Step, timed
from anas.search.plans.folds import Folds
from anas.search.pretrained import SET_UP_SECONDS, Means, dear_starters
from anas.search.space import Space
from anas.search.standings import Standings

CHEAP_SHARE = 0.05
"""Of the time, so that there is always a model, and members of another kind for the ensemble."""
REQUESTED_SHARE = 0.25
"""Of the time left: the most for the first starter of a cheap family that the user asked for."""
FOLD_SECONDS = 0.8
"""What a cheap training costs beside its steps."""
EXPORT_SECONDS = 20.0
"""What a transformer's export takes beyond a small network's. Its worker, having grown, may restart first."""
MOST_PASSED = 24
MOST_NOISE = 0.03
"""Where a score's standard error is larger, a candidate would beat the starters only by luck."""


class FineTuning(Folds):
    """A dear candidate is judged on one held-out part, unless its folds fit too.

    Rough costs only say what is worth starting. Each training then times its own steps, and fits its
    schedule to the time that its scoring and its delivery will leave.
    """

    def __init__(self, space: Space, data: DataProfile, epochs: int, noise: float, means: Means) -> None:
        super().__init__(space, data, epochs, noise)
        self.means = means
        cheap = [each for each in space.starters if each.family not in space.pretrained]
        # The quickest of each family comes before any family's second.
        turns = {
            each: sum(other.family == each.family for other in cheap[:at]) for at, each in enumerate(cheap)
        }
        cheap.sort(key=lambda each: (turns[each], self._work(each)))
        self._cheap_starters = frozenset(cheap)
        self._requested = {each for each in cheap if not turns[each] and each.family in space.requested}
        order = [*cheap, *dear_starters(space, data)]
        self.space = replace(space, starters=tuple(order))

    def stage(self, rung: int) -> str:
        return "cheap models, then fine-tuning"

    def next_step(self, situation: Situation) -> Step | None:
        standings = situation.standings
        left = situation.left - self._seconds_to_deliver(standings)
        # However short the time, a search needs something to deliver.
        is_needed = not standings.leaders() and not standings.running
        if not is_needed and (left <= 0 or self._is_done(standings)):
            return None
        passed: set[Candidate] = set()
        cheap_left = self._cheap_seconds_left(situation)
        while len(passed) < MOST_PASSED and (candidate := situation.propose(0, True, 0.0, passed)):
            if budget := self._budget(candidate, left, cheap_left, is_needed):
                return Step(0, candidate, budget)
            passed.add(candidate)
        return None

    def _cheap_seconds_left(self, situation: Situation) -> float:
        """By the clock, since rough costs leave out tracing. Once a dear candidate has run, all the rest."""
        trials = situation.on_rung
        if any(trial.candidate.family in self.space.pretrained for trial in trials):
            return math.inf
        return CHEAP_SHARE * self.means.seconds - (situation.now - trials[0].started if trials else 0)

    def _is_done(self, standings: Standings) -> bool:
        scores = list(standings.scores[0].values())
        starters_alone = math.isinf(self.means.seconds) or self.noise > MOST_NOISE
        return (starters_alone and standings.tried >= set(self.space.starters)) or self._has_settled(scores)

    def _budget(self, candidate: Candidate, left: float, cheap_left: float, is_needed: bool) -> Budget | None:
        """None for one that does not fit."""
        means = self.means
        if candidate in self._requested:
            return timed(self.budget(candidate), REQUESTED_SHARE * left)
        if candidate.family not in self.space.pretrained:
            room = min(left, cheap_left) if candidate in self._cheap_starters else left
            return timed(self.budget(candidate), room) if is_needed or self._work(candidate) < room else None
        model = self.space.configure(candidate)
        if not is_needed and not means.allow(model, left):
            return None
        # A training on the processor times its own delivery, but a GPU's pace says nothing of that.
        reserved = 0 if means.scoring_speed else means.delivery_pairs
        left -= (means.delivery_pairs - reserved) * means.scoring_seconds(model)
        budget = Budget(pairs=self.data.pairs * self.own_epochs(candidate))
        in_folds = self._work(candidate) / means.speed + (means.folds + 1) * SET_UP_SECONDS
        if not (means.folds and in_folds < left / 2 < math.inf):
            budget = replace(budget, held_out=means.held_out, reserved_pairs=reserved)
        return timed(budget, left - EXPORT_SECONDS)

    def _work(self, candidate: Candidate) -> float:
        """Rough seconds of one core for its whole training, with its folds."""
        pairs = self.data.pairs * self.own_epochs(candidate) * max(1, self.means.folds)
        return pairs * self.cost(candidate) + (self.means.folds + 1) * FOLD_SECONDS

    def _seconds_to_deliver(self, standings: Standings) -> float:
        """What the dear leaders will need, beyond what a search always sets aside."""
        pair_seconds = (
            self.means.scoring_seconds(self.space.configure(trial.candidate), trial.result.pace)
            for trial in standings.leaders()
            if trial.result and trial.candidate.family in self.space.pretrained
        )
        return sum(EXPORT_SECONDS + self.means.delivery_pairs * each for each in pair_seconds)
