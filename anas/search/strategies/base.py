"""What a strategy is shown, and what it answers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from anas.runs.candidate import Candidate
from anas.search.axes import History
from anas.search.predictor import Predictor
from anas.search.space import Space


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What a search knows when a worker falls free."""

    rung: int
    last: bool
    """This is the last halving rung before the final training."""
    scores: Mapping[Candidate, float]
    """Results at this rung alone, in order of arrival. Higher is better; a failure is minus infinity."""
    tried: Set[Candidate]
    """Everything ever started, on any rung, whether or not it has finished."""
    progress: float = 0.0
    """The part of this rung's time that is spent, 0 to 1. Always 0 without a time limit."""

    def history(self, family: str) -> History:
        return [(each.settings, score) for each, score in self.scores.items() if each.family == family]


class Strategy(ABC):
    """Says which candidate to try next. A subclass defines `choose`.

    It must decide from `self.seed` and the evidence alone, so that a search can resume.

    Args:
        space: The candidates to choose from. The search passes this and the other arguments.
        candidates: The most candidates to propose.
        seed: The seed of the search.
        predictor: The learner for a strategy that ranks candidates. None runs it without one.

    Example:
        >>> class Lottery(anas.Strategy):
        ...     def choose(self, evidence):
        ...         return self.space.draw(self.rng(evidence), avoid=evidence.tried)
        >>> Lottery.name
        'lottery'
    """

    name: ClassVar[str]
    """By default the class's own, in lower case."""
    pool: Sequence[Candidate] = ()
    """The candidates that were made up front."""

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__.lower())

    def __init__(self, space: Space, *, candidates: int, seed: int, predictor: str | None = "svm") -> None:
        self.space = space
        self.candidates = candidates
        self.seed = seed
        self.predictor = None if predictor is None else Predictor(predictor, seed=seed)

    @abstractmethod
    def choose(self, evidence: Evidence) -> Candidate | None:
        """The next candidate for the first rung: an untried one of `self.space`, or None to try no more."""

    def rng(self, evidence: Evidence) -> np.random.Generator:
        """New for each choice, and the same when that choice is made again."""
        return np.random.default_rng([self.seed, 1 + len(evidence.tried)])

    @property
    def generated(self) -> int:
        return len(self.pool)

    def propose(self, evidence: Evidence) -> Candidate | None:
        """An untried candidate to train at this rung's budget, or None when there is no more to try on it."""
        if evidence.rung > 0 or len(evidence.tried) >= self.candidates:
            return None
        starter = next((each for each in self.space.starters if each not in evidence.tried), None)
        return starter or self.choose(evidence)

    def _promising_family(self, evidence: Evidence, rng: np.random.Generator) -> str:
        """The winner of a tournament of two, which keeps every family in play."""
        names = list(self.space.families)
        if len(names) == 1:
            return names[0]
        best = {name: max((score for _, score in evidence.history(name)), default=math.inf) for name in names}
        return str(max(rng.choice(names, 2), key=best.__getitem__))

    def _most_promising(self, candidates: Sequence[Candidate], evidence: Evidence) -> Candidate | None:
        """The predictor's choice among the untried ones, which are of one family; without one, the first."""
        untried = [candidate for candidate in candidates if candidate not in evidence.tried]
        if not untried or self.predictor is None:
            return next(iter(untried), None)
        family = untried[0].family
        ranges = self.space.families[family].ranges
        order = self.predictor.order(ranges, evidence.history(family), [each.settings for each in untried])
        return untried[order[0]]
