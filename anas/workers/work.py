"""What a worker runs. Importing this module is cheap: Keras loads on first use."""

import gc
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from anas.dataset.corpus import Corpus
from anas.families.registry import Families
from anas.runs.candidate import Candidate
from anas.runs.jobs import Distillation, Export, Job, Reference, Refit, Result, Training
from anas.runs.starts import Starts
from anas.tools.memory import return_freed_memory
from anas.training.continuing import RATE, train_further
from anas.training.folds import Train, cross_validate, hold_out, train_once
from anas.training.loading import warm_up
from anas.training.trainer import Epoch, Monitor

LONG_JOB_SECONDS = 2
"""The seconds of a job after which freed memory is returned. Taking it again would slow shorter jobs."""


def perform(
    job: Job, data: Path, beat: Callable[[], None], on_epoch: Callable[[Epoch], None] | None = None
) -> Result:
    """Run a job on the corpus saved in `data`, calling `beat` at each step. A failure is a result too."""
    warm_up()
    monitor = Monitor(beat, on_epoch)
    try:
        return _perform(job, *_shared(data.resolve(), data.stat().st_mtime_ns), monitor)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        return Result(
            error=f"{type(error).__name__}: {cause}",
            traceback=traceback.format_exc(),
            seconds=monitor.clock(),
        )
    finally:
        # A Keras model is full of cycles, and Python seldom looks for them beside so many lasting objects.
        gc.collect()
        gc.freeze()
        if monitor.clock() > LONG_JOB_SECONDS:
            return_freed_memory()


def _perform(job: Job, corpus: Corpus, families: Families, starts: Starts, monitor: Monitor) -> Result:
    if isinstance(job, Export):
        return Result(files=families.configure(job.trained.candidate).export(job.trained.checkpoint, corpus))
    if isinstance(job, Reference):
        model = families.configure(job.training.candidate)
        plain = corpus.plain(job.max_tokens)
        result = model.train(job.training, plain, monitor)
        return replace(result, checkpoint=None, files=model.export(result.checkpoint or b"", plain))
    if isinstance(job, Distillation):
        return _distil(job, corpus, families, monitor)
    if isinstance(job, Refit):
        train = _training(families, job.training.candidate, job.start, job.new_rows)
        return train(job.training, corpus.with_all_pairs(), monitor)
    train = _training(families, job.candidate, starts.checkpoints.get(job.candidate), starts.new_rows)
    if job.budget.held_out:
        return hold_out(train, job, corpus, monitor)
    return cross_validate(train, job, corpus, monitor) if len(corpus.folds) else train(job, corpus, monitor)


def _distil(job: Distillation, corpus: Corpus, families: Families, monitor: Monitor) -> Result:
    candidate = job.training.candidate
    student = families.configure(candidate.gentler(RATE) if job.start else candidate)

    def train(training: Training, part: Corpus, monitor: Monitor) -> Result:
        return student.train(training, part, monitor, job.start)

    taught = corpus.for_student(job.pairs, job.targets)
    return train_once(train, job.training, taught, monitor, judged=corpus.judged, rows=job.judged_rows)


def _training(
    families: Families, candidate: Candidate, start: bytes | None, new_rows: NDArray[np.intp]
) -> Train:
    """The function that trains a candidate: from scratch, or at a lower rate from the checkpoint `start`."""
    if start is None:
        return families.configure(candidate).train
    gentler = families.configure(candidate.gentler(RATE))
    return partial(train_further, gentler.train, start=start, new_rows=new_rows)


@lru_cache(maxsize=1)
def _shared(data: Path, changed: int) -> tuple[Corpus, Families, Starts]:
    """Load what the jobs share, once.

    `changed` tells a folder from an earlier one in its place, which this process may have read.
    """
    return Corpus.load(data), Families.shared_in(data), Starts.shared_in(data)
