"""What a plan is shown, and what it answers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from anas.dataset.corpus import DataProfile
from anas.families.base import Family
from anas.runs.candidate import Candidate
from anas.runs.jobs import Budget
from anas.runs.trials import Trial
from anas.search.space import Space
from anas.search.standings import Standings
from anas.training.recipe import batch_for

CLOSING_SECONDS = 2.0
"""The seconds kept for a training's last step and its validation, which come after its time is up."""
MOST_PASSED = 32


class Proposer(Protocol):
    """How a plan asks the strategy for a candidate."""

    def __call__(
        self, rung: int, last: bool, progress: float, passed: Set[Candidate] = ...
    ) -> Candidate | None:
        """Return the strategy's next candidate. Those that were `passed` over count as tried."""


@dataclass(frozen=True, kw_only=True)
class Situation:
    """The state of a search at the moment when a worker falls free."""

    standings: Standings
    rung: int
    """The rung of the latest trial. Scores compare only within a rung."""
    on_rung: Sequence[Trial]
    """The trials that this round has started on that rung."""
    now: float
    deadline: float
    workers: int
    generated: int
    """How many candidates the strategy made up front."""
    propose: Proposer

    @property
    def left(self) -> float:
        """The seconds that a training which starts now can have."""
        return self.deadline - self.now - CLOSING_SECONDS

    @property
    def needs_a_model(self) -> bool:
        """Whether nothing is trained or training. However short the time, a search must deliver something."""
        return not self.standings.leaders() and not self.standings.running

    def proposals(self) -> Iterator[Candidate]:
        """The strategy's next candidates, starters first. Each counts those before it as passed over."""
        passed: set[Candidate] = set()
        while len(passed) < MOST_PASSED and (candidate := self.propose(0, True, 0.0, passed)):
            yield candidate
            passed.add(candidate)


class Step(NamedTuple):
    """A plan's decision: which candidate trains next, on which rung and with what budget."""

    rung: int
    candidate: Candidate
    budget: Budget


class Plan(ABC):
    """Divides a search's time among candidates. `epochs` is the most that any candidate trains."""

    members = range(1, 7)
    """The most members of the ensemble: the first value however short the time, the last however long."""
    delivery_seconds = 0.0
    """What must be set aside to deliver a slow member, where the plan does not leave that time itself."""

    def __init__(self, space: Space, data: DataProfile, epochs: int) -> None:
        self.space = space
        self.data = data
        self.epochs = epochs

    @abstractmethod
    def next_step(self, situation: Situation) -> Step | None:
        """Choose what to train next. None when nothing should start now."""

    @abstractmethod
    def stage(self, rung: int) -> str:
        """What is happening on that rung, in a few words."""

    def announcement(self, pool: Sequence[Candidate], workers: int) -> str | None:
        """What a user should know before the search starts, if anything."""
        return None

    def seed_offset(self, standings: Standings) -> int:
        """What to add to the run's seed for the next trial.

        Candidates that compete share one seed, so that the order of the pairs favours none.
        """
        return 0

    def configure(self, candidate: Candidate) -> Family:
        return self.space.configure(candidate)

    def cost(self, candidate: Candidate) -> float:
        return self.configure(candidate).cost(self.data)

    def own_epochs(self, candidate: Candidate) -> int:
        return min(self.epochs, self.configure(candidate).recipe.epochs or self.epochs)

    def batch_size(self, candidate: Candidate, pairs: float) -> int:
        """The candidate's own batch size, or a smaller one if that would leave too few steps."""
        return min(self.configure(candidate).recipe.batch_size, max(2, batch_for(pairs)))


def timed(budget: Budget, seconds: float) -> Budget:
    """Limit a budget to so many seconds, unless they are infinite."""
    return budget if math.isinf(seconds) else replace(budget, seconds=max(seconds, CLOSING_SECONDS))
