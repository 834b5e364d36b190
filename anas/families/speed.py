"""What timing a model needs of Keras: a device to run on, and answers without an export."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

import keras
import numpy as np

from anas.dataset.corpus import Corpus
from anas.families.base import Family
from anas.families.networks.base import NetworkSettings
from anas.families.networks.training import equip
from anas.families.transformers.base import Transformer
from anas.runs.jobs import Training
from anas.training.trainer import Logits, Rows


def on_device(name: str) -> AbstractContextManager[None]:
    """Within it, Keras works on the device of that name, such as gpu:0."""
    scope: AbstractContextManager[None] = keras.device(name)
    return scope


def keras_answer(family: Family, job: Training, corpus: Corpus) -> Callable[[Rows], Logits] | None:
    """From pairs to the logits of a new network or transformer. None for any other kind of model."""
    if isinstance(family, NetworkSettings):
        learner, feed = equip(family, job, corpus)
        return partial(feed.score, learner.predict)
    if isinstance(family, Transformer):
        return _transformer_answer(family, corpus)
    return None


def _transformer_answer(family: Transformer, corpus: Corpus) -> Callable[[Rows], Logits]:
    from anas.families.transformers.feed import PieceFeed
    from anas.families.transformers.learner import AdapterLearner, fastest_products
    from anas.families.transformers.network import PairTransformer

    design = family.design()
    random = np.random.default_rng(0)
    feed = PieceFeed(corpus, design, random, focus=False)
    network = PairTransformer(design, random, own_words=len(feed.own_words), products=fastest_products())
    learner = AdapterLearner(network, family.loss, beat=lambda: None)
    return partial(feed.score, learner.predict)
