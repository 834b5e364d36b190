"""Evolution in which only the most promising offspring of each brood is trained."""

import numpy as np

from anas.runs.candidate import Candidate
from anas.search.breeding import FOUNDERS, breed
from anas.search.strategies.base import Evidence, Strategy


class Evolution(Strategy):
    def choose(self, evidence: Evidence) -> Candidate | None:
        rng = self.rng(evidence)
        child = self._best_offspring(evidence, rng) if len(evidence.tried) >= FOUNDERS else None
        return child or self.space.draw(rng, avoid=evidence.tried)

    def _best_offspring(self, evidence: Evidence, rng: np.random.Generator) -> Candidate | None:
        return self._most_promising(
            self._brood(self._promising_family(evidence, rng), evidence, rng), evidence
        )

    def _brood(self, family: str, evidence: Evidence, rng: np.random.Generator) -> list[Candidate]:
        """Without those that would only train a scored model again."""
        space = self.space.families[family]
        history = evidence.history(family)
        brood = [space.candidate(params) for params in breed(space.ranges, history, rng)]
        known = {space.family.of(settings).canonical for settings, _ in history}
        return [child for child in brood if self.space.configure(child).canonical not in known]
