"""What a search keeps on each Dask worker: a copy of the data, and a process that runs the jobs.

Dask cannot stop a running task, so jobs do not run in tasks. Short tasks drive a `WorkerProcess` instead,
which can be killed, and which keeps Keras's leaks and crashes out of the Dask worker.
"""

import shutil
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

from distributed import get_worker

from anas.workers import hardware
from anas.workers.contract import JobLostError, Routine, WorkerGoneError, WorkerUnfitError
from anas.workers.process import WorkerProcess


class Station:
    """Lives as the result of a task, so Dask drops it when the coordinator leaves, even by `kill -9`."""

    def __init__(self, routine: Routine, device: str) -> None:
        host = get_worker()
        gpus = hardware.choose_gpus(device)
        environment = hardware.worker_environment(threads=host.state.nthreads, gpu=gpus[0] if gpus else None)
        self.calls = 0
        self.data = Path(tempfile.mkdtemp(prefix="anas-", dir=host.local_directory))
        weakref.finalize(self, shutil.rmtree, self.data, ignore_errors=True)
        self.process = WorkerProcess(routine, environment)
        self.process.use(self.data)
        weakref.finalize(self, self.process.close)

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        # Dask copies a worker's results elsewhere before it retires it, and would wait for ever if it failed.
        return str, ("a station cannot move",)


def append(station: Station, name: str, chunk: bytes) -> None:
    with (station.data / name).open("ab") as file:
        file.write(chunk)


def drive(station: Station, method: Callable[..., Any], *arguments: object) -> Any:
    return method(station.process, *arguments)


def answer(station: object, calls_before: int, request: Callable[..., Any], *arguments: object) -> Any:
    """Foreseen errors are returned, since Dask would log a raised one as a failed computation."""
    # If a worker comes back at the same address, Dask quietly builds a new, empty station there.
    if not isinstance(station, Station) or station.calls != calls_before:
        return WorkerGoneError("its Dask worker was restarted")
    station.calls += 1
    try:
        return request(station, *arguments)
    except (JobLostError, WorkerUnfitError) as error:
        return error
