"""Optuna's tree-structured Parzen estimator, as a yardstick."""

from collections.abc import Mapping
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from anas.blueprint import Blueprint
from anas.search.axes import is_ordered
from anas.search.space import Space
from anas.search.strategies.base import Evidence, Strategy

ATTEMPTS = 10


class Tpe(Strategy):
    def __init__(self, space: Space, *, candidates: int, seed: int) -> None:
        super().__init__(space, candidates=candidates, seed=seed)
        # Optuna takes listed numbers for unordered names, so it is given their ranks.
        self._listed = {
            name: space.values(name)
            for name, each in space.ranges.items()
            if isinstance(each, CategoricalDistribution) and is_ordered(each)
        }
        ranks = {name: IntDistribution(0, len(values) - 1) for name, values in self._listed.items()}
        self._ranges: dict[str, BaseDistribution] = {**space.ranges, **ranks}
        self._study = _new_study()
        self._told: list[tuple[Blueprint, float]] = []

    def _choose(self, evidence: Evidence) -> Blueprint | None:
        self._tell(evidence.scores)
        rng = self._rng(evidence)
        sampler = optuna.samplers.TPESampler(
            seed=int(rng.integers(2**32)), multivariate=True, constant_liar=False
        )
        trial = optuna.create_trial(state=optuna.trial.TrialState.RUNNING)
        for _ in range(ATTEMPTS):
            if not (params := sampler.sample_relative(self._study, trial, self._ranges)):
                break
            listed = {name: values[params[name]] for name, values in self._listed.items()}
            if (blueprint := self.space.blueprint(params | listed)) not in evidence.tried:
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
        params = {name: getattr(blueprint, name) for name in self._ranges}
        return params | {name: values.index(params[name]) for name, values in self._listed.items()}


def _new_study() -> optuna.Study:
    # Optuna announces every study on standard error.
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        return optuna.create_study(direction="maximize")
    finally:
        optuna.logging.set_verbosity(verbosity)
