"""What a pool and its workers expect of each other."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from anas.errors import AnasError
from anas.runs.jobs import Job, Result


@dataclass(frozen=True, kw_only=True)
class Routine:
    """What each worker process runs, and when it is replaced. The functions are pickled by name."""

    perform: Callable[[Job, Path, Callable[[], None]], Result]
    warm_up: Callable[[], None]
    hang_seconds: float = 300
    """A job that goes this long without a beat has hung."""
    reply_seconds: float = 300
    """The time that a process has to warm up, and that a Dask worker has to answer."""
    growth_bytes: int = 400_000_000
    """Allowed since the first job. Generous, because a new process must import and trace all over again."""
    keeps_baseline: bool = False
    """Whether a new process's growth still counts from the worker's very first job, and not from its own."""


class JobLostError(Exception):
    """The worker's process died or hung. A new one is starting."""


class WorkerGoneError(Exception):
    """The worker has left, or no longer answers."""


class WorkerUnfitError(AnasError):
    """The worker can run no job, however often it is restarted."""


class Worker(Protocol):
    """A place that runs one job at a time. One thread drives it, and no call blocks for long."""

    def wait_until_ready(self, timeout: float) -> bool:
        """Whether it has warmed up. Raises `WorkerUnfitError` if it never will."""

    def use(self, data: Path) -> None: ...

    def begin(self, job: Job) -> None: ...

    def wait_for_result(self, timeout: float) -> Result | None: ...

    def restart(self) -> None:
        """Abandon the job."""

    def close(self) -> None: ...
