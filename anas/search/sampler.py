"""The `evolution` strategy as a sampler for any Optuna study."""

import math
import secrets
import zlib
from typing import Any

import numpy as np
from optuna import Study
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from anas.errors import AnasError
from anas.search.axes import History, draw, value_at
from anas.search.breeding import FOUNDERS, breed
from anas.search.predictor import Predictor

_FINISHED = (TrialState.COMPLETE, TrialState.PRUNED, TrialState.FAIL)


class PairwiseRankingSampler(BaseSampler):
    """Breeds offspring of the best trials, and runs the one that a `PairwiseRanker` expects most of.

    It takes one objective, in either direction, and any mix of parameters, conditional ones included.
    Pruned and failed trials count as worse than every complete one.

    Args:
        learner: The ranker's learner: `svm`, `gbdt`, `tree` or `forest`.
        seed: Draws depend on it and on the trial's number, so parallel workers may share one.

    Example:
        >>> import optuna
        >>> study = optuna.create_study(sampler=anas.PairwiseRankingSampler(seed=0))
        >>> study.optimize(lambda trial: trial.suggest_float("x", -1, 1) ** 2, n_trials=20)
        >>> study.best_value < 0.1
        True
    """

    def __init__(self, *, learner: str = "svm", seed: int | None = None) -> None:
        if seed is not None and not (isinstance(seed, int | np.integer) and seed >= 0):
            raise AnasError(f"seed must be a whole number, 0 or more, but is {seed!r}.")
        self._seed = secrets.randbits(32) if seed is None else int(seed)
        self._predictor = Predictor(learner, seed=self._seed)

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        # The union, since an intersection would drop conditional parameters. The latest range counts.
        finished = study.get_trials(deepcopy=False, states=_FINISHED)
        union = {name: each for past in finished for name, each in past.distributions.items()}
        return {name: union[name] for name in sorted(union) if not union[name].single()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        self._raise_error_if_multi_objective(study)
        rng = np.random.default_rng([self._seed, trial.number])
        history = _history(study, search_space)
        brood = breed(search_space, history, rng) if len(history) >= FOUNDERS else []
        # An offspring has a value for every parameter, and repeats a trial if it agrees on those it used.
        new = [child for child in brood if not any(past.items() <= child.items() for past, _ in history)]
        if not new:
            return dict(draw(search_space, rng))
        return dict(new[self._predictor.order(search_space, history, new)[0]])

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        self._raise_error_if_multi_objective(study)
        rng = np.random.default_rng([self._seed, trial.number, zlib.crc32(param_name.encode())])
        return value_at(param_distribution, rng.random())


def _history(study: Study, search_space: dict[str, BaseDistribution]) -> History:
    sign = 1 if study.direction == StudyDirection.MAXIMIZE else -1
    history = []
    for trial in study.get_trials(deepcopy=False, states=_FINISHED):
        if params := {name: value for name, value in trial.params.items() if name in search_space}:
            value = trial.value if trial.state == TrialState.COMPLETE else None
            history.append((params, -math.inf if value is None else sign * value))
    return history
