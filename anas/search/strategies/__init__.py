"""The ways to choose candidates, behind one contract."""

from collections.abc import Sequence

from anas.errors import AnasError
from anas.search.strategies.base import Evidence, Strategy
from anas.search.strategies.evolution import Evolution
from anas.search.strategies.grid_random import GridRandom
from anas.search.strategies.guided import Guided
from anas.search.strategies.random import Random
from anas.search.strategies.tpe import Tpe

__all__ = ["STRATEGIES", "Evidence", "Strategy", "strategy_named"]

STRATEGIES = {each.name: each for each in (Guided, GridRandom, Evolution, Random, Tpe)}


def strategy_named(name: str, own: Sequence[type[Strategy]] = ()) -> type[Strategy]:
    known = STRATEGIES | {each.name: each for each in own}
    if name not in known:
        raise AnasError(f"the strategy must be one of {', '.join(known)}, but is {name!r}.")
    return known[name]
