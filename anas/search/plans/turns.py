"""The plan for plenty of pairs: starters, and then the strategy's candidates, take turns to train in full.

There are no short trials. Those favour whatever learns its pairs by heart soonest, and rank last the
networks that end best.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from anas.dataset.corpus import DataProfile
from anas.families.base import Family
from anas.runs.candidate import Candidate
from anas.runs.jobs import Budget, Result
from anas.search.plans.base import Situation, Step, timed
from anas.search.plans.folds import Folds
from anas.search.pretrained import Resources, pretrained_starters
from anas.search.space import Space
from anas.search.standings import Standings

SHORTEST_TURN = 0.3
"""The shortest useful turn, as a share of a candidate's whole training."""
USEFUL_EPOCHS = 1.5
"""A turn of so many epochs is useful too, however many the candidate has."""
LONGEST_TURN = 1.2
"""The longest turn of a newcomer, as a multiple of that of its family's median starter."""
TRACING_SECONDS = 6.0
HOPELESS = 3
"""The number of standard errors behind the best beyond which a family gets no turn but for its starters."""
TRANSFORMER_SHARE = 0.5
"""The most of all workers' time that the transformer gets."""


class Turns(Folds):
    """Trains each candidate once, for its own epochs, and scores it on the validation pairs.

    If the space has pretrained families, one transformer trains beside the others. It sees only a part of
    the pairs and scores lower, but it errs on other pairs, so the ensemble gains most from it.
    """

    def __init__(
        self,
        space: Space,
        data: DataProfile,
        epochs: int,
        noise: float,
        resources: Resources | None = None,
        continued: Sequence[Candidate] = (),
    ) -> None:
        """The transformer is the first of the `continued` candidates, or else of the pretrained starters."""
        self._whole_space = space
        # The strategy gets the other families alone, since there is no time for a second transformer.
        super().__init__(space.without(space.pretrained), data, epochs, noise)
        self._resources = resources
        self._transformer = next(iter([*continued, *pretrained_starters(space, data)]), None)
        if resources and self._transformer:
            self.delivery_seconds = resources.delivery_seconds(self.configure(self._transformer))

    def configure(self, candidate: Candidate) -> Family:
        return self._whole_space.configure(candidate)

    def stage(self, rung: int) -> str:
        return "training in full"

    def seed_offset(self, standings: Standings) -> int:
        """Give each candidate a seed of its own, since an ensemble gains from many seeds."""
        return len(standings.tried)

    def next_step(self, situation: Situation) -> Step | None:
        standings = situation.standings
        rung = _rung_of_whole_trainings(standings)
        is_needed = situation.needs_a_model
        has_settled = math.isinf(situation.left) and self._has_settled(list(standings.scores[rung].values()))
        if not is_needed and (situation.left <= 0 or has_settled):
            return None
        if step := self._transformer_step(situation, rung):
            return step
        for candidate in self._in_line(situation, rung):
            seconds = self._turn_seconds(candidate, situation, rung)
            least_share = min(SHORTEST_TURN, USEFUL_EPOCHS / self.own_epochs(candidate))
            if is_needed or seconds >= least_share * self._whole_seconds(candidate, standings, rung):
                return Step(rung, candidate, timed(self.budget(candidate), seconds))
        return None

    def _transformer_step(self, situation: Situation, rung: int) -> Step | None:
        """Start the transformer second, so that a quicker model comes first."""
        entered = situation.standings.entered[rung]
        candidate = self._transformer
        if not (candidate and self._resources and entered) or candidate in entered:
            return None
        # The strategy keeps count of the candidates that the user allows.
        if not any(situation.proposals()):
            return None
        seconds = situation.left * min(1, TRANSFORMER_SHARE * situation.workers)
        if seconds < SHORTEST_TURN * self._resources.training_seconds(self.configure(candidate)):
            return None
        pairs = self.data.pairs * self.own_epochs(candidate)
        return Step(rung, candidate, timed(Budget(pairs=pairs, held_out=self._resources.held_out), seconds))

    def _in_line(self, situation: Situation, rung: int) -> Iterator[Candidate]:
        """The starters that have had no turn, and then what the strategy proposes."""
        standings = situation.standings
        for starter in self.space.starters:
            # An earlier release may have given it a short trial alone.
            if starter in standings.tried - standings.failed and starter not in standings.entered[rung]:
                yield starter
        hopeless = self._hopeless_families(standings.scores[rung])
        for candidate in situation.proposals():
            if candidate in self.space.starters or candidate.family not in hopeless:
                yield candidate

    def _hopeless_families(self, scores: Mapping[Candidate, float]) -> set[str]:
        own = {each: score for each, score in scores.items() if each != self._transformer}
        least = max(own.values(), default=0.0) - HOPELESS * self.noise
        hopeful = {each.family for each, score in own.items() if score >= least}
        return {each.family for each in own} - hopeful

    def _turn_seconds(self, candidate: Candidate, situation: Situation, rung: int) -> float:
        """The time that is left. A newcomer's is limited by the starters', since its cost is only a guess."""
        if candidate in self.space.starters or math.isinf(situation.left):
            return situation.left
        relatives = [each for each in self.space.starters if each.family == candidate.family] or [candidate]
        usual = median(self._whole_seconds(each, situation.standings, rung) for each in relatives)
        return min(situation.left, LONGEST_TURN * usual or math.inf)

    def _whole_seconds(self, candidate: Candidate, standings: Standings, rung: int) -> float:
        """The seconds of its whole training, at the speed that its family has shown. 0 if it has none yet."""
        results = _results(standings, rung)
        speeds = [results[each].pace * self.cost(each) for each in results if each.family == candidate.family]
        if not speeds:
            return 0.0
        return TRACING_SECONDS + self.budget(candidate).pairs * self.cost(candidate) / median(speeds)


def _results(standings: Standings, rung: int) -> dict[Candidate, Result]:
    return {trial.candidate: trial.result for trial in standings.ranking(rung) if trial.result}


def _rung_of_whole_trainings(standings: Standings) -> int:
    """It is 0, unless the run began in a release whose short trials fill the lowest rungs."""
    trials = [trial for entered in standings.entered.values() for trial in entered.values()]
    above_short_ones = [trial.rung + 1 for trial in trials if trial.job.budget.validation_pairs]
    return max([0, *above_short_ones, *(trial.rung for trial in trials)])
