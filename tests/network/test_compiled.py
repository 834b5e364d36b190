"""The path of a GPU, run on the CPU."""

import numpy as np
import pytest

from anas.families.networks.fast.learner import Learner
from anas.families.networks.feed import Feed, Step
from anas.runs.blueprint import Blueprint
from anas.runs.jobs import Budget, Training
from anas.training import trainer as training
from anas.training.learner import CompiledLearner
from tests.network.blueprints import ALIGNER, UNSHARED


def job_of(pairs=0, **fields):
    blueprint = Blueprint(**{"blocks": 2, "units": 16, "batch_size": 50, "learning_rate": 0.01} | fields)
    return Training(blueprint=blueprint, budget=Budget(pairs=pairs), seed=0)


# Added rows would move a batch's statistics, so only the second has any.
@pytest.mark.parametrize(
    ("fields", "rows"),
    [({}, 64), pytest.param(ALIGNER | UNSHARED | {"averaging": 0.5}, 45, marks=pytest.mark.slow)],
)
def test_it_takes_the_steps_of_the_plain_learner(corpus, fields, rows):
    network = training.new_network(job_of(**fields | {"dropout": 0.0}), corpus.sizes)
    random = np.random.default_rng(0)
    feeds = Feed(corpus, network, random), Feed(corpus, network, random, with_vectors=False)
    learners = (
        Learner(network, feeds[0].example(), 0.9, random),
        CompiledLearner(network, corpus, 0.9, random),
    )
    short = corpus.train[(corpus.texts.lengths[corpus.train[:, :2]] < 5).all(axis=1)]
    batches = [corpus.train[:rows], short[:rows], corpus.train[-rows:]]
    plain, fixed = ([Step(feed._batch(pairs), pairs[:, 2], 0.002) for pairs in batches] for feed in feeds)
    before = feeds[0].score(learners[0].predict, corpus.validation)

    losses = [learners[0].train([step]) for step in plain]
    assert learners[1].train(fixed) == pytest.approx(np.mean(losses), abs=1e-3)
    if network.blueprint.averaging:
        for learner in learners:
            learner.average(0.5)
    expected, found = (
        feed.score(each.predict, corpus.validation) for feed, each in zip(feeds, learners, strict=True)
    )
    assert np.abs(expected - before).mean() > 0.05
    np.testing.assert_allclose(found, expected, atol=0.01)
    weights = [np.frombuffer(learner.checkpoint(), np.float32) for learner in learners]
    assert np.abs(weights[0] - weights[1]).mean() < 1e-4


def test_a_long_training_on_a_gpu_takes_it_and_learns(run, monkeypatch):
    monkeypatch.setattr(training, "on_gpu", lambda: True)
    monkeypatch.setattr(training, "WORTH_COMPILING", 4000)
    monkeypatch.delattr("anas.families.networks.fast.learner.Learner")
    result = run(job_of(4000, schedule="linear"))
    assert (result.error, result.steps, result.pairs_seen) == (None, 80, 4000)
    assert result.score > 0.95
