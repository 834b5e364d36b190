"""Fine-tuning one candidate."""

import gc
import threading
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.special import logit

from anas.dataset.corpus import Corpus
from anas.families.transformers.checkpoint import CHECKING_PAIRS, Checkpoint
from anas.families.transformers.design import Design
from anas.families.transformers.feed import PieceFeed
from anas.families.transformers.learner import AdapterLearner, fastest_products
from anas.families.transformers.network import PairTransformer
from anas.runs.jobs import Result, Training
from anas.tools.memory import return_freed_memory
from anas.training.recipe import Recipe
from anas.training.trainer import Monitor, fit

CALIBRATING_PAIRS = 48
LEAST_CORRELATION = 0.3
"""A few pairs may by chance show less than the model knows."""


def train(
    design: Design,
    recipe: Recipe,
    job: Training,
    corpus: Corpus,
    monitor: Monitor,
    start: bytes | None,
    *,
    focus: bool,
    loss: str,
) -> Result:
    """Train the adapters, afresh or on from the checkpoint `start`. `focus` and `loss` are the family's."""
    random = np.random.default_rng(job.seed)
    earlier = Checkpoint.unpacked(start) if start else None
    feed = PieceFeed(corpus, design, random, focus=focus, own_words=earlier.word_ids if earlier else None)
    learner = _learner(design, loss, len(feed.own_words), fastest_products(), threading.get_ident())
    network = learner.network
    network.reset(random)
    prior = {"shift": logit(np.clip(corpus.targets(corpus.train).mean(), 0.01, 0.99))}
    network.load(earlier.weights if earlier else prior)
    learner.restart(monitor.beat)
    # On large data it would hold few of the pairs, and a training seldom reaches a second epoch.
    learner.cache.is_on = not corpus.profile.is_large
    try:
        if not start and (design.has_classifier or design.reading.layout != "joint"):
            _calibrate(learner, feed, random)
        result = fit(learner, feed, recipe, job.budget, monitor)
    finally:
        learner.cache.clear()

    assert result.checkpoint is not None and result.logits is not None
    weights = learner.named(np.frombuffer(result.checkpoint, np.float32))
    weights |= {name: network.fixed[name] for name in ("centre", "spread")}
    logits = result.logits[:CHECKING_PAIRS]
    arrays = {name: np.asarray(weight) for name, weight in weights.items()}
    checkpoint = Checkpoint(arrays, feed.own_words, corpus.validation[: len(logits)], logits)
    return replace(result, checkpoint=checkpoint.packed())


@lru_cache(maxsize=1)
def _learner(design: Design, loss: str, own_words: int, products: str, thread: int) -> AdapterLearner:
    """Loading and tracing take many seconds, and a refit or another fold often needs the same network.

    A learner holds the state of one training, so threads do not share it.
    """
    free_last_network()
    network = PairTransformer(design, np.random.default_rng(0), own_words=own_words, products=products)
    return_freed_memory()
    return AdapterLearner(network, loss, beat=lambda: None)


def free_last_network() -> None:
    """Make room for other work, by freeing the network that the last training kept."""
    _learner.cache_clear()
    # A network is full of cycles, and a worker freezes what outlives a job.
    gc.unfreeze()
    gc.collect()
    return_freed_memory()


def _calibrate(learner: AdapterLearner, feed: PieceFeed, random: np.random.Generator) -> None:
    """Scale what the model already says of pairs to a fair logit, so that no steps are spent on that."""
    network = learner.network
    train = feed.corpus.train
    targets = feed.corpus.targets(train)
    some = random.choice(len(train), min(len(train), CALIBRATING_PAIRS), replace=False)
    priors = feed.score(learner.predict, train[some]) - network.trained["shift"].numpy()
    spread = max(priors.std(), 1e-3)
    rate = np.clip(targets.mean(), 0.01, 0.99)
    correlation = np.mean((priors - priors.mean()) * targets[some]) / spread / max(targets[some].std(), 0.1)
    slope = max(correlation, LEAST_CORRELATION) * max(targets.std(), 0.1) / (rate * (1 - rate))
    network.fixed["centre"].assign(priors.mean())
    network.fixed["spread"].assign(spread / slope)
