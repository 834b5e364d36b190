"""The ways to choose candidates, behind one interface."""

from anas.errors import AnasError
from anas.search.space import Space
from anas.search.strategies.base import Evidence, Strategy
from anas.search.strategies.evolution import Evolution
from anas.search.strategies.grid_random import GridRandom
from anas.search.strategies.guided import Guided
from anas.search.strategies.random import Random
from anas.search.strategies.tpe import Tpe

__all__ = ["STRATEGIES", "Evidence", "Strategy", "make_strategy"]

STRATEGIES = ("guided", "grid-random", "evolution", "random", "tpe")


def make_strategy(
    name: str, space: Space, *, candidates: int, seed: int, predictor: str | None = "svm"
) -> Strategy:
    """`predictor` is the learner of `guided` and `evolution`. None runs them without one, as an ablation."""
    match name:
        case "guided":
            return Guided(space, candidates=candidates, seed=seed, predictor=predictor)
        case "grid-random":
            return GridRandom(space, candidates=candidates, seed=seed)
        case "evolution":
            return Evolution(space, candidates=candidates, seed=seed, predictor=predictor)
        case "random":
            return Random(space, candidates=candidates, seed=seed)
        case "tpe":
            return Tpe(space, candidates=candidates, seed=seed)
    raise AnasError(f"the strategy must be one of {', '.join(STRATEGIES)}, but is {name!r}.")
