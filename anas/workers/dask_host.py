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

from anas.runs.jobs import Job, Result
from anas.workers import hardware
from anas.workers.contract import JobLostError, Routine, WorkerGoneError, WorkerUnfitError
from anas.workers.gpus import choose_gpus
from anas.workers.process import WorkerProcess


class DaskHost:
    """Lives as the result of a task, so Dask drops it when the coordinator leaves, even by `kill -9`."""

    def __init__(self, routine: Routine, device: str) -> None:
        worker = get_worker()
        gpus = choose_gpus(device)
        environment = hardware.worker_environment(
            threads=worker.state.nthreads, gpu=gpus[0] if gpus else None
        )
        # Set by Dask's nanny, this makes glibc fetch fresh pages for every large tensor.
        environment.pop("MALLOC_TRIM_THRESHOLD_", None)
        self.calls = 0
        self.data = Path(tempfile.mkdtemp(prefix="anas-", dir=worker.local_directory))
        weakref.finalize(self, shutil.rmtree, self.data, ignore_errors=True)
        self.process = WorkerProcess(routine, environment)
        self.process.use(self.data)
        weakref.finalize(self, self.process.close)

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        # Dask copies a worker's results elsewhere before it retires it, and would wait for ever if it failed.
        return str, ("a host cannot move",)


def append(host: DaskHost, name: str, chunk: bytes) -> None:
    with (host.data / name).open("ab") as file:
        file.write(chunk)


def wait_until_ready(host: DaskHost, timeout: float) -> bool:
    return host.process.wait_until_ready(timeout)


def work(host: DaskHost, new_job: Job | None, timeout: float) -> tuple[Result | None, bool]:
    """The result, if there is one by the timeout, and whether the process is ready for another job."""
    if new_job:
        host.process.begin(new_job)
    result = host.process.wait_for_result(timeout)
    return result, result is not None and host.process.wait_until_ready(0)


def restart(host: DaskHost) -> None:
    host.process.restart()


def answer(host: object, calls_before: int, request: Callable[..., Any], *arguments: object) -> Any:
    """Foreseen errors are returned, since Dask would log a raised one as a failed computation."""
    # If a worker comes back at the same address, Dask quietly builds a new, empty host there.
    if not isinstance(host, DaskHost) or host.calls != calls_before:
        return WorkerGoneError("its Dask worker was restarted")
    host.calls += 1
    try:
        return request(host, *arguments)
    except (JobLostError, WorkerUnfitError) as error:
        # A copy: the traceback would keep the host alive in a reference cycle.
        return type(error)(*error.args)
