"""The accuracy of a default search on Quora, as a user runs it. Each result is saved as it arrives.

ANAS_TEST_DATA=DIR python -m benchmarks.accuracy [--keep FOLDER] NAME...

A name is quora-30m, quora-30m-seed-1, quora-10m, quora-5m, quora-5m-corpus or starters-30m.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from anas.dataset.corpus import DataProfile
from anas.dataset.dataset import Dataset, DataSettings
from anas.ensemble.delivery import Delivery, seconds_for_each_member
from anas.evaluation.goals import Goals
from anas.families.networks.families import WordNetwork
from anas.families.registry import Families
from anas.runs.folder import RunFolder
from anas.runs.jobs import Budget, Training
from anas.runs.journal import Journal
from anas.search.coordinator import perform_all
from anas.tools.clock import Stopwatch
from anas.workers import open_workers
from benchmarks.common import GLOVE_300, data_file, save, watch

QUORA = DataProfile(pairs=334_900)
STARTERS = WordNetwork.starters(QUORA)


def search(run, data, limit, *options):
    command = [sys.executable, "-m", "anas", "search", "--data", data, "--time", limit, "--out", run]
    process = subprocess.Popen([*command, *options])
    memory = np.max(watch(process, both_memories), axis=0) / 1e9
    if process.returncode:
        sys.exit(process.returncode)
    summary = json.loads((run / "summary.json").read_text())
    del summary["run"]
    return summary | {"peak_gb": round(memory[0], 2), "summed_resident_gb": round(memory[1], 2)}


def both_memories(process):
    """With its share of the pages that it shares, and with all of them."""
    memory = process.memory_full_info()
    return np.array([memory.pss, memory.rss])


def quora(run, limit, embeddings=None, seed=0):
    options = ["--embeddings", embeddings or data_file(GLOVE_300), "--encoder", "none", "--seed", str(seed)]
    summary = search(run, data_file("quora.tsv.gz"), limit, *options)
    trials = Journal(run / "journal.jsonl").settled
    starters = {each.candidate for each in STARTERS}
    new = sum(trial.result.seconds for trial in trials if trial.candidate not in starters)
    finals = [trial for trial in trials if trial.job.budget.seconds]
    return summary | {
        "share_on_new_blueprints": round(new / sum(trial.result.seconds for trial in trials), 3),
        "finalists": [
            {
                "starter": trial.candidate in starters,
                "auc": trial.result.score,
                "pairs_seen": trial.result.pairs_seen,
                "seconds": round(trial.result.seconds),
            }
            for trial in finals
        ],
    }


def starters(folder, limit=1800):
    """No search: the starters share the time by what their own epochs cost, and are delivered alike."""
    clock, run = Stopwatch(), RunFolder(folder)
    settings = DataSettings(data=data_file("quora.tsv.gz"), embeddings=data_file(GLOVE_300))
    with open_workers(count=None, device="cpu", cluster=None) as workers, run.locked():
        dataset = Dataset.read(settings, clock)
        encoded = dataset.encode(clock, wide=True)
        encoded.corpus.save(run.corpus)
        workers.share(run.corpus)
        left = limit - clock() - len(STARTERS) * seconds_for_each_member(dataset)
        work = {each: each.cost(QUORA) * each.epochs for each in STARTERS}
        queues = [[] for _ in range(workers.size)]
        for each in sorted(work, key=work.get, reverse=True):
            min(queues, key=lambda queue: sum(map(work.get, queue))).append(each)
        # A job's seconds count from when it is queued.
        starts, ends = {}, {}
        for queue in queues:
            times = left * np.cumsum([0, *map(work.get, queue)]) / sum(map(work.get, queue))
            starts |= zip(queue, times[:-1].tolist(), strict=True)
            ends |= zip(queue, times[1:].tolist(), strict=True)
        jobs = [
            Training(
                candidate=each.candidate,
                budget=Budget(pairs=10**9, seconds=ends[each]),
                seed=STARTERS.index(each),
            )
            for each in sorted(starts, key=starts.get)
        ]
        journal = Journal(run.journal)
        for job, result in zip(jobs, perform_all(workers, jobs), strict=True):
            trial = journal.start(0, job, clock())
            run.checkpoints.save(trial, result)
            journal.settle(trial, result, clock())
        trials = sorted(journal.trials, key=lambda trial: -trial.score)
        delivery = Delivery(run, dataset, encoded, Families(), Goals(), partial(perform_all, workers))
        summary = delivery.deliver(trials, most_members=len(trials)) | delivery.figures()
    finalists = [
        {"starter": trial.job.seed, "auc": trial.score, "pairs_seen": trial.result.pairs_seen}
        for trial in trials
    ]
    return summary | {"finalists": finalists}


RUNS = {
    "quora-30m": partial(quora, limit="30m"),
    "quora-30m-seed-1": partial(quora, limit="30m", seed=1),
    "quora-10m": partial(quora, limit="10m"),
    "quora-5m": partial(quora, limit="5m"),
    "quora-5m-corpus": partial(quora, limit="5m", embeddings="corpus"),
    "starters-30m": starters,
}


def cpu_seconds():
    """Those of this process and its ended children, and those of the whole machine."""
    machine = psutil.cpu_times()
    return np.array([sum(psutil.Process().cpu_times()[:4]), sum(machine) - machine.idle])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=RUNS)
    parser.add_argument("--keep", type=Path, help="A folder in which to leave the runs.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.names:
            started, before = time.monotonic(), cpu_seconds()
            result = RUNS[name](Path(arguments.keep or scratch, name))
            own, busy = cpu_seconds() - before
            result |= {
                "wall_seconds": round(time.monotonic() - started),
                "own_share_of_cpu": round(own / busy, 2),
            }
            save("accuracy", {name: result}, seeds=[int(name.endswith("seed-1"))])


if __name__ == "__main__":
    main()
