"""The shortcuts train as the fast learner does in float32."""

from dataclasses import replace

import numpy as np
import pytest

from anas.families.networks.architecture.network import Network
from anas.families.networks.families import WordNetwork
from anas.families.networks.fast import learner
from anas.families.networks.fast.stack import StackLearner
from anas.families.networks.sentences import Sentences
from anas.families.networks.training import equip
from anas.runs.jobs import Budget, Training
from anas.training.checkpoint import restore
from anas.training.general import seed_keras
from anas.training.learner import KerasLearner
from tests.families.networks.parts import ALIGNER


@pytest.mark.parametrize("blocks", [0, 3])
def test_a_stack_on_cached_sentences_takes_the_steps_of_the_whole_network(corpus, blocks):
    settings = WordNetwork(blocks=blocks, units=9, width=10, dropout=0.0)
    seed_keras(0)
    network = Network(settings, corpus.sizes, momentum=0.7)
    standardised = Sentences.encode(network, corpus, train=300, validation=None)
    vectors = standardised.vectors * standardised.spread.reshape(2, -1) + standardised.mean.reshape(2, -1)
    sentences = replace(standardised, vectors=vectors, mean=0 * standardised.mean, spread=np.ones(20))
    stack = StackLearner(settings, 0.7, np.random.default_rng(0))
    restore(network, sentences.complete(settings, stack.checkpoint()))
    network.reader.trainable = False
    whole = KerasLearner(network, settings.recipe, corpus.max_tokens)

    def cached(pairs):
        return {"left_sentences": vectors[pairs[:, 0]], "right_sentences": vectors[pairs[:, 1]]}

    sample = np.random.default_rng(0).permutation(corpus.train)[:300]
    for own, pairs in zip(np.split(sentences.corpus.train, 5), np.split(sample, 5), strict=True):
        expected = whole.step(corpus.batch(pairs), corpus.targets(pairs), 0.002)
        assert stack.step(cached(own), corpus.targets(pairs), 0.002) == pytest.approx(expected, abs=1e-3)
    expected = whole.predict(corpus.batch(corpus.validation))
    # Where a bias has no gradient but for rounding, Adam still moves it by a learning rate a step.
    np.testing.assert_allclose(stack.predict(cached(sentences.corpus.validation)), expected, atol=0.02)


def test_bfloat16_changes_a_few_steps_little(corpus, monkeypatch):
    settings = WordNetwork(blocks=1, units=16, **ALIGNER | {"alignments": 1})
    job = Training(candidate=settings.candidate, budget=Budget(pairs=1000), seed=0)
    monkeypatch.setattr(learner, "_graphs", learner._Graphs)

    def answers(has_bfloat16):
        monkeypatch.setattr(learner, "multiplies_bfloat16", lambda: has_bfloat16)
        fast, feed = equip(settings, job, corpus)
        before = feed.score(fast.predict, corpus.validation)
        for pairs in np.split(corpus.train[:300], 3):
            fast.step(feed.for_training(pairs), corpus.targets(pairs), 0.003)
        return feed.score(fast.predict, corpus.validation) - before

    exact, rough = answers(False), answers(True)
    assert 0 < np.abs(rough - exact).mean() < 0.1 * np.abs(exact).mean()
