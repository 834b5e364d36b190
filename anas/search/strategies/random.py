"""Plain random search."""

from anas.runs.blueprint import Blueprint
from anas.search.strategies.base import Evidence, Strategy


class Random(Strategy):
    def _choose(self, evidence: Evidence) -> Blueprint | None:
        return self.space.draw(self._rng(evidence), avoid=evidence.tried)
