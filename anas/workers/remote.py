"""The coordinator's handle on the host of one Dask worker."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import TypeVar

from anas.runs.jobs import Job, Result
from anas.workers import dask_host
from anas.workers.connection import Connection
from anas.workers.contract import Routine

CHUNK_BYTES = 8_000_000
Reply = TypeVar("Reply")


class RemoteWorker:
    """A round trip through Dask takes tens of milliseconds, so a short job is made to need only one."""

    def __init__(self, connection: Connection, address: str, routine: Routine, device: str) -> None:
        connection.check_worker(address, routine.reply_seconds)
        self._call = partial(connection.call, address, routine.reply_seconds)
        self._host = connection.submit(address, dask_host.DaskHost, routine, device)
        self._calls = count()
        self._unsent: Job | None = None
        self._just_seen_ready = False

    def wait_until_ready(self, timeout: float) -> bool:
        ready = self._just_seen_ready
        self._just_seen_ready = False
        return ready or self._ask(dask_host.wait_until_ready, timeout)

    def use(self, data: Path) -> None:
        for path in data.iterdir():
            with path.open("rb") as file:
                # An empty file takes one chunk too.
                for _ in range(path.stat().st_size // CHUNK_BYTES + 1):
                    self._ask(dask_host.append, path.name, file.read(CHUNK_BYTES))

    def begin(self, job: Job) -> None:
        self._unsent = job

    def wait_for_result(self, timeout: float) -> Result | None:
        job = self._unsent
        self._unsent = None
        result, self._just_seen_ready = self._ask(dask_host.work, job, timeout)
        return result

    def restart(self) -> None:
        self._ask(dask_host.restart)

    def close(self) -> None:
        self._host.release()

    def _ask(self, request: Callable[..., Reply], *arguments: object) -> Reply:
        reply: Reply | Exception = self._call(
            dask_host.answer, self._host, next(self._calls), request, *arguments
        )
        if isinstance(reply, Exception):
            raise reply
        return reply
