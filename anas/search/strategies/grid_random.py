"""The search of the ANAS paper: a grid over the depth, and at each depth random draws of the rest."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from anas.runs.blueprint import Blueprint
from anas.search.space import Space
from anas.search.strategies.base import Evidence, Strategy


class GridRandom(Strategy):
    def __init__(self, space: Space, *, candidates: int, seed: int) -> None:
        super().__init__(space, candidates=candidates, seed=seed)
        self.pool = list(islice(_draw_by_depth(space, np.random.default_rng(seed)), candidates))

    def _choose(self, evidence: Evidence) -> Blueprint | None:
        # The tried ones are normally the start of the pool, so the first look finds the answer.
        start = len(evidence.tried)
        onwards = (self.pool[(start + step) % self.generated] for step in range(self.generated))
        return next((blueprint for blueprint in onwards if blueprint not in evidence.tried), None)


def _draw_by_depth(space: Space, rng: np.random.Generator) -> Iterator[Blueprint]:
    """Rounds of one draw at each depth, so that a search cut short has still covered the depths evenly."""
    depths = {depth: space.fixing(blocks=depth) for depth in space.values("blocks")}
    drawn: set[Blueprint] = set()
    while depths:
        for depth in rng.permutation(list(depths)):
            if blueprint := depths[depth].draw(rng, avoid=drawn):
                drawn.add(blueprint)
                yield blueprint
            else:
                del depths[depth]
