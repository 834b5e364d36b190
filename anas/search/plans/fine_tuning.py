"""The plan of a search that fine-tunes: cheap candidates, a trial of the pretrained ones, their training."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import median

from anas.dataset.corpus import DataProfile
from anas.runs.candidate import Candidate
from anas.runs.jobs import Budget
from anas.runs.trials import FIRST_STEPS, Trial
from anas.search.plans import first_steps
from anas.search.plans.base import Situation, Step, timed
from anas.search.plans.folds import Folds
from anas.search.pretrained import SET_UP_SECONDS, Resources, pretrained_starters
from anas.search.space import Space
from anas.search.standings import Standings
from anas.training.trainer import SCORING_COST, TIMED_STEPS

CHEAP_SHARE = 0.05
"""The share of the time limit for cheap candidates. They ensure a model, and diversify the ensemble."""
REQUESTED_SHARE = 0.25
"""The largest share of the remaining time for the first starter of a cheap family that the user asked for."""
FOLD_SECONDS = 0.8
"""The seconds that a cheap training costs beside its steps."""
DELIVERY_SET_UPS = 2
"""How often a delivery sets a transformer up: once for its refit, and once for its export and timing."""
FURTHER_PAIRS = 2000
"""The pairs that a transformer must have time for, where it has a trained one to catch up with."""
MOST_NOISE = 0.03
"""The largest standard error of a score at which a candidate could beat the starters by more than luck."""


class FineTuning(Folds):
    """Trains cheap candidates first, and then fine-tunes pretrained ones.

    A pretrained candidate is judged on one held-out part, unless there is time for its folds too.

    Rough costs only say what is worth starting. Each training then times its own set-up and steps, and fits
    its schedule to the time that its scoring and its delivery will leave.
    """

    def __init__(
        self,
        space: Space,
        data: DataProfile,
        epochs: int,
        noise: float,
        resources: Resources,
        continued: Sequence[Candidate] = (),
    ) -> None:
        """The `continued` candidates go on from an earlier run, and so need no trial to come first."""
        super().__init__(space, data, epochs, noise)
        self.resources = resources
        cheap = [each for each in space.starters if each.family not in space.pretrained]
        # The quickest of each family comes before any family's second.
        place_in_family = {
            each: sum(other.family == each.family for other in cheap[:at]) for at, each in enumerate(cheap)
        }
        cheap.sort(key=lambda each: (place_in_family[each], self._work(each)))
        self._cheap_starters = frozenset(cheap)
        self._requested = {
            each for each in cheap if not place_in_family[each] and each.family in space.requested
        }

        pretrained = pretrained_starters(space, data)
        judged = resources.validation_pairs + data.pairs * bool(resources.folds)
        trial_noise = noise * math.sqrt(max(1, judged / first_steps.HELD_OUT))
        self._trial = first_steps.FirstSteps(space, [] if continued else pretrained, resources, trial_noise)
        self._precedence = list(dict.fromkeys([*continued, *pretrained]))
        order = dict.fromkeys([*cheap, *continued, *self._trial.contenders, *pretrained])
        self.space = replace(space, starters=tuple(order))

    def stage(self, rung: int) -> str:
        return "trying the starting models" if rung == FIRST_STEPS else "cheap models, then fine-tuning"

    def next_step(self, situation: Situation) -> Step | None:
        standings = situation.standings
        leaders = self._pretrained(standings.leaders())
        left = situation.left - sum(self._seconds_to_deliver(trial, standings) for trial in leaders)
        is_needed = situation.needs_a_model
        if not is_needed and (left <= 0 or self._is_done(standings)):
            return None
        for candidate, room in self._turns(situation, left):
            resources = self._measured_resources(candidate, standings)
            if self._trial.is_due(candidate, standings):
                if resources.allow(self.space.configure(candidate), left):
                    return Step(FIRST_STEPS, candidate, self._trial.budget(candidate))
            elif leaders and self._would_lag(candidate, resources, left):
                continue
            elif budget := self._budget(candidate, resources, left, room, is_needed):
                return Step(0, candidate, self._with_set_ups(budget, candidate, standings))
        return None

    def _turns(self, situation: Situation, left: float) -> Iterator[tuple[Candidate, float]]:
        """The candidates in the order of their turns, each with the seconds that a cheap one may take."""
        cheap_left = self._cheap_seconds_left(situation.standings)
        # Cheap starters that had to wait for fine-tuning still come before the strategy's own candidates.
        for candidate in self._starters_in_line(situation):
            yield candidate, cheap_left
        if not self._trial.is_running(situation.standings):
            for candidate in situation.proposals():
                yield candidate, left

    def _starters_in_line(self, situation: Situation) -> Iterator[Candidate]:
        """The cheap starters, the trial's contenders, its winner, and then the other pretrained starters."""
        standings = situation.standings
        untried = list(takewhile(self.space.starters.__contains__, situation.proposals()))
        first = [
            each for each in untried if each in self._cheap_starters or self._trial.is_due(each, standings)
        ]
        yield from first
        if self._trial.is_running(standings):
            return
        hopeful = self._trial.waiting(standings)
        if standings.entered[0].keys().isdisjoint(self._trial.contenders):
            yield from hopeful[:1]
        yield from (each for each in self._precedence if each in hopeful or each in untried)

    def _measured_resources(self, candidate: Candidate, standings: Standings) -> Resources:
        """The resources with the speed that trainings have shown, from the same starting model if any did."""
        timed_trials = [
            (trial.candidate, trial.result.pace)
            for rung in (FIRST_STEPS, 0)
            for trial in standings.ranking(rung)
            if trial.result
            and trial.result.steps > TIMED_STEPS
            and trial.candidate.family in self.space.pretrained
        ]
        model = candidate.settings.get("model")
        own = [(each, pace) for each, pace in timed_trials if each.settings.get("model") == model]
        speeds = [pace * self.cost(each) for each, pace in own or timed_trials]
        return replace(self.resources, speed=median(speeds)) if speeds else self.resources

    def _pretrained(self, trials: Sequence[Trial]) -> list[Trial]:
        return [each for each in trials if each.rung == 0 and each.candidate.family in self.space.pretrained]

    def _cheap_seconds_left(self, standings: Standings) -> float:
        """The seconds left for cheap candidates. After a fine-tuning they get as many again.

        It counts measured times, since rough costs leave out tracing.
        """
        trials = list(standings.entered[0].values())
        pretrained = self._pretrained(trials)
        spent = sum(trial.result.seconds for trial in trials if trial.result and trial not in pretrained)
        return (2 if pretrained else 1) * CHEAP_SHARE * self.resources.seconds - spent

    def _is_done(self, standings: Standings) -> bool:
        if self._trial.waiting(standings):
            return False
        scores = list(standings.scores[0].values())
        starters_alone = math.isinf(self.resources.seconds) or self.noise > MOST_NOISE
        return (starters_alone and standings.tried >= set(self.space.starters)) or self._has_settled(scores)

    def _would_lag(self, candidate: Candidate, resources: Resources, left: float) -> bool:
        """Whether it is a transformer that has time for too few pairs to match a trained one."""
        if candidate.family not in self.space.pretrained:
            return False
        return resources.least_seconds(self.space.configure(candidate), FURTHER_PAIRS) > left

    def _budget(
        self, candidate: Candidate, resources: Resources, left: float, cheap_left: float, is_needed: bool
    ) -> Budget | None:
        """The candidate's budget, or None if it does not fit in the time."""
        if candidate in self._requested:
            return timed(self.budget(candidate), REQUESTED_SHARE * left)
        if candidate.family not in self.space.pretrained:
            room = min(left, cheap_left) if candidate in self._cheap_starters else left
            return timed(self.budget(candidate), room) if is_needed or self._work(candidate) < room else None
        model = self.space.configure(candidate)
        if not is_needed and not resources.allow(model, left):
            return None
        budget = Budget(pairs=self.data.pairs * self.own_epochs(candidate))
        seconds_with_folds = self._work(candidate) / resources.speed + (resources.folds + 1) * SET_UP_SECONDS
        if resources.folds and seconds_with_folds < left / 2 < math.inf:
            return timed(budget, left / 2)
        reserved = round(resources.refit_pairs / SCORING_COST)
        # A training on the processor times its own delivery, but a GPU's pace says nothing of that.
        if resources.scoring_speed:
            left -= resources.delivery_pairs * resources.scoring_seconds(model)
        else:
            reserved += resources.delivery_pairs
        return timed(replace(budget, held_out=resources.held_out, reserved_pairs=reserved), left)

    def _with_set_ups(self, budget: Budget, candidate: Candidate, standings: Standings) -> Budget:
        """Leave time for the set-ups of a transformer's delivery."""
        if not budget.held_out:
            return budget
        if set_up := _set_up_seconds(candidate, standings):
            return timed(budget, (budget.seconds or math.inf) - DELIVERY_SET_UPS * set_up)
        return replace(budget, reserved_set_ups=DELIVERY_SET_UPS)

    def _work(self, candidate: Candidate) -> float:
        """Rough seconds of one core for its whole training, with its folds."""
        pairs = self.data.pairs * self.own_epochs(candidate) * max(1, self.resources.folds)
        return pairs * self.cost(candidate) + (self.resources.folds + 1) * FOLD_SECONDS

    def _seconds_to_deliver(self, trial: Trial, standings: Standings) -> float:
        """The seconds that a pretrained leader needs beyond the usual reserve, going by its training."""
        result = trial.result
        assert result is not None
        scoring = self.resources.scoring_seconds(self.space.configure(trial.candidate), result.pace)
        refit_pairs = self.resources.refit_pairs if trial.job.budget.held_out else result.pairs_seen
        return (
            DELIVERY_SET_UPS * _set_up_seconds(trial.candidate, standings)
            + self.resources.delivery_pairs * scoring
            + refit_pairs / result.pace
        )


def _set_up_seconds(candidate: Candidate, standings: Standings) -> float:
    """The longest set-up of its trainings so far. One that follows its own first steps needs none."""
    trials = [standings.entered[rung].get(candidate) for rung in (FIRST_STEPS, 0)]
    return max((trial.result.set_up for trial in trials if trial and trial.result), default=0.0)
