"""The search of the ANAS paper: a grid over the depth, and at each depth random draws of the rest."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from anas.runs.candidate import Candidate
from anas.search.family_space import FamilySpace
from anas.search.space import Space, in_turn
from anas.search.strategies.base import Evidence, Strategy


class GridRandom(Strategy):
    name = "grid-random"

    def __init__(self, space: Space, *, candidates: int, seed: int, predictor: str | None = "svm") -> None:
        super().__init__(space, candidates=candidates, seed=seed, predictor=predictor)
        rng = np.random.default_rng(seed)
        self.pool = list(
            islice(in_turn(_draw_by_cell(each, rng) for each in space.families.values()), candidates)
        )

    def choose(self, evidence: Evidence) -> Candidate | None:
        # The tried ones are normally the start of the pool, so the first look finds the answer.
        start = len(evidence.tried)
        onwards = (self.pool[(start + step) % self.generated] for step in range(self.generated))
        return next((candidate for candidate in onwards if candidate not in evidence.tried), None)


def _draw_by_cell(space: FamilySpace, rng: np.random.Generator) -> Iterator[Candidate]:
    """Rounds of one draw in each cell of the grid, so that a search cut short has still covered it evenly."""
    grid = space.family.grid
    cells = dict(
        enumerate([space.fixing(**{grid: value}) for value in space.values(grid)] if grid else [space])
    )
    drawn: set[Candidate] = set()
    while cells:
        for cell in rng.permutation(list(cells)):
            if candidate := cells[cell].draw(rng, avoid=drawn):
                drawn.add(candidate)
                yield candidate
            else:
                del cells[cell]
