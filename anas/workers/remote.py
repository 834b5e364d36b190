"""The coordinator's handle on the station of one Dask worker."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, cast

from anas.jobs import Job, Result
from anas.workers import station
from anas.workers.connection import Connection
from anas.workers.contract import Routine
from anas.workers.process import WorkerProcess

CHUNK_BYTES = 8_000_000


class RemoteWorker:
    def __init__(self, connection: Connection, address: str, routine: Routine, device: str) -> None:
        connection.check_worker(address, routine.reply_seconds)
        self._call = partial(connection.call, address, routine.reply_seconds)
        self._station = connection.submit(address, station.Station, routine, device)
        self._calls = count()

    def wait_until_ready(self, timeout: float) -> bool:
        return bool(self._ask(station.drive, WorkerProcess.wait_until_ready, timeout))

    def use(self, data: Path) -> None:
        for path in data.iterdir():
            with path.open("rb") as file:
                # An empty file takes one chunk too.
                for _ in range(path.stat().st_size // CHUNK_BYTES + 1):
                    self._ask(station.append, path.name, file.read(CHUNK_BYTES))

    def begin(self, job: Job) -> None:
        self._ask(station.drive, WorkerProcess.begin, job)

    def wait_for_result(self, timeout: float) -> Result | None:
        return cast(Result | None, self._ask(station.drive, WorkerProcess.wait_for_result, timeout))

    def restart(self) -> None:
        self._ask(station.drive, WorkerProcess.restart)

    def close(self) -> None:
        self._station.release()

    def _ask(self, request: Callable[..., Any], *arguments: object) -> object:
        reply = self._call(station.answer, self._station, next(self._calls), request, *arguments)
        if isinstance(reply, Exception):
            raise reply
        return reply
