"""The one training loop: any learner on any feed, within a budget of pairs and of seconds."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.evaluation.metrics import validation_figures
from anas.features.batches import Batch
from anas.runs.jobs import Budget, Result
from anas.tools.clock import Stopwatch
from anas.training.recipe import Recipe

AVERAGINGS = 16
"""How often the averaged weights are updated within their span."""

Epoch = dict[str, float]
Rows = NDArray[np.int32]
"""Some of a corpus's pairs."""
Logits = NDArray[np.float32]


@dataclass(frozen=True)
class Monitor:
    """Who watches a training, and since when."""

    beat: Callable[[], None] = lambda: None
    """To be called at least every few minutes, or the job counts as hung."""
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
        """Returns the loss before the update."""

    def average(self, share: float) -> None:
        """Move the weights that predict so far towards those that train."""

    def predict(self, batch: Batch) -> Logits: ...

    def checkpoint(self) -> bytes: ...


def fit(learner: Learner, feed: Feed, recipe: Recipe, budget: Budget, monitor: Monitor) -> Result:
    """Train, and keep the epoch with the best validation score.

    A budget that is scored at its end keeps the last; others are then scored for the monitor alone.
    Raises FloatingPointError when training diverges.
    """
    corpus, clock = feed.corpus, monitor.clock
    wanted_size = budget.batch_size or recipe.batch_size
    batch_size = feed.batch_size(wanted_size)
    validation = corpus.validation[: budget.validation_pairs]

    seen, progress, averaged = 0, 0.0, 0.0
    history: list[Epoch] = []
    step_seconds: list[float] = []
    best = Result()
    while progress < 1:
        losses = []
        for pairs in feed.epoch(budget.pairs - seen, wanted_size):
            before, rate = clock(), recipe.rate(batch_size, progress + len(pairs) / 2 / budget.pairs)
            losses.append(learner.step(feed.for_training(pairs), corpus.targets(pairs), rate))
            step_seconds.append(clock() - before)
            if not math.isfinite(losses[-1]):
                raise FloatingPointError(f"the loss is {losses[-1]} at step {len(step_seconds)}")
            monitor.beat()
            seen += len(pairs)
            progress = max(seen / budget.pairs, clock() / (budget.seconds or math.inf))
            if recipe.averaging and (progress - averaged > recipe.averaging / AVERAGINGS or progress >= 1):
                learner.average(min(1.0, (progress - averaged) / min(progress, recipe.averaging)))
                averaged = progress
            if progress >= 1:
                break
        if budget.validation_pairs and progress < 1 and not monitor.on_epoch:
            continue

        logits = feed.score(learner.predict, validation)
        score, figures = validation_figures(corpus.targets(validation), logits)
        epoch = math.ceil(seen / len(corpus.train))
        history.append({"epoch": epoch, "seconds": clock(), "loss": float(np.mean(losses)), **figures})
        if monitor.on_epoch:
            monitor.on_epoch(history[-1])
        if budget.validation_pairs or best.score is None or score > best.score:
            best = Result(score=score, checkpoint=learner.checkpoint(), logits=logits)

    # The first step compiles.
    pace = seen / len(step_seconds) / max(float(np.mean(step_seconds[1:] or step_seconds)), 1e-6)
    counts = replace(best, steps=len(step_seconds), pairs_seen=seen, batch_size=batch_size)
    return replace(counts, seconds=clock(), pace=pace, history=history)
