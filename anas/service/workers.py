"""Look-ups in further processes, since one Python process keeps only one core busy."""

import gc
import logging
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, Generic

from anas.errors import AnasError
from anas.service.batching import Reply, Request

log = logging.getLogger(__name__)

OBJECTS_A_COLLECTION = 20_000
"""A query makes thousands that last until it ends. Python's 700 would have them visited again and again."""

Work = Callable[[Sequence[Request]], Iterable[Reply]]


class QueryWorkers(Generic[Request, Reply]):
    """Does `work` in this process until two batches overlap, and from then on in `count` others.

    So a service that is seldom busy holds its models only once. If a process ends, this one takes its place.
    """

    def __init__(self, work: Work[Request, Reply], count: int) -> None:
        """`work` must pickle, and no reply may be None. At most `count` threads may call at a time."""
        self._work = work
        self._count = count
        self._idle = SimpleQueue[Connection]()
        self._lock = Lock()
        self._running_here = 0
        self._has_started = False

    def __call__(self, requests: Sequence[Request]) -> Iterator[Reply]:
        with self._lock:
            worker = None if self._idle.empty() else self._idle.get()
        return iter(self._here(requests) if worker is None else self._there(worker, requests))

    def _here(self, requests: Sequence[Request]) -> Iterator[Reply]:
        with self._lock:
            self._running_here += 1
            if self._running_here > 1 and not self._has_started:
                self._has_started = True
                for _ in range(self._count):
                    Thread(target=self._start, daemon=True).start()
        try:
            yield from self._work(requests)
        finally:
            with self._lock:
                self._running_here -= 1

    def _there(self, worker: Connection, requests: Sequence[Request]) -> Iterator[Reply]:
        answered = 0
        try:
            worker.send(requests)
            while answered < len(requests) and (reply := worker.recv()) is not None:
                answered += 1
                yield reply
        except (EOFError, OSError):
            log.warning("A worker has ended, so the service looks up its share of the texts itself.")
        else:
            self._idle.put(worker)
        # What has failed there is tried here, which raises its error with a traceback.
        if answered < len(requests):
            yield from self._work(requests[answered:])

    def _start(self) -> None:
        # A fork would copy locks that other threads hold.
        context = get_context("spawn")
        ours, theirs = context.Pipe()
        try:
            with theirs:
                context.Process(target=_serve, args=[theirs], daemon=True).start()
            ours.send(self._work)
            ours.recv()
        except (EOFError, OSError):
            log.warning("A worker could not start, so the service looks up its share of the texts itself.")
        else:
            self._idle.put(ours)


def _serve(parent: Connection) -> None:
    """Ends with the service, however that ends, since the connection then closes."""
    # Ctrl-C reaches the whole process group, and the requests under way still need their answers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError, AnasError):
        work: Work[Any, Any] = parent.recv()
        # Libraries and models last, so the collector need not visit them again.
        gc.freeze()
        gc.set_threshold(OBJECTS_A_COLLECTION)
        parent.send(None)
        while True:
            requests = parent.recv()
            try:
                for reply in work(requests):
                    parent.send(reply)
            except Exception:
                parent.send(None)
