"""Timing the training of any family, by the steps and epochs that it reports."""

from dataclasses import dataclass, field, replace
from statistics import median

import numpy as np

from anas.dataset.corpus import Corpus
from anas.families.base import Family
from anas.runs.jobs import Result, Training
from anas.tools.clock import Stopwatch
from anas.training.trainer import Monitor

FEWEST_STEPS = 24
"""However short the time is. The first ones compile, and say little of the others."""
VALIDATION_PAIRS = 48
"""Enough to check an export by, and too few to count in an epoch."""
NEVER = 1e9
"""Seconds. A training with this limit ends when its clock is put forward."""


@dataclass(frozen=True, kw_only=True)
class TrainingTimes:
    """In seconds. Each includes preparing the batches, and waiting for the device's result."""

    set_up: float
    """Building, compiling and the first step."""
    epochs: list[float]
    """Several measurements of a warm epoch."""
    epoch_is_projected: bool = False
    """Whether those come from a part of the pairs."""
    whole: float
    whole_is_projected: bool


@dataclass
class _Watch:
    """Notes when each step and epoch ends, and stops the training when it has seen enough."""

    most_epochs: int
    most_seconds: float
    steps: list[float] = field(default_factory=list)
    epochs: list[float] = field(default_factory=list)
    """The length of each, without its validation."""
    has_stopped: bool = False
    _epoch_began: float = 0.0
    _clock: Stopwatch = field(default_factory=Stopwatch)
    _training_clock: Stopwatch = field(default_factory=Stopwatch)

    @property
    def monitor(self) -> Monitor:
        return Monitor(self._end_step, self._end_epoch, self._training_clock)

    def _end_step(self) -> None:
        self.steps.append(self._clock())
        if len(self.steps) >= FEWEST_STEPS and self.steps[-1] - self.steps[0] > self.most_seconds:
            self._stop()

    def _end_epoch(self, figures: object) -> None:
        self.epochs.append(self.steps[-1] - self._epoch_began)
        self._epoch_began = self._clock()
        if len(self.epochs) == self.most_epochs:
            self._stop()

    def _stop(self) -> None:
        self.has_stopped = True
        self._training_clock.add(2 * NEVER)


def time_training(
    family: Family, job: Training, corpus: Corpus, repeats: int, seconds: float
) -> tuple[TrainingTimes, Result]:
    """Time the start of a whole training, since its length decides how it trains.

    Args:
        job: The whole training.
        repeats: The epochs to time, after one to warm up.
        seconds: After about so long, the rest is projected.
    """
    pairs = len(corpus.train)
    epochs = job.budget.pairs // pairs
    budget = replace(
        job.budget, pairs=max(epochs, 1 + repeats) * pairs, seconds=NEVER, validation_pairs=VALIDATION_PAIRS
    )
    watch = _Watch(1 + repeats, seconds)
    result = family.train(replace(job, budget=budget), corpus, watch.monitor)
    if not result.pairs_seen:
        return TrainingTimes(set_up=0.0, epochs=[0.0], whole=0.0, whole_is_projected=False), result
    if not watch.epochs:
        return _time_without_epochs(family, job, corpus, repeats, seconds)

    measured = watch.epochs[: result.pairs_seen // pairs]
    warm = measured[1:] or _projected_epochs(watch.steps, result, pairs, repeats)
    if not watch.has_stopped:
        # A family may end its training early, as a bi-encoder does that has read each text often enough.
        measured = watch.epochs
        epochs = min(epochs, len(measured))
    counted = measured[:epochs]
    rest = (epochs - len(counted)) * median(warm)
    times = TrainingTimes(
        set_up=result.set_up,
        epochs=warm,
        epoch_is_projected=result.pairs_seen < 2 * pairs,
        whole=(sum(counted) if counted else result.set_up) + rest,
        whole_is_projected=len(counted) < epochs,
    )
    return times, result


def _projected_epochs(ends: list[float], result: Result, pairs: int, repeats: int) -> list[float]:
    """An epoch at the pace of each of some stretches in the later half of the steps."""
    # A transformer also reports the batches that it scores, before its first step and after its last.
    own = [end for end in ends if end >= result.set_up][: result.steps]
    lengths = np.diff(own)[(len(own) - 1) // 2 :]
    if not len(lengths):
        return [pairs / result.pace]
    steps_an_epoch = result.steps * pairs / result.pairs_seen
    return [float(each.mean() * steps_an_epoch) for each in np.array_split(lengths, repeats) if len(each)]


def _time_without_epochs(
    family: Family, job: Training, corpus: Corpus, repeats: int, seconds: float
) -> tuple[TrainingTimes, Result]:
    """Trees have no epochs, so their whole training counts as one. Where that is slow, a sample's does."""
    pairs = len(corpus.train)
    affordable = seconds / repeats / max(family.cost(corpus.profile), 1e-9)
    sample = int(min(pairs, max(affordable, 1000)))
    brief = replace(job, budget=replace(job.budget, pairs=sample, validation_pairs=VALIDATION_PAIRS))
    lengths = []
    for _ in range(repeats):
        result = family.train(brief, corpus, Monitor())
        lengths.append(result.seconds * pairs / sample)
    times = TrainingTimes(
        set_up=0.0,
        epochs=lengths,
        epoch_is_projected=sample < pairs,
        whole=median(lengths),
        whole_is_projected=sample < pairs,
    )
    return times, result
