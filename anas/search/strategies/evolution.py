"""Evolution in which only the most promising offspring of each brood is trained."""

import numpy as np

from anas.runs.blueprint import Blueprint
from anas.search.breeding import FOUNDERS, breed
from anas.search.predictor import Predictor
from anas.search.space import Space
from anas.search.strategies.base import Evidence, Strategy


class Evolution(Strategy):
    def __init__(self, space: Space, *, candidates: int, seed: int, predictor: str | None) -> None:
        super().__init__(space, candidates=candidates, seed=seed)
        self.predictor = None if predictor is None else Predictor(predictor, seed=seed)

    def _choose(self, evidence: Evidence) -> Blueprint | None:
        rng = self._rng(evidence)
        brood = offspring(self.space, evidence, rng) if len(evidence.tried) >= FOUNDERS else []
        chosen = most_promising(brood, self.space, evidence, self.predictor)
        return chosen or self.space.draw(rng, avoid=evidence.tried)


def offspring(space: Space, evidence: Evidence, rng: np.random.Generator) -> list[Blueprint]:
    """Without those that would only train a scored network again."""
    brood = [space.blueprint(params) for params in breed(space.ranges, evidence.history, rng)]
    known = {each.essence for each in evidence.scores}
    return [child for child in brood if child.essence not in known]


def most_promising(
    blueprints: list[Blueprint], space: Space, evidence: Evidence, predictor: Predictor | None
) -> Blueprint | None:
    """The predictor's choice among the untried ones; without a predictor, the first."""
    untried = [blueprint for blueprint in blueprints if blueprint not in evidence.tried]
    if not untried or predictor is None:
        return next(iter(untried), None)
    return untried[predictor.pick(space.ranges, evidence.history, [vars(each) for each in untried])]
