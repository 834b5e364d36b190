import numpy as np
import pytest
import tensorflow as tf

from anas.families.networks.architecture import plain
from anas.families.networks.architecture.layers import Pass
from anas.families.networks.architecture.network import Network
from anas.families.networks.families import WordNetwork
from anas.families.networks.fast import fused
from anas.families.networks.fast.kernels import compiled
from anas.runs.jobs import Budget, Training
from anas.training.optimizers import orthogonalised
from tests.families.networks.parts import ALIGNER, AVERAGER, POOLER, UNSHARED

VARIANTS = [ALIGNER, ALIGNER | UNSHARED, AVERAGER, POOLER]


def network_of(corpus, fields):
    network = Network(WordNetwork(blocks=2, units=8, **fields), corpus.sizes)
    random = np.random.default_rng(1)
    for weight in network.trainable_weights:
        weight.assign(random.normal(scale=0.3, size=weight.shape).astype(np.float32))
    return network


@pytest.mark.parametrize("fields", VARIANTS)
def test_the_fused_steps_equal_the_plain_ones(corpus, fields):
    network = network_of(corpus, fields)
    batch = tf.nest.map_structure(tf.constant, corpus.batch(corpus.train[:64], compared=True))
    answers, gradients = [], []
    for steps in (fused, plain):
        with tf.GradientTape() as tape:
            answers.append(network.answer(batch, Pass(steps, tf.constant(0.0), 0.9, tf.constant(1))))
            loss = tf.reduce_sum(answers[-1] * tf.sin(tf.range(64.0)))
        gradients.append(list(map(tf.convert_to_tensor, tape.gradient(loss, network.trainable_weights))))

    np.testing.assert_allclose(*answers, atol=1e-4)
    for weight, found, expected in zip(network.trainable_weights, *gradients, strict=True):
        # A softmax does not change when all its scores move alike.
        assert np.abs(expected).max() > 1e-5 or weight.path == "attention/bias"
        np.testing.assert_allclose(found, expected, atol=1e-3 * np.abs(expected).max() + 1e-6)


@pytest.mark.parametrize("fields", VARIANTS)
def test_padding_and_neighbours_change_no_answer(corpus, fields):
    network, pairs = network_of(corpus, fields), corpus.train[:12]
    alone = [network(corpus.batch(pair[None], compared=True))[0] for pair in pairs]
    np.testing.assert_allclose(network(corpus.batch(pairs, compared=True)), alone, atol=1e-4)


@pytest.mark.parametrize(
    "fields", [ALIGNER | UNSHARED | {"averaging": 0.1}, AVERAGER | {"token_dropout": 0.02}]
)
def test_the_parts_learn(run, fields):
    settings = WordNetwork(blocks=2, units=16, batch_size=50, learning_rate=0.01, **fields)
    assert run(Training(candidate=settings.candidate, budget=Budget(pairs=8000), seed=0)).score > 0.9


def test_muon_evens_out_the_singular_values():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(100, 10)) * np.geomspace(1, 30, 10)
    moved = np.asarray(orthogonalised(tf.constant(matrix, tf.float32)))
    values = np.linalg.svd(moved, compute_uv=False)
    assert values.max() < 2 * values.min()
    assert np.sqrt(np.mean(moved**2)) == pytest.approx(0.2, rel=0.3)
    assert np.sum(moved * matrix) > 0


def test_a_kernel_compiles_where_no_folder_can_keep_it():
    # Numba finds no place for the cache of a function that has no file either.
    exec("def doubled(value): return 2 * value", scope := {})
    assert compiled(scope["doubled"])(21) == 42
