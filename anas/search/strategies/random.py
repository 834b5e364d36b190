"""Plain random search."""

from anas.runs.candidate import Candidate
from anas.search.strategies.base import Evidence, Strategy


class Random(Strategy):
    def choose(self, evidence: Evidence) -> Candidate | None:
        return self.space.draw(self.rng(evidence), avoid=evidence.tried)
