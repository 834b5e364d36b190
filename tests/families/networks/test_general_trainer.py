"""A network is an ordinary Keras model: Keras's own steps train it as the fast path does."""

import keras
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from anas.families.networks import training
from anas.families.networks.architecture.network import Network
from anas.families.networks.families import WordNetwork
from anas.features.batches import SIDES
from anas.runs.jobs import Budget, Training
from anas.training import learner
from tests.families.networks.parts import ALIGNER, UNSHARED


def settings_of(**fields):
    return WordNetwork(**{"blocks": 2, "units": 16, "batch_size": 50, "learning_rate": 0.01} | fields)


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(training, "on_gpu", lambda: True)
    monkeypatch.setattr(learner, "on_gpu", lambda: True)


# Added rows would move a batch's statistics, so only the second has any.
@pytest.mark.parametrize(
    ("fields", "rows"),
    [({}, 64), pytest.param(ALIGNER | UNSHARED | {"averaging": 0.5}, 45, marks=pytest.mark.slow)],
)
def test_it_takes_the_steps_of_the_fast_learner(corpus, as_on_a_gpu, in_float32, fields, rows):
    settings = settings_of(**fields | {"dropout": 0.0})
    fast, feed = training.equip(
        settings, Training(candidate=settings.candidate, budget=Budget(pairs=1000), seed=0), corpus
    )
    general = learner.KerasLearner(feed.network, settings.recipe, corpus.max_tokens)
    short = corpus.train[(corpus.texts.lengths[corpus.train[:, :2]] < 5).all(axis=1)]
    before = feed.score(fast.predict, corpus.validation)
    for pairs in (corpus.train[:rows], short[:rows], corpus.train[-rows:]):
        step, named = (corpus.targets(pairs), 0.002), feed.for_training(pairs)
        batch = dict(named)
        for side in SIDES:
            batch[f"{side}_vectors"] = corpus.table[batch.pop(f"{side}_words")]
        assert general.step(batch, *step) == pytest.approx(fast.step(named, *step), abs=1e-3)
    if settings.averaging:
        fast.average(0.5), general.average(0.5)

    expected, found = (feed.score(each.predict, corpus.validation) for each in (fast, general))
    assert np.abs(expected - before).mean() > 0.05
    np.testing.assert_allclose(found, expected, atol=0.01)
    weights = [np.frombuffer(each.checkpoint(), np.float32) for each in (fast, general)]
    assert np.abs(weights[0] - weights[1]).mean() < 1e-4


def test_a_long_training_on_a_gpu_takes_it_and_learns(run, as_on_a_gpu, monkeypatch):
    monkeypatch.setattr(training, "WORTH_COMPILING", 4000)
    monkeypatch.delattr("anas.families.networks.fast.learner.FastLearner")
    result = run(
        Training(candidate=settings_of(schedule="linear").candidate, budget=Budget(pairs=4000), seed=0)
    )
    assert (result.error, result.steps, result.pairs_seen) == (None, 80, 4000)
    assert result.score > 0.95


@pytest.mark.parametrize("fields", [{}, ALIGNER])
def test_fit_trains_it_with_dropout_and_predict_uses_none(corpus, fields):
    def rows(pairs):
        batch = corpus.batch(pairs, compared=True)
        for side in ("left", "right"):
            batch |= {
                name: batch[name][batch[f"{side}_tokens"]] for name in (f"{side}_vectors", f"{side}_ranks")
            }
        return batch

    keras.utils.set_random_seed(0)
    network, held_out = Network(settings_of(**fields), corpus.sizes, momentum=0.8), rows(corpus.validation)
    network.compile(keras.optimizers.Adam(0.01), keras.losses.BinaryCrossentropy(from_logits=True))
    network.fit(rows(corpus.train), corpus.targets(corpus.train), batch_size=50, epochs=12, verbose=0)
    logits = network.predict(held_out, verbose=0)
    assert roc_auc_score(corpus.validation[:, 2], logits) > 0.9
    np.testing.assert_allclose(logits, network(corpus.batch(corpus.validation, compared=True)), atol=1e-3)
    assert not np.allclose(network(held_out, training=True), network(held_out, training=True))
