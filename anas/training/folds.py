"""Cross-validation, for any way of training."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from anas.dataset.corpus import Corpus
from anas.evaluation.metrics import validation_figures
from anas.runs.jobs import Result, Training
from anas.training.trainer import Monitor

Train = Callable[[Training, Corpus, Monitor], Result]


def cross_validate(train: Train, job: Training, corpus: Corpus, monitor: Monitor) -> Result:
    """Each training pair is scored by a model that never saw its fold; the one that saw all is kept."""
    clock, folds = monitor.clock, int(corpus.folds.max()) + 1
    logits = np.empty(len(corpus.judged), np.float32)
    for fold in range(folds + 1):
        part, is_last = corpus.without_fold(fold), fold == folds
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
    score, _ = validation_figures(corpus.targets(corpus.judged), logits)
    return replace(result, score=score, logits=logits, seconds=clock())
