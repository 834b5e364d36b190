"""The ways to choose candidates, behind one interface."""

from anas.errors import AnasError
from anas.search.space import Space
from anas.search.strategies.base import Evidence, Strategy
from anas.search.strategies.grid_random import GridRandom
from anas.search.strategies.random import Random

__all__ = ["STRATEGIES", "Evidence", "Strategy", "make_strategy"]

STRATEGIES = ("guided", "grid-random", "evolution", "random", "tpe")


def make_strategy(name: str, space: Space, *, candidates: int, seed: int, predictor: str = "svm") -> Strategy:
    match name:
        case "grid-random":
            return GridRandom(space, candidates=candidates, seed=seed)
        case "random":
            return Random(space, candidates=candidates, seed=seed)
    raise AnasError(f"the strategy must be one of {', '.join(STRATEGIES)}, but is {name!r}.")
