"""Kills, Dask against local workers, and the coordinator's own speed. Name the parts to run.

ANAS_TEST_DATA=DIR python -m benchmarks.resilience kills dask coordinator
"""

import json
import math
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from anas.dataset.corpus import DataProfile
from anas.runs.folder import RunFolder
from anas.runs.jobs import Result
from anas.runs.journal import Journal
from anas.search.coordinator import coordinate
from anas.search.plans.rungs import Rungs
from anas.search.scheduler import Scheduler
from anas.search.space_files import load_space
from anas.search.strategies import strategy_named
from anas.workers import Routine, open_workers
from benchmarks.common import GLOVE_50, data_file, save
from harness.dask_cluster import DaskCluster
from harness.searching import Search

KILLS = 20


def kills(folder):
    calm, killed = (Search(folder / name, "demo", candidates=36, epochs=4) for name in ("calm", "killed"))
    calm.finish("--strategy", "grid-random")
    killed.arguments += ["--strategy", "grid-random"]
    moments = random.Random(0)
    landed = sum(killed.kill_at_random(moments) for _ in range(KILLS))
    killed.finish("--resume")
    return {
        "kills": landed,
        "trials": len(calm.events("finish")),
        "same_as_undisturbed": killed.record() == calm.record(),
    }


def dask(folder):
    """The same 40 candidates on Quora. `trial_seconds` runs from the first result to the last."""

    def seconds(name, *more):
        search = Search(folder / name, data_file("quora.tsv.gz"), candidates=40, epochs=1)
        search.finish("--embeddings", data_file(GLOVE_50), "--strategy", "grid-random", "--workers", 2, *more)
        results = search.events("finish")
        return {
            "trials": len(results),
            "trial_seconds": round(results[-1]["elapsed"] - results[0]["elapsed"], 1),
            "whole_seconds": json.loads((search.run / "summary.json").read_text())["seconds"],
        }

    local = seconds("local")
    with DaskCluster(folder / "cluster") as cluster:
        cluster.add_worker(), cluster.add_worker()
        remote = seconds("dask", "--cluster", cluster.address)
    return {
        "local": local,
        "dask": remote,
        "ratio": round(remote["whole_seconds"] / local["whole_seconds"], 3),
    }


def perform_for_free(job, data, beat):
    score = random.Random(repr(job)).random()
    return Result(score=score, pace=1.0, checkpoint=bytes(1000), logits=np.zeros(2048, np.float32))


def no_warm_up():
    pass


def coordinator(folder):
    """Real worker processes, journal and checkpoints; only the training is left out."""
    from benchmarks import resilience  # Workers import the functions by name, which `__main__` is not.

    routine, figures = Routine(perform=resilience.perform_for_free, warm_up=resilience.no_warm_up), {}
    for strategy, candidates in [("grid-random", 1500), ("grid-random", 15_000), ("guided", 2000)]:
        run = RunFolder(folder / f"{strategy}-{candidates}")
        with run.locked(), open_workers(count=2, device="cpu", cluster=None, routine=routine) as workers:
            workers.share(run.path)
            journal = Journal(run.journal)
            journal.open_round(math.inf, 0)
            scheduler = Scheduler(
                strategy=strategy_named(strategy)(load_space("paper"), candidates=candidates, seed=0),
                plan=Rungs(load_space("paper"), DataProfile(pairs=335_000), epochs=50),
                journal=journal,
                clock=time.monotonic,
                deadline=math.inf,
                seed=0,
            )
            coordinate(scheduler, workers, run.checkpoints, show=lambda progress: None)
        # The third trial starts once a worker has answered.
        trials, seconds = len(journal.trials), journal.elapsed - journal.trials[2].started
        figures[f"{strategy}, {trials} trials"] = {
            "seconds": round(seconds, 1),
            "results_a_second": round(trials / seconds),
        }
    return figures


if __name__ == "__main__":
    for part in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            figures = {"kills": kills, "dask": dask, "coordinator": coordinator}[part](Path(scratch))
        save("resilience", {part: figures})
        print(part, figures)
