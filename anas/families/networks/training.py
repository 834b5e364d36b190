"""A network's training: by the fast learner where that can run, and on cached sentences where asked."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from anas.dataset.corpus import Corpus
from anas.families.networks.architecture.network import MOMENTUM, Network
from anas.families.networks.base import NetworkSettings
from anas.families.networks.feed import NetworkFeed
from anas.families.networks.sentences import SentenceFeed, Sentences
from anas.families.networks.words import WordSettings
from anas.runs.jobs import Budget, Result, Training
from anas.training.backend import ON_JAX, on_gpu
from anas.training.checkpoint import restore
from anas.training.feed import SCORING_BATCH
from anas.training.general import seed_keras
from anas.training.learner import KerasLearner
from anas.training.trainer import Learner, Monitor, fit

WORTH_COMPILING = 500_000
"""Training pairs. XLA compiles for each network anew, which a GPU cannot make up for in a short training."""
ENCODER = WordSettings(blocks=1, dropout=0.0, learning_rate=0.003, batch_size=256, schedule="linear")
ENCODER_PAIRS = 65_536
ENCODER_EPOCHS = 6
"""Cached sentences come from this network, after the lesser of these trainings."""

_encoded: WeakKeyDictionary[Corpus, dict[Training, Sentences]] = WeakKeyDictionary()


def train(
    settings: NetworkSettings, job: Training, corpus: Corpus, monitor: Monitor, start: bytes | None = None
) -> Result:
    if job.budget.cached_sentences:
        assert isinstance(settings, WordSettings)
        return _train_stack(settings, job, _sentences(settings, job, corpus, monitor), monitor)
    return fit(*equip(settings, job, corpus, start), settings.recipe, job.budget, monitor)


def equip(
    settings: NetworkSettings, job: Training, corpus: Corpus, start: bytes | None = None
) -> tuple[Learner, NetworkFeed]:
    """A new network's feed, and the learner that suits the device."""
    seed_keras(job.seed)
    network = Network(settings, corpus.sizes, _momentum(settings, job.budget, corpus))
    is_general = ON_JAX or (on_gpu() and job.budget.pairs >= WORTH_COMPILING)
    feed = NetworkFeed(
        corpus=corpus,
        random=np.random.default_rng(job.seed),
        compared=network.compares,
        ignores_order=settings.ignores_order,
        swaps=settings.is_symmetric,
        network=network,
        features_alone=not (network.reader or is_general),
        learner_has_table=not is_general,
    )
    if start:
        restore(network, start)
    elif network.overlap:
        network.overlap.adapt(feed.overlap_sample())
    if is_general:
        return KerasLearner(network, settings.recipe, corpus.texts.ids.shape[1]), feed
    from anas.families.networks.fast.learner import FastLearner

    return FastLearner(network, corpus, feed.random), feed


def _momentum(settings: NetworkSettings, budget: Budget, corpus: Corpus) -> float:
    """Keras's momentum needs hundreds of steps to settle; this one settles within an epoch."""
    steps = min(budget.pairs, len(corpus.train)) / (budget.batch_size or settings.batch_size)
    return float(np.clip(1 - 8 / steps, 0.5, MOMENTUM))


def _train_stack(settings: WordSettings, job: Training, sentences: Sentences, monitor: Monitor) -> Result:
    from anas.families.networks.fast.stack import StackLearner

    corpus = sentences.corpus
    random = np.random.default_rng(job.seed)
    feed = SentenceFeed(
        corpus=corpus, random=random, compared=False, swaps=settings.is_symmetric, sentences=sentences
    )
    learner = StackLearner(settings, _momentum(settings, job.budget, corpus), random.spawn(1)[0])
    result = fit(learner, feed, settings.recipe, job.budget, monitor)
    return replace(result, checkpoint=sentences.complete(settings, result.checkpoint or b""))


def _sentences(settings: NetworkSettings, job: Training, corpus: Corpus, monitor: Monitor) -> Sentences:
    """Each worker trains their encoder itself, once; the seed makes it the same in all."""
    encoder = replace(ENCODER, both_orders=settings.is_symmetric)
    key = replace(job, candidate=encoder.candidate)
    known = _encoded.setdefault(corpus, {})
    if key not in known:
        budget = Budget(
            pairs=min(ENCODER_PAIRS, ENCODER_EPOCHS * len(corpus.train)), validation_pairs=SCORING_BATCH
        )
        trained = train(encoder, replace(key, budget=budget), corpus, Monitor(monitor.beat))
        network = Network(encoder, corpus.sizes)
        restore(network, trained.checkpoint or b"")
        known[key] = Sentences.encode(network, corpus, job.budget.pairs, job.budget.validation_pairs)
    return known[key]
