"""Workers on a Dask cluster, which may join and leave."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from threading import Thread

from anas.tools.wording import counted
from anas.workers.connection import CONNECT_SECONDS, Connection
from anas.workers.contract import Routine, WorkerGoneError
from anas.workers.pool import Workers
from anas.workers.remote import RemoteWorker

log = logging.getLogger(__name__)

CHECK_SECONDS = 1.0


class ClusterWorkers(Workers):
    def __init__(self, address: str, *, count: int | None, device: str, routine: Routine) -> None:
        super().__init__(check_seconds=CHECK_SECONDS)
        self._most = count
        self._connection = Connection(address)
        self._start = partial(RemoteWorker, self._connection, routine=routine, device=device)
        try:
            self._connection.check_scheduler()
            present = self._connection.roll_call()
            with ThreadPoolExecutor() as threads:
                list(threads.map(self._check_if_prompt, present))
        except BaseException:
            self._connection.close()
            raise
        self._welcome(present)
        self._watcher = Thread(target=self._watch, daemon=True)
        self._watcher.start()

    @property
    def description(self) -> str:
        return f"{counted(self.size, 'worker')} on the Dask cluster at {self._connection.address}"

    def close(self) -> None:
        self.cancel()
        self._closed.set()
        self._connection.hang_up()
        super().close()
        self._connection.close()

    def _check_if_prompt(self, address: str) -> None:
        """Refuse a wrong version before the search begins. A worker that is busy now is checked later."""
        with suppress(WorkerGoneError):
            self._connection.check_worker(address, CONNECT_SECONDS)

    def _watch(self) -> None:
        said_empty = False
        try:
            while not self._closed.is_set():
                present = self._connection.roll_call()
                self._welcome(present)
                if not present and not said_empty:
                    log.warning("Waiting for a worker. Start one: dask worker %s", self._connection.address)
                said_empty = not present
                self._closed.wait(CHECK_SECONDS)
        except Exception as error:
            self._fail(error)

    def _welcome(self, present: list[str]) -> None:
        with self._lock:
            for address in present:
                if self._most is None or self.size < self._most:
                    self._enlist(address, partial(self._start, address))
