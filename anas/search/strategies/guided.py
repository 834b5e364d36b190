"""The default: it trains what the pairwise predictor expects most of."""

import numpy as np

from anas.runs.candidate import Candidate
from anas.search.space import Space
from anas.search.strategies.base import Evidence
from anas.search.strategies.evolution import Evolution
from anas.search.strategies.grid_random import GridRandom

FEWEST_PICKS = 16
SPREAD = range(8, 21)
EXPLORE_EVERY = 5
SHORTLIST = 64
DRAWN = 6
"""Random candidates that compete with a brood of the starters."""
BREED_EVERY = 3
"""On plenty of pairs, only one pick in so many is an offspring."""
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

    def propose(self, evidence: Evidence) -> Candidate | None:
        if self._may_evolve(evidence) and (child := self._best_offspring(evidence, self.rng(evidence))):
            return child
        return super().propose(evidence) if len(evidence.tried) < self.picks else None

    def choose(self, evidence: Evidence) -> Candidate | None:
        started = len(evidence.tried)
        rng = self.rng(evidence)
        if self.space.starters and not self._looks_afar(started):
            family = self._promising_family(evidence, rng)
            shortlist = [*self._brood(family, evidence, rng), *self._drawn(family, DRAWN, rng)]
            return self._most_promising(shortlist, evidence) or super().choose(evidence)
        if not self.space.starters and (started < self.spread or started % EXPLORE_EVERY == 0):
            return super().choose(evidence)
        # A shortlist keeps the cost of a pick small and flat, however large the pool.
        shortlist = self._drawn(self._promising_family(evidence, rng), SHORTLIST, rng)
        return self._most_promising(shortlist, evidence) or super().choose(evidence)

    def _looks_afar(self, started: int) -> bool:
        """An offspring is too like its parents to show a gain in few trainings, or to add to an ensemble."""
        data = self.space.data
        return data is not None and not data.is_small and started % BREED_EVERY > 0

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
