"""Working on the requests that arrive together as one batch."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Lock
from typing import Generic, TypeVar

Request = TypeVar("Request")
Reply = TypeVar("Reply")

THREADS = 2
"""One long request holds up no other. The model spreads a batch over the cores by itself."""
BATCH_SIZE = 128
"""In pairs or texts. A larger request is a batch by itself."""


@dataclass(frozen=True)
class _Job(Generic[Request, Reply]):
    request: Request
    size: int
    reply: Future[Reply] = field(default_factory=Future)


class Batcher(Generic[Request, Reply]):
    """A thread that comes free takes the requests that wait, so none ever waits for a batch to fill.

    Its own threads leave the page and /health responsive while requests queue.
    """

    def __init__(self, work: Callable[[Sequence[Request]], Iterable[Reply]], threads: int = THREADS) -> None:
        """`work` gives a reply for each request, in order. Each is sent as soon as it is yielded."""
        self._work = work
        self._waiting: deque[_Job[Request, Reply]] = deque()
        self._lock = Lock()
        self._pool = ThreadPoolExecutor(threads)

    async def answer(self, request: Request, size: int) -> Reply:
        job = _Job[Request, Reply](request, size)
        self._waiting.append(job)
        self._pool.submit(lambda: self._run(self._take()))
        return await asyncio.wrap_future(job.reply)

    def _take(self) -> list[_Job[Request, Reply]]:
        batch: list[_Job[Request, Reply]] = []
        room = BATCH_SIZE
        with self._lock:
            while self._waiting and (not batch or self._waiting[0].size <= room):
                job = self._waiting.popleft()
                if job.reply.set_running_or_notify_cancel():
                    batch.append(job)
                    room -= job.size
        return batch

    def _run(self, batch: list[_Job[Request, Reply]]) -> None:
        if not batch:
            return
        try:
            for job, reply in zip(batch, self._work([job.request for job in batch]), strict=True):
                job.reply.set_result(reply)
        except Exception as error:
            if len(batch) == 1:
                batch[0].reply.set_exception(error)
                return
            # Only the request that is at fault may fail.
            for job in batch:
                if not job.reply.done():
                    self._run([job])
