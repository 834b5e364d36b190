"""One candidate's training, within a budget."""

import math
import random
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from anas.blueprint import Blueprint
from anas.clock import Stopwatch
from anas.evaluation import metrics
from anas.features.corpus import Corpus
from anas.jobs import Budget, Result, Training
from anas.network.builder import Network
from anas.network.checkpoint import restore
from anas.network.learner import Learner
from anas.network.sentences import Sentences

WARM_UP = 0.05
"""The share of a `linear` schedule in which the learning rate rises."""
SCORING_BATCH = 2048

ENCODER = Blueprint(blocks=1, dropout=0.0, learning_rate=0.003, batch_size=256, schedule="linear")
ENCODER_PAIRS, ENCODER_EPOCHS = 65_536, 6
"""The shared encoder is that of this network, after the lesser of these trainings."""

Epoch = dict[str, float]
Source = Corpus | Sentences

_encoded: WeakKeyDictionary[Corpus, dict[Training, Sentences]] = WeakKeyDictionary()


def train(
    job: Training, corpus: Corpus, beat: Callable[[], None], on_epoch: Callable[[Epoch], None] | None = None
) -> Result:
    """Train from the job's seed, and keep the epoch with the best validation score.

    Raises FloatingPointError when training diverges.
    """
    clock = Stopwatch()
    # Keras's initialisers draw their seeds here. `set_random_seed` would also discard TensorFlow's graphs.
    random.seed(job.seed)
    network = Network(job.blueprint, corpus.dimensions)
    if not job.budget.shared_encoder:
        return _fit(network, job, corpus, clock, beat, on_epoch)
    sentences = _sentences(job, corpus, beat)
    result = _fit(network, job, sentences, clock, beat, on_epoch)
    return replace(result, checkpoint=sentences.complete(network, result.checkpoint or b""))


def _fit(
    network: Network,
    job: Training,
    corpus: Source,
    clock: Stopwatch,
    beat: Callable[[], None],
    on_epoch: Callable[[Epoch], None] | None,
) -> Result:
    blueprint, budget = job.blueprint, job.budget
    batch_size = budget.batch_size or blueprint.batch_size
    # Adam takes about the same path when its rate follows the root of the batch size.
    peak_rate = blueprint.learning_rate * math.sqrt(batch_size / blueprint.batch_size)
    # Keras's momentum of 0.99 needs hundreds of steps to settle; this one settles within an epoch.
    momentum = float(np.clip(1 - 8 * batch_size / min(budget.pairs, len(corpus.train)), 0.5, 0.99))
    learner = Learner(network, corpus.batch(corpus.train[:1]), momentum, np.random.default_rng(job.seed))
    validation = corpus.validation[: budget.validation_pairs]

    seen, progress = 0, 0.0
    history: list[Epoch] = []
    step_seconds = []
    best = Result()
    while progress < 1:
        losses = []
        pairs = _shuffled(corpus.train, budget.pairs - seen, blueprint.both_orders, learner.random)
        # Even batches: a small last one would upset the batch statistics.
        for rows in np.array_split(pairs, math.ceil(len(pairs) / batch_size)):
            before = clock()
            rate = peak_rate * _schedule(blueprint.schedule, progress + len(rows) / budget.pairs / 2)
            losses.append(learner.step(corpus.batch(rows), rows[:, 2], rate))
            if not math.isfinite(losses[-1]):
                raise FloatingPointError(f"the loss is {losses[-1]} at step {learner.steps}")
            step_seconds.append(clock() - before)
            beat()
            seen += len(rows)
            progress = max(seen / budget.pairs, clock() / (budget.seconds or math.inf))
            if progress >= 1:
                break
        if budget.validation_pairs and progress < 1:
            continue

        logits = _score(learner, corpus, validation)
        figures = metrics(validation[:, 2], expit(logits.astype(float)), threshold=0.5)
        history.append(
            {
                "epoch": math.ceil(seen / len(corpus.train)),
                "seconds": clock(),
                "loss": float(np.mean(losses)),
                **{f"validation_{name}": figures[name] for name in ("accuracy", "auc", "log_loss")},
            }
        )
        if on_epoch:
            on_epoch(history[-1])
        if best.score is None or figures["auc"] > best.score:
            best = Result(score=figures["auc"], checkpoint=learner.checkpoint(), logits=logits)
    # The median leaves out the first step, which compiles.
    pace = seen / learner.steps / max(float(np.median(step_seconds)), 1e-6)
    return replace(best, steps=learner.steps, pairs_seen=seen, seconds=clock(), pace=pace, history=history)


def _sentences(job: Training, corpus: Corpus, beat: Callable[[], None]) -> Sentences:
    """Each worker trains the shared encoder itself, once; the seed makes it the same in all."""
    key = replace(job, blueprint=replace(ENCODER, both_orders=job.blueprint.both_orders))
    known = _encoded.setdefault(corpus, {})
    if key not in known:
        pairs = min(ENCODER_PAIRS, ENCODER_EPOCHS * len(corpus.train))
        trained = train(
            replace(key, budget=Budget(pairs=pairs, validation_pairs=SCORING_BATCH)), corpus, beat
        )
        network = Network(key.blueprint, corpus.dimensions)
        restore(network, trained.checkpoint or b"")
        known[key] = Sentences.encode(network, corpus, job.budget.pairs, job.budget.validation_pairs)
    return known[key]


def _shuffled(
    pairs: NDArray[np.int32], most: int, both_orders: bool, generator: np.random.Generator
) -> NDArray[np.int32]:
    drawn: NDArray[np.int32] = pairs[generator.choice(len(pairs), min(most, len(pairs)), replace=False)]
    if both_orders:
        swapped = generator.random(len(drawn)) < 0.5
        drawn[swapped, :2] = drawn[swapped, 1::-1]
    return drawn


def _schedule(name: str, progress: float) -> float:
    if name == "constant":
        return 1.0
    return max(0.0, min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP)))


def _score(learner: Learner, corpus: Source, pairs: NDArray[np.int32]) -> NDArray[np.float32]:
    parts = np.array_split(pairs, math.ceil(len(pairs) / SCORING_BATCH))
    logits = np.concatenate([learner.predict(corpus.batch(part)) for part in parts])
    if not np.isfinite(logits).all():
        raise FloatingPointError("the network's answers are not finite")
    return logits
