"""What each Numba kernel gains: a whole training step with all of them, and without each in turn.

ANAS_TEST_DATA=DIR python -m benchmarks.kernels

Each form trains on the same real Quora batches in a process of its own, as in a worker. Timing a kernel
alone would mislead: oneDNN prepares and keeps code for each new shape, which also slows the other steps.
The processes run at once and count CPU time, so that a change in the machine's pace meets them all.
"""

import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from anas.dataset.corpus import Corpus
from anas.families.networks.families import WordNetwork
from anas.runs.jobs import Budget, Training
from anas.training.loading import warm_up
from anas.workers.hardware import worker_environment
from benchmarks.common import quora_corpus, save, saved

WARM_UP = 3


def measure(settings, steps, folder, form):
    """`form` is "all", "none", or the name of the one kernel to do without."""
    warm_up()
    from anas.families.networks.architecture import plain
    from anas.families.networks.fast import fused
    from anas.families.networks.training import equip
    from anas.training.learner import KerasLearner

    if hasattr(fused, form):
        setattr(fused, form, getattr(plain, form))
    corpus = Corpus.load(folder)
    job = Training(candidate=settings.candidate, budget=Budget(pairs=len(corpus.train)), seed=0)
    learner, feed = equip(settings, job, corpus)
    if form == "none":
        learner = KerasLearner(feed.network, settings.recipe, corpus.max_tokens)
        feed.learner_has_table = False

    seconds = []
    for pairs in feed.epoch(len(corpus.train), settings.batch_size)[: WARM_UP + steps]:
        batch, started = feed.for_training(pairs), time.process_time()
        learner.step(batch, corpus.targets(pairs), 0.001)
        seconds.append(time.process_time() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"ms": round(1000 * sum(seconds[WARM_UP:]) / steps, 1), "peak_gb": round(peak / 1e6, 1)}


def compare(settings, kernels, steps, folder):
    forms = ["all", *kernels, "none"]
    with ProcessPoolExecutor(len(forms), get_context("spawn"), max_tasks_per_child=1) as pool:
        return dict(zip(forms, pool.map(partial(measure, settings, steps, folder), forms), strict=True))


def main():
    os.environ.update(worker_environment(threads=1, gpu=None))
    corpus = quora_corpus()
    aligner = WordNetwork.starters(corpus.profile)[0]
    with saved(corpus) as folder:
        figures = {
            "paper": compare(WordNetwork(), ["gather_max", "finish_block"], 30, folder),
            "aligner": compare(aligner, ["convolve_words", "align_max"], 300, folder),
        }
    save("kernels", {"networks": figures})
    print(figures)


if __name__ == "__main__":
    main()
