import math
import pickle
import sys

import numpy as np
import optuna
import pytest
from optuna.testing import pytest_samplers as suite

from anas import AnasError, PairwiseRankingSampler


class TestOptunaSuite(
    suite.BasicSamplerTestCase, suite.RelativeSamplerTestCase, suite.SingleOnlySamplerTestCase
):
    @pytest.fixture(params=["founding", "breeding"])
    def sampler(self, request, monkeypatch):
        # The suite's studies are so short that they would otherwise end before any breeding.
        if request.param == "breeding":
            monkeypatch.setattr(sys.modules[PairwiseRankingSampler.__module__], "FOUNDERS", 1)
        return lambda: PairwiseRankingSampler(seed=0)


def loss(trial):
    rate = trial.suggest_float("rate", 1e-5, 1, log=True)
    depth = trial.suggest_int("depth", 1, 12)
    shared = (math.log10(rate) + 3) ** 2 + abs(depth - 4) / 2
    if trial.suggest_categorical("optimiser", ["sgd", "adam", "lion"]) == "sgd":
        return shared + 5 * abs(trial.suggest_float("momentum", 0, 1) - 0.8)
    return shared + 1 + trial.suggest_float("decay", 0, 1, step=0.1)


def run(sampler, objective=loss, trials=30, direction="minimize", **options):
    study = optuna.create_study(sampler=sampler, direction=direction)
    study.optimize(objective, n_trials=trials, **options)
    return study


def params(study):
    return [trial.params for trial in study.trials]


def test_it_beats_random_sampling_on_mixed_and_conditional_parameters():
    ours, random = (
        np.mean([run(sampler(seed=seed), trials=50).best_value for seed in range(3)])
        for sampler in (PairwiseRankingSampler, optuna.samplers.RandomSampler)
    )
    assert ours < 0.7 * random


def test_maximising_mirrors_minimising():
    maximised = run(PairwiseRankingSampler(seed=0), lambda trial: -loss(trial), direction="maximize")
    assert params(maximised) == params(run(PairwiseRankingSampler(seed=0)))


def test_a_study_goes_on_the_same_with_a_new_or_a_pickled_sampler():
    whole = params(run(PairwiseRankingSampler(seed=0)))
    study = run(PairwiseRankingSampler(seed=0), trials=20)
    for sampler in (pickle.loads(pickle.dumps(study.sampler)), PairwiseRankingSampler(seed=0)):
        study.sampler = sampler
        study.optimize(loss, n_trials=5)
    assert params(study) == whole


def test_it_learns_to_avoid_failures_and_pruning():
    def objective(trial):
        x = trial.suggest_float("x", 0, 1)
        if x > 0.6:
            raise optuna.TrialPruned if x > 0.8 else ValueError
        return abs(x - 0.2)

    late = run(PairwiseRankingSampler(seed=0), objective, trials=40, catch=[ValueError]).trials[20:]
    assert sum(trial.params["x"] > 0.6 for trial in late) <= 2


def test_offspring_do_not_repeat_earlier_trials():
    def objective(trial):
        return abs(trial.suggest_int("x", 0, 20) - 7) + abs(trial.suggest_int("y", 0, 20) - 7)

    tried = params(run(PairwiseRankingSampler(seed=0), objective))
    assert all(tried[number] not in tried[:number] for number in range(12, 30))


def test_threads_share_one_sampler():
    study = run(PairwiseRankingSampler(seed=0), n_jobs=2)
    assert all(trial.value is not None for trial in study.trials)


@pytest.mark.parametrize(
    ("options", "message"), [({"learner": "knn"}, "one of svm, gbdt"), ({"seed": -1}, "seed must be a whole")]
)
def test_bad_options_are_refused_at_once(options, message):
    with pytest.raises(AnasError, match=message):
        PairwiseRankingSampler(**options)
