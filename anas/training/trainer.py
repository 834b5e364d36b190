"""The one training loop: any learner on any feed, within a budget of pairs and of seconds."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.features.batches import Batch
from anas.runs.jobs import Budget, Result
from anas.tools.clock import Stopwatch
from anas.training.recipe import Recipe

AVERAGINGS = 16
"""How often the averaged weights are updated within their span."""
SCORING_COST = 0.55
"""The cost of scoring a pair, as a share of the cost of training on it."""
TIMED_STEPS = 8
"""The number of steps after which a training's measured pace is trusted."""

Epoch = dict[str, float]
Rows = NDArray[np.int32]
"""Some of a corpus's pairs."""
Logits = NDArray[np.float32]


@dataclass(frozen=True)
class Monitor:
    """The callbacks and the clock of a training."""

    beat: Callable[[], None] = lambda: None
    """The heartbeat, which must be called at least every few minutes, or the job counts as hung."""
    on_epoch: Callable[[Epoch], None] | None = None
    clock: Stopwatch = field(default_factory=Stopwatch)


class Feed(Protocol):
    """Turns pairs into a model's inputs."""

    @property
    def corpus(self) -> Corpus: ...

    def batch_size(self, wanted: int) -> int:
        """The size that its batches will have, which long texts may lower."""

    def epoch(self, most: int, batch_size: int) -> Iterable[Rows]:
        """Up to `most` training pairs, in batches."""

    def for_training(self, pairs: Rows) -> Batch: ...

    def score(self, predict: Callable[[Batch], Logits], pairs: Rows) -> Logits: ...


class Learner(Protocol):
    """A model's weights, and the optimiser that moves them."""

    def step(self, batch: Batch, targets: NDArray[np.float32], learning_rate: float) -> float:
        """Update the weights on one batch, and return the loss before the update."""

    def average(self, share: float) -> None:
        """Move the averaged weights, which predict, by this share towards those that train."""

    def predict(self, batch: Batch) -> Logits: ...

    def checkpoint(self) -> bytes: ...


def fit(learner: Learner, feed: Feed, recipe: Recipe, budget: Budget, monitor: Monitor) -> Result:
    """Train, and keep the epoch with the best validation score.

    A budget that is scored at its end keeps the last epoch, and earlier ones are scored only for the monitor.
    Raises FloatingPointError when training diverges.
    """
    corpus = feed.corpus
    clock = monitor.clock
    wanted_size = budget.batch_size or recipe.batch_size
    batch_size = feed.batch_size(wanted_size)
    validation = corpus.validation[: budget.validation_pairs]
    timer = _StepTimer(clock, budget, len(validation))

    seen = 0
    progress = 0.0
    last_averaged = 0.0
    history: list[Epoch] = []
    best = Result()
    while progress < 1:
        losses = []
        for pairs in feed.epoch(budget.pairs - seen, wanted_size):
            before = clock()
            rate = recipe.rate(batch_size, progress + len(pairs) / 2 / budget.pairs)
            losses.append(learner.step(feed.for_training(pairs), corpus.targets(pairs), rate))
            timer.count(len(pairs), clock() - before)
            if not math.isfinite(losses[-1]):
                raise FloatingPointError(f"the loss is {losses[-1]} at step {timer.steps}")
            monitor.beat()
            seen += len(pairs)
            progress = max(progress, seen / budget.pairs, timer.time_spent())
            since_averaged = progress - last_averaged
            if recipe.averaging and (since_averaged > recipe.averaging / AVERAGINGS or progress >= 1):
                learner.average(min(1.0, since_averaged / min(progress, recipe.averaging)))
                last_averaged = progress
            if progress >= 1:
                break
        if budget.validation_pairs and progress < 1 and not monitor.on_epoch:
            continue

        logits = feed.score(learner.predict, validation)
        score, figures = corpus.measure(validation, logits)
        epoch = math.ceil(seen / len(corpus.train))
        history.append({"epoch": epoch, "seconds": clock(), "loss": float(np.mean(losses)), **figures})
        if monitor.on_epoch:
            monitor.on_epoch(history[-1])
        if budget.validation_pairs or best.score is None or score > best.score:
            best = Result(score=score, checkpoint=learner.checkpoint(), logits=logits)

    counts = replace(best, steps=timer.steps, pairs_seen=seen, batch_size=batch_size)
    return replace(counts, seconds=clock(), pace=timer.pace, set_up=timer.began, history=history)


class _StepTimer:
    """Times a training's steps. The first one compiles, so the schedule's clock starts after it."""

    def __init__(self, clock: Stopwatch, budget: Budget, validation_pairs: int) -> None:
        self._clock = clock
        self._budget = budget
        self._to_score = validation_pairs + budget.reserved_pairs if budget.held_out else 0
        self.steps = 0
        self.began = 0.0
        self._pairs = 0
        self._seconds = 0.0

    def count(self, pairs: int, seconds: float) -> None:
        self.steps += 1
        if self.steps == 1:
            self.began = self._clock()
        if self.steps == 2:
            self._pairs = 0
            self._seconds = 0.0
        self._pairs = self._pairs + pairs
        self._seconds = self._seconds + seconds

    @property
    def pace(self) -> float:
        return self._pairs / max(self._seconds, 1e-6)

    def time_spent(self) -> float:
        """The share of the training's time that is spent, with the scoring that is to come set aside."""
        scoring = SCORING_COST * self._to_score / self.pace if self.steps > TIMED_STEPS else 0
        set_ups = (1 + self._budget.reserved_set_ups) * self.began
        room = (self._budget.seconds or math.inf) - scoring - set_ups
        return (self._clock() - self.began) / room if room > 0 else 1.0
