"""What a worker runs. Importing this module is cheap: Keras loads on first use."""

import gc
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from anas.dataset.corpus import Corpus
from anas.runs.jobs import Distillation, Export, Job, Reference, Result, Trained
from anas.tools.clock import Stopwatch
from anas.training.loading import warm_up


def perform(
    job: Job,
    data: Path,
    beat: Callable[[], None],
    on_epoch: Callable[[dict[str, float]], None] | None = None,
) -> Result:
    """Run a job on the corpus saved in `data`, calling `beat` at each step. A failure is a result too."""
    warm_up()
    corpus = _corpus(data)
    clock = Stopwatch()
    try:
        from anas.families.networks.export import export
        from anas.training.folds import distil, train

        if isinstance(job, Export):
            return Result(files=export(job.network, corpus))
        if isinstance(job, Reference):
            result = train(job.training, plain := corpus.plain(job.max_tokens), beat)
            trained = Trained(job.training.blueprint, result.checkpoint or b"")
            return replace(result, checkpoint=None, files=export(trained, plain))
        if isinstance(job, Distillation):
            return distil(job, corpus, beat)
        return train(job, corpus, beat, on_epoch)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        return Result(error=f"{type(error).__name__}: {cause}", seconds=clock())
    finally:
        # A Keras model is full of cycles, and Python seldom looks for them beside so many lasting objects.
        gc.collect()
        gc.freeze()


_corpus = lru_cache(maxsize=1)(Corpus.load)
