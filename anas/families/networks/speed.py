"""How fast one device trains a network and answers with it."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np

from anas.dataset.corpus import Corpus
from anas.families.networks.base import NetworkFamily
from anas.families.networks.training import equip
from anas.runs.jobs import Budget, Training
from anas.tools.timing import BATCH_SIZES, answer_seconds
from anas.training.trainer import Monitor

ANSWERS = 50


@dataclass(frozen=True)
class Timings:
    """In seconds. Each includes preparing the batches, and waiting for the device's result."""

    first_call: float
    """Building, compiling and the first steps."""
    epochs: list[float]
    """The first one includes `first_call`. None includes validation."""
    answers: dict[int, list[float]]
    """By batch size."""


class _EnoughError(Exception):
    pass


def measure(device: str, network: NetworkFamily, data: Path, timed_epochs: int, epochs: int) -> Timings:
    """Times the first epochs of a training, since its whole length decides how it trains."""
    corpus = Corpus.load(data)
    job = Training(
        candidate=network.candidate,
        budget=Budget(pairs=max(epochs, timed_epochs) * len(corpus.train)),
        seed=0,
    )
    calls: list[list[float]] = [[time.perf_counter()]]

    def end_epoch(_: object) -> None:
        if len(calls) == timed_epochs:
            raise _EnoughError
        calls.append([time.perf_counter()])

    with keras.device(device):
        with suppress(_EnoughError):
            network.train(job, corpus, Monitor(lambda: calls[-1].append(time.perf_counter()), end_epoch))
        learner, feed = equip(network, job, corpus)

        def seconds(size: int) -> list[float]:
            pairs = list(corpus.validation[: size * ANSWERS])
            return answer_seconds(
                lambda rows: feed.score(learner.predict, np.array(rows)), pairs, size, ANSWERS
            )

        # The first round over the same batches compiles for their shapes.
        answers = {size: [seconds(size), seconds(size)][1] for size in BATCH_SIZES}
    return Timings(calls[0][1] - calls[0][0], [each[-1] - each[0] for each in calls], answers)
