"""The plan for little data: each candidate is cross-validated, until more would find only noise."""

import math
from collections.abc import Sequence

from anas.dataset.corpus import DataProfile
from anas.runs.candidate import Candidate
from anas.runs.jobs import Budget
from anas.search.plans.base import Plan, Situation, Step, timed
from anas.search.space import Space

COSTLIEST = 2.0
"""The most work that a candidate gets, as a multiple of that of the families' costliest starter."""


class Folds(Plan):
    """Cross-validates one candidate after another, until the best score stops improving."""

    members = range(2, 7)

    def __init__(self, space: Space, data: DataProfile, epochs: int, noise: float) -> None:
        """`noise` is the standard error of a score."""
        super().__init__(space, data, epochs)
        self.noise = noise
        self.patience = 2 * len(space.starters) + 4
        costliest = max(self.cost(each) * self.own_epochs(each) for each in space.started_on(data).starters)
        self._most_work = COSTLIEST * data.pairs * costliest

    def next_step(self, situation: Situation) -> Step | None:
        standings = situation.standings
        finished = situation.left <= 0 or self._has_settled(list(standings.scores[0].values()))
        candidate = None if finished and standings.leaders() else situation.propose(0, True, 0.0)
        return Step(0, candidate, timed(self.budget(candidate), situation.left)) if candidate else None

    def stage(self, rung: int) -> str:
        return "cross-validating"

    def budget(self, candidate: Candidate) -> Budget:
        pairs = min(self.data.pairs * self.own_epochs(candidate), self._most_work / self.cost(candidate))
        return Budget(pairs=math.ceil(pairs), batch_size=self.batch_size(candidate, pairs))

    def _has_settled(self, scores: Sequence[float]) -> bool:
        """Whether the last `patience` of the `scores`, in order of arrival, gained less than the noise."""
        earlier = scores[: -self.patience]
        return 2 * len(earlier) >= self.patience and max(scores) < max(earlier) + self.noise
