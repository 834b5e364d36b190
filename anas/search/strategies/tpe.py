"""Optuna's tree-structured Parzen estimator, as a yardstick."""

from collections.abc import Mapping
from typing import Any

import optuna
from optuna.distributions import FloatDistribution

from anas.runs.blueprint import Blueprint
from anas.search.axes import Params, is_ordered, position_of, value_at
from anas.search.space import Space
from anas.search.strategies.base import Evidence, Strategy

ATTEMPTS = 10


class Tpe(Strategy):
    def __init__(self, space: Space, *, candidates: int, seed: int) -> None:
        super().__init__(space, candidates=candidates, seed=seed)
        # Optuna takes listed numbers for unordered names, and is slow on integers, so it is given positions.
        self._ordered = {name: each for name, each in space.ranges.items() if is_ordered(each)}
        self._ranges = {**space.ranges, **dict.fromkeys(self._ordered, FloatDistribution(0, 1))}
        self._study = _new_study()
        self._told: list[tuple[Blueprint, float]] = []

    def _choose(self, evidence: Evidence) -> Blueprint | None:
        self._tell(evidence.scores)
        rng = self._rng(evidence)
        self._study.sampler = optuna.samplers.TPESampler(
            seed=int(rng.integers(2**32)), multivariate=True, constant_liar=False
        )
        for _ in range(ATTEMPTS):
            # This trial stays unfinished, so the sampler ignores it; its score arrives through `_tell`.
            blueprint = self._blueprint(self._study.ask(self._ranges).params)
            if blueprint not in evidence.tried:
                return blueprint
        return self.space.draw(rng, avoid=evidence.tried)

    def _tell(self, scores: Mapping[Blueprint, float]) -> None:
        """Make the study hold exactly these scores. It is only a cache of them."""
        results = list(scores.items())
        if results[: len(self._told)] != self._told:
            self._study, self._told = _new_study(), []
        for blueprint, score in results[len(self._told) :]:
            params = self._params(blueprint)
            self._study.add_trial(optuna.create_trial(params=params, distributions=self._ranges, value=score))
        self._told = results

    def _params(self, blueprint: Blueprint) -> dict[str, Any]:
        values = {name: getattr(blueprint, name) for name in self._ranges}
        return values | {name: position_of(each, values[name]) for name, each in self._ordered.items()}

    def _blueprint(self, params: Params) -> Blueprint:
        values = {name: value_at(each, params[name]) for name, each in self._ordered.items()}
        return self.space.blueprint({**params, **values})


def _new_study() -> optuna.Study:
    # Optuna announces every study on standard error.
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        return optuna.create_study(direction="maximize")
    finally:
        optuna.logging.set_verbosity(verbosity)
