"""Teaching new pairs to a model that is already trained."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.runs.jobs import Result, Training
from anas.training.trainer import Monitor

RATE = 0.5
"""Of the candidate's own learning rate."""
AFRESH_WORK = 1.5
"""A model for groups is refitted afresh where that is at most so many times the work of going on."""


def train_further(
    train: Callable[[Training, Corpus, Monitor, bytes], Result],
    job: Training,
    corpus: Corpus,
    monitor: Monitor,
    *,
    start: bytes,
    new_rows: NDArray[np.intp],
) -> Result:
    """Go on from the checkpoint `start`, with the new training pairs and a replay of as many old ones.

    The replay keeps it from forgetting. The job's budget shrinks with the pairs, so its epochs stay.
    """
    old_rows = np.setdiff1d(np.arange(len(corpus.train)), new_rows)
    replayed = np.random.default_rng(job.seed).permutation(old_rows)[: len(new_rows)]
    part = replace(corpus, train=corpus.train[np.concatenate([new_rows, replayed])])
    pairs = max(1, job.budget.pairs * len(part.train) // len(corpus.train))
    return train(replace(job, budget=replace(job.budget, pairs=pairs)), part, monitor, start)
