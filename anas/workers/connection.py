"""The line to a Dask scheduler: who is there, with which versions, and calls that never wait in vain."""

import logging
import platform
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from threading import Lock
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker
from distributed.versions import VersionMismatchWarning

from anas.errors import AnasError
from anas.workers.contract import WorkerGoneError, WorkerUnfitError

CONNECT_SECONDS = 5
SCHEDULER_REPLY_SECONDS = 120
MATCHING_PACKAGES = ("anas", "keras", "distributed")


class Connection:
    def __init__(self, address: str) -> None:
        self.address = address
        self._lock = Lock()
        self._calls: dict[Any, str] = {}
        self._hung_up = False
        # A checkpoint can pass the size at which Dask advises loading data some other way.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
                self._client: Any = Client(  # type: ignore[no-untyped-call]
                    address, timeout=CONNECT_SECONDS, set_as_default=False
                )
        except Exception as error:
            raise AnasError(
                f'cannot reach a Dask scheduler at "{address}": {error}. '
                "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
            ) from None

    def check_scheduler(self) -> None:
        """The scheduler unpickles tasks, so it needs the same code as the workers."""
        _check_versions(f"the Dask scheduler at {self.address}", self._client.run_on_scheduler)

    def check_worker(self, worker: str, timeout: float) -> None:
        _check_versions(f"the Dask worker at {worker}", lambda *task: self.call(worker, timeout, *task))

    def roll_call(self) -> list[str]:
        """The workers' addresses. Ends the calls to those that left, which Dask would keep waiting."""
        try:
            present = sorted(self._client.nthreads(callback_timeout=SCHEDULER_REPLY_SECONDS))
        except Exception:
            raise self._lost() from None
        self._end_calls(except_to=present)
        return present

    def submit(self, worker: str, function: Callable[..., object], *arguments: object) -> Any:
        # Keys that share their first part are one group, and the scheduler never forgets a group.
        return self._client.submit(function, *arguments, key=("anas", uuid4().hex), workers=[worker])

    def call(self, worker: str, timeout: float, function: Callable[..., object], *arguments: object) -> Any:
        with self._lock:
            if self._hung_up:
                raise WorkerGoneError("the search has left the cluster")
            if self._client.status != "running":
                raise self._lost()
            future = self.submit(worker, function, *arguments)
            self._calls[future] = worker
        try:
            return future.result(timeout)
        except PackageNotFoundError:
            raise
        except Exception as error:
            raise self._explain(worker, future, error) from None
        finally:
            with self._lock:
                del self._calls[future]
            future.release()

    def hang_up(self) -> None:
        """End every call, and refuse new ones."""
        with self._lock:
            self._hung_up = True
        self._end_calls(except_to=[])

    def close(self) -> None:
        # With the scheduler gone, Dask would raise, or log a traceback of its attempt to reconnect.
        dask_logger = logging.getLogger("distributed.client")
        was_disabled = dask_logger.disabled
        dask_logger.disabled = True
        try:
            with suppress(OSError):
                self._client.close()
        finally:
            dask_logger.disabled = was_disabled

    def _end_calls(self, *, except_to: list[str]) -> None:
        with self._lock:
            futures = [future for future, worker in self._calls.items() if worker not in except_to]
        if futures and self._client.status == "running":
            self._client.cancel(futures)

    def _explain(self, worker: str, future: Any, error: Exception) -> Exception:
        if self._client.status != "running":
            return self._lost()
        if isinstance(error, CancelledError | KilledWorker):
            return WorkerGoneError(f"the Dask worker at {worker} has left")
        if future.status != "error":
            return WorkerGoneError(f"the Dask worker at {worker} does not answer")
        return WorkerUnfitError(f"the Dask worker at {worker} cannot be used: {error}")

    def _lost(self) -> AnasError:
        return AnasError(f"lost the Dask scheduler at {self.address}. Once it is back, go on with --resume.")


def _check_versions(place: str, run: Callable[..., str]) -> None:
    """Only functions of the standard library are sent, as the other side may lack anas."""
    ours = platform.python_version()
    theirs = run(platform.python_version)
    if theirs.split(".")[:2] != ours.split(".")[:2]:
        raise _mismatch(place, f"Python {theirs}", f"Python {ours}")
    for package in MATCHING_PACKAGES:
        try:
            theirs = f"{package} {run(version, package)}"
        except PackageNotFoundError:
            theirs = f"no {package}"
        ours = f"{package} {version(package)}"
        if theirs != ours:
            raise _mismatch(place, theirs, ours)


def _mismatch(place: str, theirs: str, ours: str) -> WorkerUnfitError:
    return WorkerUnfitError(f"{place} has {theirs}, but this machine has {ours}. Install the same on both.")
