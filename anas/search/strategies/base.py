"""What a strategy is shown, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from anas.runs.blueprint import Blueprint
from anas.search.axes import History
from anas.search.space import Space


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What a search knows when a worker falls free."""

    rung: int
    last: bool
    """This is the last halving rung before the final training."""
    scores: Mapping[Blueprint, float]
    """Results at this rung alone, in order of arrival. Higher is better; a failure is minus infinity."""
    tried: Set[Blueprint]
    """Everything ever started, on any rung, whether or not it has finished."""
    progress: float = 0.0
    """The part of this rung's time that is spent, 0 to 1. Always 0 without a time limit."""

    @property
    def history(self) -> History:
        return [(vars(blueprint), score) for blueprint, score in self.scores.items()]


class Strategy(ABC):
    """Says what to train next, from the seed and the evidence alone, so that a search can resume."""

    pool: Sequence[Blueprint] = ()
    """The blueprints that were made up front."""

    def __init__(self, space: Space, *, candidates: int, seed: int) -> None:
        self.space = space
        self.candidates = candidates
        self.seed = seed

    @property
    def generated(self) -> int:
        return len(self.pool)

    def propose(self, evidence: Evidence) -> Blueprint | None:
        """An untried blueprint to train at this rung's budget, or None when there is no more to try on it."""
        if evidence.rung > 0 or len(evidence.tried) >= self.candidates:
            return None
        starter = next((each for each in self.space.starters if each not in evidence.tried), None)
        return starter or self._choose(evidence)

    @abstractmethod
    def _choose(self, evidence: Evidence) -> Blueprint | None:
        """The next candidate for the first rung."""

    def _rng(self, evidence: Evidence) -> np.random.Generator:
        return np.random.default_rng([self.seed, 1 + len(evidence.tried)])
