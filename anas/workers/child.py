"""The inside of a worker process: pickled orders on standard input, replies on standard output."""

import os
import pickle
import threading
import time
import traceback
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, BinaryIO

import psutil

from anas.runs.jobs import Result

# Ctrl-C reaches the whole process group, and the coordinator alone decides what it means.
PROGRAM = """
import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)
from anas.workers.child import main; main()
"""
READY = "ready"
BEAT = "beat"


@dataclass(frozen=True)
class Finished:
    result: Result
    memory: int


def main() -> None:
    incoming, outgoing = _take_standard_streams()
    orders: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, orders), daemon=True).start()
    routine = orders.get()
    replies = _Replies(outgoing, beat_seconds=min(1.0, routine.hang_seconds / 10))
    routine.warm_up()
    replies.send(READY)
    while True:
        job, data = orders.get()
        try:
            result = routine.perform(job, data, replies.beat)
        except Exception as error:
            traceback.print_exc()
            result = Result(error=f"{type(error).__name__}: {error}")
        replies.send(Finished(result, _private_memory()))


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes aside, where nothing that a library prints or reads can disturb them."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _listen(incoming: BinaryIO, orders: SimpleQueue[Any]) -> None:
    """However the coordinator ends, the system closes its pipe, and that ends this process."""
    try:
        while True:
            orders.put(pickle.load(incoming))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


class _Replies:
    def __init__(self, outgoing: BinaryIO, beat_seconds: float) -> None:
        self._outgoing = outgoing
        self._beat_seconds = beat_seconds
        self._next_beat = 0.0
        self._lock = threading.Lock()

    def send(self, reply: str | Finished) -> None:
        with self._lock:
            pickle.dump(reply, self._outgoing)
            self._outgoing.flush()

    def beat(self) -> None:
        now = time.monotonic()
        if now >= self._next_beat:
            self._next_beat = now + self._beat_seconds
            self.send(BEAT)


def _private_memory() -> int:
    """Mapped files are left out where the system counts them apart: reading the data is no leak."""
    memory = psutil.Process().memory_info()
    return int(memory.rss - getattr(memory, "shared", 0))
