"""The operators of evolution: elitism, binary tournaments, crossover and mutation."""

import heapq
import math
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution

from anas.search.axes import History, Params, Ranges, is_ordered, position_of, stride, value_at

FOUNDERS = 12
"""How many random candidates an evolution starts from."""
BROOD = 24
POPULATION = range(3, 17)
MUTATION_WIDTHS = (0.03, 0.1, 0.3)


def breed(ranges: Ranges, history: History, rng: np.random.Generator) -> list[Params]:
    """Offspring of the best so far, each with a value for every range. There are none without a parent."""
    population = _survivors(history)
    if not population or not ranges:
        return []
    couples = [(_tournament(population, rng), _tournament(population, rng)) for _ in range(BROOD)]
    return [_mutated(ranges, _crossed(ranges, *couple, rng), rng) for couple in couples]


def _survivors(history: History) -> list[Params]:
    """The best fifth of all generations, best first."""
    size = min(max(len(history) // 5, POPULATION[0]), POPULATION[-1])
    best = heapq.nlargest(size, history, key=lambda scored: scored[1])
    return [params for params, score in best if score > -math.inf]


def _tournament(best_first: list[Params], rng: np.random.Generator) -> Params:
    return best_first[int(min(rng.random(), rng.random()) * len(best_first))]


def _crossed(ranges: Ranges, mother: Params, father: Params, rng: np.random.Generator) -> Params:
    child = {}
    for name, distribution in ranges.items():
        # A conditional parameter may be in one parent only, or in neither.
        genes = [parent[name] for parent in (mother, father) if name in parent]
        child[name] = genes[int(rng.random() * len(genes))] if genes else value_at(distribution, rng.random())
    return child


def _mutated(ranges: Ranges, params: Params, rng: np.random.Generator) -> Params:
    """One parameter changes, and on average about one more."""
    changes = rng.random(len(ranges)) < 1 / len(ranges)
    changes[rng.integers(len(ranges))] = True
    return {
        name: _nudged(distribution, params[name], rng) if change else params[name]
        for (name, distribution), change in zip(ranges.items(), changes, strict=True)
    }


def _nudged(distribution: BaseDistribution, value: Any, rng: np.random.Generator) -> Any:
    if not is_ordered(distribution):
        return value_at(distribution, rng.random())
    width = max(MUTATION_WIDTHS[rng.integers(len(MUTATION_WIDTHS))], stride(distribution))
    return value_at(distribution, min(max(rng.normal(position_of(distribution, value), width), 0.0), 1.0))
