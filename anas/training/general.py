"""Training and export for a family that only says how to build its Keras model."""

import random
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np

from anas.dataset.corpus import Corpus
from anas.features.batches import COMPARED, Batch
from anas.features.feeder import Prepared
from anas.runs.jobs import Result, Training
from anas.training.backend import ON_JAX
from anas.training.checkpoint import restore
from anas.training.export import checked, keras_file, to_onnx
from anas.training.feed import WordFeed
from anas.training.learner import KerasLearner
from anas.training.pair_model import PairModel, offered_inputs
from anas.training.recipe import Recipe
from anas.training.trainer import Monitor, fit

Build = Callable[[Mapping[str, Any]], Any]


def train(
    build: Build, recipe: Recipe, job: Training, corpus: Corpus, monitor: Monitor, start: bytes | None
) -> Result:
    seed_keras(job.seed)
    model = _built(build, corpus)
    compared = not COMPARED.isdisjoint(model.batch_inputs)
    feed = WordFeed(corpus=corpus, random=np.random.default_rng(job.seed), compared=compared)
    if start:
        restore(model, start)
    elif model.overlap:
        model.overlap.adapt(feed.overlap_sample())
    return fit(KerasLearner(model, recipe, corpus.max_tokens), feed, recipe, job.budget, monitor)


def export(build: Build, checkpoint: bytes, corpus: Corpus) -> dict[str, bytes]:
    model = _built(build, corpus)
    restore(model, checkpoint)
    files = {".keras": keras_file(model)}
    if not ON_JAX:
        batches = [corpus.batch(corpus.validation[:size], compared=True) for size in (1, 64)]
        files[".onnx"] = _graph(model, batches)
    return files


def missing_graph(member: Path, prepared: Prepared) -> bytes:
    return _graph(keras.saving.load_model(member.with_suffix(".keras")), [prepared.for_keras()])


def seed_keras(seed: int) -> None:
    # Keras's initialisers draw their seeds here. `set_random_seed` would also discard TensorFlow's graphs.
    random.seed(seed)


def _built(build: Build, corpus: Corpus) -> PairModel:
    offered = offered_inputs(corpus)
    return PairModel.around(build(offered), offered)


def _graph(model: PairModel, batches: list[Batch]) -> bytes:
    graph = to_onnx(model, {name: batches[0][name] for name in model.batch_inputs})
    return checked(graph, model, [(batch, batch) for batch in batches])
