"""The default: it starts from what other data taught, and trains what the predictors expect most of."""

import numpy as np

from anas.runs.candidate import Candidate
from anas.search.prior.features import FAMILIES
from anas.search.prior.prior import Prior, shipped_prior
from anas.search.space import Space
from anas.search.strategies.base import Evidence
from anas.search.strategies.evolution import Evolution
from anas.search.strategies.grid_random import GridRandom

FEWEST_PICKS = 16
SPREAD = range(8, 21)
EXPLORE_EVERY = 5
SHORTLIST = 64
BRED, DRAWN = 12, 6
"""Of each family, on the shortlist from which the prior picks."""
OFFSPRING = range(4, 17)
EVOLVE_FROM_PROGRESS = 0.7


class Guided(GridRandom, Evolution):
    """With `predictor=None` every choice that the predictor would make is a random one."""

    def __init__(self, space: Space, *, candidates: int, seed: int, predictor: str | None = "svm") -> None:
        super().__init__(space, candidates=candidates, seed=seed, predictor=predictor)
        self.picks = max(self.generated // 4, FEWEST_PICKS)
        self.spread = _within(SPREAD, self.picks // 4)
        self.offspring = _within(OFFSPRING, self.picks // 4)
        self._pooled = frozenset(self.pool)
        self._pools = {name: [each for each in self.pool if each.family == name] for name in space.families}

    @classmethod
    def prior(cls) -> Prior:
        return shipped_prior()

    @classmethod
    def opening(cls, space: Space) -> Space:
        return cls.prior().started(space)

    def propose(self, evidence: Evidence) -> Candidate | None:
        if self._may_evolve(evidence) and (child := self._best_offspring(evidence, self.rng(evidence))):
            return child
        return super().propose(evidence) if len(evidence.tried) < self.picks else None

    def choose(self, evidence: Evidence) -> Candidate | None:
        started, rng = len(evidence.tried), self.rng(evidence)
        if self.space.starters:
            return self._most_valuable(evidence, rng) or super().choose(evidence)
        if started < self.spread or started % EXPLORE_EVERY == 0:
            return super().choose(evidence)
        # A shortlist keeps the cost of a pick small and flat, however large the pool.
        shortlist = self._drawn(self._promising_family(evidence, rng), SHORTLIST, rng)
        return self._most_promising(shortlist, evidence) or super().choose(evidence)

    def _most_valuable(self, evidence: Evidence, rng: np.random.Generator) -> Candidate | None:
        """The prior chooses across the families that it knows. Any other keeps its share of the trials."""
        family, data = self._promising_family(evidence, rng), self.space.data
        if family not in FAMILIES or not (data and self.predictor):
            return self._most_promising(self._shortlist(family, evidence, rng), evidence)
        known = (name for name in FAMILIES if name in self.space.families)
        models = [
            self.space.configure(each) for name in known for each in self._shortlist(name, evidence, rng)
        ]
        return self.prior().most_valuable(models, data, evidence.scores, evidence.tried) if models else None

    def _shortlist(self, family: str, evidence: Evidence, rng: np.random.Generator) -> list[Candidate]:
        bred = self._by_promise(self._brood(family, evidence, rng), evidence)[:BRED]
        return bred + [each for each in self._drawn(family, DRAWN, rng) if each not in evidence.tried]

    def _drawn(self, family: str, count: int, rng: np.random.Generator) -> list[Candidate]:
        pool = self._pools[family]
        return [pool[row] for row in rng.choice(len(pool), min(count, len(pool)), replace=False)]

    def _may_evolve(self, evidence: Evidence) -> bool:
        started = len(evidence.tried)
        if self.space.starters and evidence.rung == 0:
            return False
        picking = evidence.rung == 0 and started < self.picks and evidence.progress < EVOLVE_FROM_PROGRESS
        if not evidence.last or picking or started >= self.candidates:
            return False
        # In a small discrete space the offspring are in the pool too, and only their number gives them away.
        bred = max(len(evidence.tried - self._pooled), started - self.picks)
        return bred < self.offspring


def _within(bounds: range, count: int) -> int:
    return min(max(count, bounds[0]), bounds[-1])
