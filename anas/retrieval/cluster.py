"""Encoding and scoring on the Dask cluster that searches use."""

import logging
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any

from distributed import KilledWorker

from anas.errors import AnasError
from anas.tools.wording import counted
from anas.workers.connection import SCHEDULER_REPLY_SECONDS, Connection

log = logging.getLogger(__name__)

PARTS_A_WORKER = 3
"""Enough to keep it busy. The others wait here, so that memory stays bounded."""


class Cluster(Connection):
    """Dask gives the parts of a worker that leaves to the others."""

    def __init__(self, address: str) -> None:
        super().__init__(address)
        self._sent: dict[object, Any] = {}

    def check(self) -> None:
        self.check_scheduler()
        present = self.roll_call()
        if not present:
            raise AnasError(f"the Dask cluster has no worker. Start one: dask worker {self.address}")
        for worker in present:
            self.check_worker(worker, SCHEDULER_REPLY_SECONDS)
        log.info(f"Encoding and scoring run on {counted(len(present), 'worker')} at {self.address}.")

    def map(self, work: Callable[[Any], Any], parts: Iterable[Any]) -> Iterator[Any]:
        """`work` holds a model, which is sent and opened once."""
        pending: deque[Any] = deque()
        try:
            for part in parts:
                if work not in self._sent:
                    self._sent[work] = self._client.submit(pickle.loads, pickle.dumps(work), pure=False)
                # Dask would look for tasks in every text of a list.
                pending.append(
                    self._client.submit(_work_on, self._sent[work], pickle.dumps(part), pure=False)
                )
                if len(pending) >= PARTS_A_WORKER * max(1, len(self.roll_call())):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except (CancelledError, KilledWorker):
            raise self._lost() from None

    def _lost(self) -> AnasError:
        return AnasError(f"lost the Dask cluster at {self.address}. Run the command again once it is back.")


def _work_on(work: Callable[[Any], Any], part: bytes) -> Any:
    return work(pickle.loads(part))
