"""A cheap trial of the pretrained starters on the user's own pairs, which decides who gets the time."""

from collections.abc import Sequence

from anas.runs.candidate import Candidate
from anas.runs.jobs import Budget
from anas.runs.trials import FIRST_STEPS
from anas.search.pretrained import Resources
from anas.search.space import Space
from anas.search.standings import Standings
from anas.training.trainer import SCORING_COST

TIME_SHARE = 0.1
"""The share of the time limit for the whole trial."""
MOST_CONTENDERS = 4
FEWEST_PAIRS = 300
MOST_PAIRS = 400
HELD_OUT = 240
SLACK = 2.5
"""A contender's time limit, as a multiple of its estimated seconds."""
HOPELESS = 3
"""The number of standard errors behind the best beyond which a contender gets no further training."""
SET_UP_SECONDS = 9.0
"""The seconds to load and trace one model."""


class FirstSteps:
    """Compares pretrained starters, which all train on the same few pairs and share their held-out ones.

    There is no trial where the time holds fewer than two contenders, or every starter's whole training.
    """

    def __init__(
        self, space: Space, starters: Sequence[Candidate], resources: Resources, noise: float
    ) -> None:
        """`starters` come in the order of their precedence, and `noise` is the error of a trial's score."""
        self._noise = noise
        self._seconds = TIME_SHARE * resources.seconds
        models = {each: space.configure(each) for each in starters}
        self._pair_seconds = {
            each: model.cost(resources.data) / resources.speed
            for each, model in models.items()
            if resources.least_seconds(model) < resources.seconds
        }
        epoch_seconds = {each: seconds * resources.data.pairs for each, seconds in self._pair_seconds.items()}
        whole = sum(seconds * models[each].recipe.epochs for each, seconds in epoch_seconds.items())

        # One of each family and starting model.
        unlike = {(each.family, *models[each].downloads): each for each in reversed(self._pair_seconds)}
        contenders = [each for each in self._pair_seconds if each in unlike.values()]
        # Those that do not fit are dropped from the end, so the costliest challengers go first.
        contenders[1:] = sorted(contenders[1:], key=self._pair_seconds.__getitem__)
        self.contenders = contenders[:MOST_CONTENDERS] if whole > resources.seconds / 2 else []
        while self.contenders and self._pairs < FEWEST_PAIRS:
            self.contenders.pop()
        if len(self.contenders) < 2:
            self.contenders = []

    @property
    def _pairs(self) -> int:
        """The number of pairs that each contender has time to train on."""
        seconds = self._seconds - SET_UP_SECONDS * len(self.contenders)
        pairs = seconds / sum(self._pair_seconds[each] for each in self.contenders)
        return min(MOST_PAIRS, int(pairs - SCORING_COST * HELD_OUT))

    def budget(self, candidate: Candidate) -> Budget:
        """A contender's budget.

        Equal pairs make the trial fair, so the seconds bind only a model that is far slower than it seemed.
        """
        return Budget(pairs=self._pairs, held_out=HELD_OUT, seconds=SLACK * self._rough_seconds(candidate))

    def _rough_seconds(self, candidate: Candidate) -> float:
        return SET_UP_SECONDS + self._pair_seconds[candidate] * (self._pairs + SCORING_COST * HELD_OUT)

    def is_due(self, candidate: Candidate, standings: Standings) -> bool:
        """Whether a contender is still to be tried. On an unexpectedly slow machine, the trial ends early."""
        if candidate not in self.contenders or candidate in standings.tried:
            return False
        spent = sum(trial.result.seconds for trial in standings.entered[FIRST_STEPS].values() if trial.result)
        return spent + self._rough_seconds(candidate) <= self._seconds

    def is_running(self, standings: Standings) -> bool:
        return any(trial.rung == FIRST_STEPS for trial in standings.running)

    def waiting(self, standings: Standings) -> list[Candidate]:
        """The contenders that deserve and have not had their whole training, best first.

        First steps favour whatever starts well, so the first contender loses its place only beyond noise.
        """
        scores = dict(standings.scores[FIRST_STEPS])
        if scores:
            first_contender = next(iter(standings.entered[FIRST_STEPS]))
            scores[first_contender] += self._noise
        least = max(scores.values(), default=0) - HOPELESS * self._noise
        hopeful = [each for each, score in scores.items() if score >= least and each not in standings.failed]
        waiting = [each for each in hopeful if each not in standings.entered[0]]
        return sorted(waiting, key=lambda each: -scores[each])
