"""One network's training, within a budget."""

import math
import random
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from anas.dataset.corpus import Corpus, Sizes
from anas.evaluation.metrics import metrics
from anas.families.networks.architecture.network import Network
from anas.families.networks.feed import Feed, Source, Step
from anas.runs.blueprint import Blueprint
from anas.runs.jobs import Budget, Result, Training
from anas.tools.clock import Stopwatch
from anas.training.backend import ON_JAX, on_gpu
from anas.training.learner import CompiledLearner

if TYPE_CHECKING:
    from anas.families.networks.fast.learner import Learner

WARM_UP = 0.05
"""The share of a `linear` schedule in which the learning rate rises."""
AVERAGINGS = 16
"""How often the averaged weights are updated within their span."""
WORTH_COMPILING = 500_000
"""Training pairs. XLA compiles for each network anew, which a GPU cannot make up for in a short training."""

Epoch = dict[str, float]
Beat = Callable[[], None]


def new_network(job: Training, sizes: Sizes) -> Network:
    # Keras's initialisers draw their seeds here. `set_random_seed` would also discard TensorFlow's graphs.
    random.seed(job.seed)
    return Network(job.blueprint, sizes)


def equip(feed: Feed, budget: Budget, momentum: float) -> tuple[Feed, "Learner | CompiledLearner"]:
    """The learner that suits the device, and the feed that suits it."""
    if isinstance(feed.source, Corpus) and (ON_JAX or (on_gpu() and budget.pairs >= WORTH_COMPILING)):
        learner = CompiledLearner(feed.network, feed.source, momentum, feed.random)
        return replace(feed, with_vectors=False), learner
    from anas.families.networks.fast.learner import Learner

    return feed, Learner(feed.network, feed.example(), momentum, feed.random)


def fit(
    network: Network,
    job: Training,
    source: Source,
    clock: Stopwatch,
    beat: Beat,
    on_epoch: Callable[[Epoch], None] | None = None,
    targets: Callable[[NDArray[np.int32]], NDArray[Any]] = lambda pairs: pairs[:, 2],
) -> Result:
    """Train towards the pairs' `targets`, and keep the epoch with the best validation score.

    A budget that is scored at its end keeps the last; others are then scored for `on_epoch` alone.
    Raises FloatingPointError when training diverges.
    """
    blueprint, budget = job.blueprint, job.budget
    batch_size = budget.batch_size or blueprint.batch_size
    # Adam takes about the same path when its rate follows the root of the batch size.
    peak_rate = blueprint.learning_rate * math.sqrt(batch_size / blueprint.batch_size)
    # Keras's momentum of 0.99 needs hundreds of steps to settle; this one settles within an epoch.
    momentum = float(np.clip(1 - 8 * batch_size / min(budget.pairs, len(source.train)), 0.5, 0.99))
    feed = Feed(source, network, np.random.default_rng(job.seed))
    if network.overlap:
        network.overlap.adapt(feed.overlap_sample())
    feed, learner = equip(feed, budget, momentum)
    validation = source.validation[: budget.validation_pairs]

    seen, progress, averaged = 0, 0.0, 0.0
    history: list[Epoch] = []
    step_seconds = []
    best = Result()
    while progress < 1:
        losses, batches = [], feed.epoch(budget.pairs - seen, batch_size)
        for start in range(0, len(batches), learner.steps_a_call):
            before, steps, ahead = clock(), [], 0
            for pairs in batches[start : start + learner.steps_a_call]:
                rate = peak_rate * _schedule(blueprint, progress + (ahead + len(pairs) / 2) / budget.pairs)
                steps.append(Step(feed.for_training(pairs), targets(pairs), rate))
                ahead += len(pairs)
            losses.append(learner.train(steps))
            if not math.isfinite(losses[-1]):
                raise FloatingPointError(f"the loss is {losses[-1]} at step {learner.steps}")
            step_seconds.append((clock() - before) / len(steps))
            beat()
            seen += ahead
            progress = max(seen / budget.pairs, clock() / (budget.seconds or math.inf))
            if blueprint.averaging and (
                progress - averaged > blueprint.averaging / AVERAGINGS or progress >= 1
            ):
                learner.average(min(1.0, (progress - averaged) / min(progress, blueprint.averaging)))
                averaged = progress
            if progress >= 1:
                break
        if budget.validation_pairs and progress < 1 and not on_epoch:
            continue

        logits = feed.score(learner.predict, validation)
        if not np.isfinite(logits).all():
            raise FloatingPointError("the network's answers are not finite")
        figures = metrics(validation[:, 2], expit(logits.astype(float)), threshold=0.5)
        history.append(
            {
                "epoch": math.ceil(seen / len(source.train)),
                "seconds": clock(),
                "loss": float(np.mean(losses)),
                **{f"validation_{name}": figures[name] for name in ("accuracy", "auc", "log_loss")},
            }
        )
        if on_epoch:
            on_epoch(history[-1])
        if budget.validation_pairs or best.score is None or figures["auc"] > best.score:
            best = Result(score=figures["auc"], checkpoint=learner.checkpoint(), logits=logits)
    # The first step compiles.
    pace = seen / learner.steps / max(float(np.mean(step_seconds[1:] or step_seconds)), 1e-6)
    return replace(best, steps=learner.steps, pairs_seen=seen, seconds=clock(), pace=pace, history=history)


def _schedule(blueprint: Blueprint, progress: float) -> float:
    if blueprint.schedule == "constant":
        return 1.0
    return max(0.0, min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP)))
