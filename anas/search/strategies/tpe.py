"""Optuna's tree-structured Parzen estimator, as a yardstick."""

from collections.abc import Iterator

import optuna
from optuna.distributions import FloatDistribution

from anas.runs.candidate import Candidate
from anas.search.axes import History, is_ordered, position_of, value_at
from anas.search.family_space import FamilySpace
from anas.search.space import Space
from anas.search.strategies.base import Evidence, Strategy

ATTEMPTS = 10


class Tpe(Strategy):
    def __init__(self, space: Space, *, candidates: int, seed: int, predictor: str | None = None) -> None:
        super().__init__(space, candidates=candidates, seed=seed, predictor=predictor)
        self._estimators = {name: _Estimator(each) for name, each in space.families.items()}

    def choose(self, evidence: Evidence) -> Candidate | None:
        rng = self.rng(evidence)
        family = self._promising_family(evidence, rng)
        suggested = self._estimators[family].suggest(evidence.history(family), int(rng.integers(2**32)))
        untried = (candidate for candidate in suggested if candidate not in evidence.tried)
        return next(untried, None) or self.space.draw(rng, avoid=evidence.tried)


class _Estimator:
    """For one family."""

    def __init__(self, space: FamilySpace) -> None:
        self._space = space
        # Optuna takes listed numbers for unordered names, and is slow on integers, so it is given positions.
        self._ordered = {name: each for name, each in space.ranges.items() if is_ordered(each)}
        self._ranges = {**space.ranges, **dict.fromkeys(self._ordered, FloatDistribution(0, 1))}
        self._study = _new_study()
        self._told: History = []

    def suggest(self, history: History, seed: int) -> Iterator[Candidate]:
        self._tell(history)
        self._study.sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, constant_liar=False)
        for _ in range(ATTEMPTS):
            # This trial stays unfinished, so the sampler ignores it; its score arrives through `_tell`.
            params = self._study.ask(self._ranges).params
            values = {name: value_at(each, params[name]) for name, each in self._ordered.items()}
            yield self._space.candidate(params | values)

    def _tell(self, history: History) -> None:
        """Make the study hold exactly these scores. It is only a cache of them."""
        if history[: len(self._told)] != self._told:
            self._study = _new_study()
            self._told = []
        for settings, score in history[len(self._told) :]:
            positions = {name: position_of(each, settings[name]) for name, each in self._ordered.items()}
            params = {name: settings[name] for name in self._ranges} | positions
            self._study.add_trial(optuna.create_trial(params=params, distributions=self._ranges, value=score))
        self._told = history


def _new_study() -> optuna.Study:
    # Optuna announces every study on standard error.
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        return optuna.create_study(direction="maximize")
    finally:
        optuna.logging.set_verbosity(verbosity)
