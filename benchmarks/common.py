"""What the benchmarks share: the real data, result files, and trainings that are recorded once."""

import json
import os
import platform
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path

import psutil
from huggingface_hub.constants import HF_HUB_CACHE

from anas.data.cache import cache_folder, hub_cache_folder
from anas.data.options import ReadOptions
from anas.dataset.dataset import Dataset, DataSettings
from anas.runs.jobs import Budget
from anas.tools.clock import Stopwatch
from anas.tools.files import write_json
from anas.training.loading import warm_up
from anas.workers.hardware import processor_name, usable_cores, worker_environment
from anas.workers.work import perform

RESULTS = Path(__file__).parent / "results"
RELEASE = "2a8be1e"
GLOVE_300 = "glove.840B.300d.subset.txt.gz"
GLOVE_50 = "glove.6B.50d.subset.txt.gz"
_BRIEF = Budget(pairs=256, validation_pairs=256)
_traced = set()


def data_file(name):
    return str(Path(os.environ["ANAS_TEST_DATA"], name).resolve())


def quora_corpus(vectors=GLOVE_300):
    settings = DataSettings(
        data=data_file("quora.tsv.gz"),
        reading=ReadOptions(),
        embeddings=data_file(vectors),
        max_tokens=25,
        seed=0,
    )
    return Dataset.read(settings, Stopwatch()).encode(Stopwatch()).corpus


def has_bfloat16():
    """Such cores multiply bfloat16 several times as fast as float32."""
    return (flags := Path("/proc/cpuinfo")).exists() and "_bf16" in flags.read_text()


def machine():
    return {
        "processor": processor_name(),
        "cores": usable_cores(),
        "bfloat16": has_bfloat16(),
        "python": platform.python_version(),
        **{package: version(package) for package in ("keras", "tensorflow")},
    }


def commit():
    """Marked as dirty if the product's code differs from it."""
    head = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], cwd=RESULTS, text=True).strip()
    changed = subprocess.run(["git", "diff", "--quiet", "HEAD", "--", ":/anas"], cwd=RESULTS).returncode
    return f"{head}-dirty" if changed else head


@contextmanager
def release_code():
    """A folder with the package of the last release, which is taken from the history."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE, "anas"], cwd=RESULTS.parents[1])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield folder


def cold_cache(folder):
    """An environment whose cache is `folder`. It has the encoders, and no earlier run's vectors or scores."""
    for kept in cache_folder().glob("*"):
        if kept.name not in ("collections", "text-vectors"):
            Path(folder, kept.name).symlink_to(kept)
    return {"HF_HUB_CACHE": str(hub_cache_folder() or HF_HUB_CACHE), **os.environ, "ANAS_CACHE": str(folder)}


def watch(process, measure=lambda member: member.memory_info().rss):
    """Every two seconds: the resident bytes of a process and its descendants. Shared pages count in each."""
    samples = []
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
            samples.append(sum(map(measure, family)))
        time.sleep(2)
    return samples


def load(name):
    path = RESULTS / f"{name}.json"
    return json.loads(path.read_text()) if path.exists() else {}


def save(name, parts, seeds=(0,)):
    """Add `parts` to a result file. Its list `measured` says where each of its parts came from."""
    found = load(name)
    earlier = [
        run | {"parts": kept}
        for run in found.pop("measured", [])
        if (kept := [part for part in run["parts"] if part not in parts])
    ]
    latest = {"parts": list(parts), "commit": commit(), "seeds": list(seeds), "machine": machine()}
    write_json(RESULTS / f"{name}.json", found | parts | {"measured": [*earlier, latest]})


def record(jobs, corpus):
    """Train each job on one core; yield it with its score and CPU seconds, which other load hardly moves."""
    os.environ.update(worker_environment(threads=1, gpu=None))
    with saved(corpus) as folder, ProcessPoolExecutor(usable_cores(), get_context("spawn")) as pool:
        yield from zip(jobs, pool.map(_train, jobs, [folder] * len(jobs)), strict=True)


@contextmanager
def saved(corpus):
    with tempfile.TemporaryDirectory() as folder:
        corpus.save(Path(folder))
        yield Path(folder)


def _train(job, folder):
    warm_up()
    # A real search traces each depth, and trains the shared encoder, only once.
    if (traced := (job.candidate["blocks"], job.budget.cached_sentences)) not in _traced:
        _traced.add(traced)
        perform(
            job if job.budget.cached_sentences else replace(job, budget=_BRIEF), folder, beat=lambda: None
        )
    started = time.process_time()
    result = perform(job, folder, beat=lambda: None)
    return {"score": result.score, "seconds": round(time.process_time() - started, 3)}
