"""Light stand-ins for training. Workers import them by name, so they have a module of their own."""

import hashlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from anas.runs.candidate import Candidate
from anas.runs.jobs import Export, Result, Trained
from anas.workers import Workers
from anas.workers.contract import Routine

PATIENCE = 60
_hoard = []


def chore(name: str, *, padding: int = 0, **options: object) -> Export:
    """A job that calls the function `name` of this module."""
    order = json.dumps([name, options], default=str).encode()
    return Export(Trained(Candidate("chores", {}), order + b" " * padding))


def routine(**changes: object) -> Routine:
    return Routine(**{"perform": perform, "warm_up": warm_up_at_once} | changes)


def perform(job: Export, data: Path, beat: Callable[[], None]) -> Result:
    name, options = json.loads(job.trained.checkpoint)
    if trace := options.pop("trace", None):
        with Path(trace).open("a") as file:
            print(os.getpid(), file=file)
    globals()[name](beat, **options)
    seen = {
        "pid": os.getpid(),
        "environment": dict(os.environ),
        "folder": str(data),
        "data": fingerprint(data),
    }
    return Result(checkpoint=job.trained.checkpoint, files={"seen": json.dumps(seen).encode()})


def nothing(beat):
    pass


def chatter(beat):
    print("noise", flush=True)
    os.write(2, b"noise\n")
    assert sys.stdin.read() == ""


def work_until(beat, gate):
    while not Path(gate).exists():
        beat()
        time.sleep(0.01)


def work_for(beat, seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        beat()
        time.sleep(0.01)


def hang(beat):
    time.sleep(600)


def die(beat):
    os._exit(7)


def fail(beat):
    raise ValueError("no such layer")


def grow(beat, megabytes):
    _hoard.append(os.urandom(1000) * 1000 * megabytes)


def warm_up_at_once():
    pass


def warm_up_for_ever():
    time.sleep(600)


def warm_up_badly():
    raise ImportError("libtensorflow is missing")


def warm_up_unless_broken():
    assert os.environ["CUDA_VISIBLE_DEVICES"] != "broken"


def fingerprint(folder: Path) -> dict[str, str]:
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.iterdir()}


def seen(result: Result) -> dict:
    assert result.error is None
    return json.loads(result.files["seen"])


def gather(workers: Workers, count: int) -> dict[int, Result]:
    results = []
    while len(results) < count:
        arrived = workers.collect(PATIENCE)
        assert arrived, "no result came"
        results += arrived
    assert len(results) == len(dict(results)) == count
    return dict(results)


def run(workers: Workers, job: Export) -> Result:
    workers.submit(0, job)
    return gather(workers, 1)[0]


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def attempts(trace: Path, at_least: int = 1) -> list[int]:
    """The processes that have begun a job with this `trace`."""
    wait_until(lambda: trace.exists() and trace.read_text().count("\n") >= at_least)
    return [int(line) for line in trace.read_text().split()]


def has_ended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
