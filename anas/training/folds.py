"""Held-out answers, for any way of training: from cross-validation, or from one held-out part."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.runs.jobs import Result, Training
from anas.training.trainer import Monitor

LARGE_GROUP = 50
"""Groups of more pairs are held out last, lest one topic decide the score."""

Train = Callable[[Training, Corpus, Monitor], Result]


def cross_validate(train: Train, job: Training, corpus: Corpus, monitor: Monitor) -> Result:
    """Each training pair is scored by a model that never saw its fold; the one that saw all is kept."""
    clock = monitor.clock
    folds = int(corpus.folds.max()) + 1
    logits = np.empty(len(corpus.judged), np.float32)
    for fold in range(folds + 1):
        part = corpus.without_fold(fold)
        is_last = fold == folds
        budget = replace(
            job.budget,
            pairs=max(1, job.budget.pairs * len(part.train) // len(corpus.train)),
            seconds=job.budget.seconds and max(job.budget.seconds - clock(), 0.1) / (folds + 1 - fold),
            # Scored at the end alone: picking each fold's best epoch would flatter it.
            validation_pairs=len(part.validation),
        )
        watching = Monitor(monitor.beat, monitor.on_epoch if is_last else None)
        result = train(replace(job, budget=budget), part, watching)
        rows = slice(len(corpus.train), None) if is_last else np.flatnonzero(corpus.folds == fold)
        logits[rows] = result.logits
    score, _ = corpus.measure(corpus.judged, logits)
    return replace(result, score=score, logits=logits, seconds=clock())


def hold_out(train: Train, job: Training, corpus: Corpus, monitor: Monitor) -> Result:
    """For a model too costly to train once a fold. A part of the first fold tops up the validation pairs."""
    rows, lent = held_out_rows(corpus, job.budget.held_out or 0)
    part = replace(corpus, train=np.delete(corpus.train, lent, axis=0))
    pairs = max(1, job.budget.pairs * len(part.train) // len(corpus.train))
    job = replace(job, budget=replace(job.budget, pairs=pairs))
    return train_once(train, job, part, monitor, judged=corpus.judged, rows=rows)


def held_out_rows(corpus: Corpus, wanted: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """About so many rows of `corpus.judged`, and those of them that are lent by the training pairs."""
    offset = len(corpus.judged) - len(corpus.validation)
    lent = _part_of_first_fold(corpus, wanted - len(corpus.validation))
    return np.concatenate([offset + np.arange(min(wanted, len(corpus.validation))), lent]), lent


def train_once(
    train: Train,
    job: Training,
    corpus: Corpus,
    monitor: Monitor,
    *,
    judged: NDArray[np.int32],
    rows: NDArray[np.intp],
) -> Result:
    """Train with no folds. The result's logits are for the `judged` pairs, and NaN outside of `rows`."""
    part = replace(corpus, validation=judged[rows], folds=corpus.folds[:0])
    result = train(replace(job, budget=replace(job.budget, validation_pairs=len(rows))), part, monitor)
    logits = np.full(len(judged), np.nan, np.float32)
    logits[rows] = result.logits
    return replace(result, logits=logits)


def _part_of_first_fold(corpus: Corpus, size: int) -> NDArray[np.intp]:
    """About so many training rows, of whole ties. A smaller part lies within a larger one."""
    rows = np.flatnonzero(corpus.folds == 0)
    _, groups, sizes = np.unique(corpus.ties[rows], return_inverse=True, return_counts=True)
    shuffled = np.random.default_rng(0).permutation(len(sizes))
    order = shuffled[np.argsort(sizes[shuffled] > LARGE_GROUP, kind="stable")]
    middles = np.cumsum(sizes[order]) - sizes[order] / 2
    return np.asarray(rows[np.isin(groups, order[middles <= size])])
