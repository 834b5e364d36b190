"""The fast path computes the paper's network, as stock Keras layers spell it."""

import numpy as np
import pytest
import tensorflow as tf

from anas.families.networks.architecture import plain
from anas.families.networks.architecture.layers import Pass
from anas.families.networks.architecture.network import Network
from anas.families.networks.families import WordNetwork
from anas.families.networks.fast import fused
from anas.families.networks.fast.learner import FastLearner
from anas.training.checkpoint import restore
from harness.literal import literal_network


def twins(corpus, **fields):
    settings = WordNetwork(dropout=0.0, **fields)
    network, literal = Network(settings, corpus.sizes), literal_network(settings, corpus.table, 6)
    random = np.random.default_rng(1)
    for ours, theirs in zip(network.trainable_weights, literal.trainable_weights, strict=True):
        # Biases away from zero, so that the padding wins some maxima.
        values = random.normal(scale=0.2, size=ours.shape).astype(np.float32)
        ours.assign(values)
        theirs.assign(values)
    return network, literal


def padded(corpus, rows):
    return [corpus.texts.ids[rows[:, 0]], corpus.texts.ids[rows[:, 1]]]


@pytest.mark.parametrize("steps", [fused, plain])
@pytest.mark.parametrize("blocks", [0, 2])
def test_outputs_and_gradients(corpus, steps, blocks):
    network, literal = twins(corpus, blocks=blocks, units=12)
    rows = corpus.train[:64]
    batch = {name: tf.constant(array) for name, array in corpus.batch(rows).items()}
    labels = rows[:, 2].astype(np.float32)
    with tf.GradientTape(persistent=True) as tape:
        ours = tf.sigmoid(network.answer(batch, Pass(steps, tf.constant(0.0), 0.99, tf.constant(1))))
        theirs = literal(padded(corpus, rows), training=True)[:, 0]
        losses = [tf.reduce_mean((answers - labels) ** 2) for answers in (ours, theirs)]

    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    found, expected = (
        tape.gradient(loss, model.trainable_weights)
        for loss, model in zip(losses, (network, literal), strict=True)
    )
    # Batch normalisation all but cancels a bias that shifts its whole input.
    assert sum(np.abs(reference).max() < 1e-4 for reference in expected) <= blocks
    for gradient, reference in zip(found, expected, strict=True):
        np.testing.assert_allclose(gradient, reference, atol=1e-3 * np.abs(reference).max() + 1e-7)


@pytest.mark.parametrize("units", [12, 5])
def test_a_shared_trace_trains_like_keras_at_any_width(corpus, in_float32, units):
    network, literal = twins(corpus, blocks=2, units=units)
    learner = FastLearner(network, corpus, np.random.default_rng(0))
    for rows in np.split(corpus.train[:300], 3):
        literal.reset_metrics()
        expected = literal.train_on_batch(padded(corpus, rows), rows[:, 2])
        assert learner.step(corpus.batch(rows), corpus.targets(rows), 0.001) == pytest.approx(
            expected, abs=1e-3
        )

    expected = np.asarray(literal(padded(corpus, corpus.validation)))[:, 0]
    batch = corpus.batch(corpus.validation)
    np.testing.assert_allclose(tf.sigmoid(learner.predict(batch)), expected, atol=2e-3)
    restore(network, learner.checkpoint())
    np.testing.assert_allclose(tf.sigmoid(network(batch)), expected, atol=2e-3)


def test_short_texts_keep_their_padding_in_a_batch_of_short_texts(corpus):
    network, literal = twins(corpus, blocks=0)
    rows = np.array([[2, 9, 0], [0, 1, 0]], np.int32)
    np.testing.assert_allclose(
        tf.sigmoid(network(corpus.batch(rows))), literal(padded(corpus, rows))[:, 0], atol=1e-5
    )


@pytest.mark.parametrize("steps", [fused, plain])
def test_dropout_drops_its_share_and_its_gradient_follows(steps):
    product = tf.constant(np.random.default_rng(0).uniform(1, 2, (500, 40)), tf.float32)
    zeros, ones, pull = tf.zeros(40), tf.ones(40), tf.reshape(tf.sin(tf.range(20_000.0)), (500, 40))
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(product)
        output, *_ = steps.finish_block(product, zeros, ones, zeros, tf.constant(0.3), tf.constant(7))
        mask = tf.cast(output > tf.reduce_min(output, axis=0), tf.float32)
        kept = product * mask / 0.7
        expected = plain.normalize(kept, *tf.nn.moments(kept, [0]), ones, zeros)

    assert np.mean(mask) == pytest.approx(0.7, abs=0.015)
    np.testing.assert_allclose(output, expected, atol=1e-4)
    np.testing.assert_allclose(
        *(tape.gradient(each, product, pull) for each in (output, expected)), atol=1e-4
    )
