"""A worker that is a child process, replaced when it dies, hangs or grows.

It is a plain subprocess, because those need no `__main__` guard, leave no semaphores behind after
`kill -9`, and may be started by a Dask worker, which as a daemon cannot use `multiprocessing`.
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from anas.runs.jobs import Job, Result
from anas.workers import child
from anas.workers.contract import JobLostError, Routine, WorkerUnfitError

log = logging.getLogger(__name__)

START_ATTEMPTS = 3


class WorkerProcess:
    def __init__(self, routine: Routine, environment: Mapping[str, str]) -> None:
        self._routine = routine
        self._environment = environment
        self._data: Path | None = None
        self._failed_starts = 0
        self._first_memory = 0
        self._start()

    def _start(self) -> None:
        self._child = _Child(self._environment)
        self._child.send(self._routine)
        self._ready = False
        if not self._routine.keeps_baseline:
            self._first_memory = 0

    def wait_until_ready(self, timeout: float) -> bool:
        try:
            if self._child.receive(0 if self._ready else timeout, self._routine.reply_seconds) == child.READY:
                self._ready = True
                self._failed_starts = 0
        except JobLostError as loss:
            if not self._ready:
                self._failed_starts += 1
            if self._failed_starts >= START_ATTEMPTS:
                raise WorkerUnfitError(
                    f"a worker could not start: {loss}{self._child.last_words()}"
                ) from None
            self.restart()
        return self._ready

    def use(self, data: Path) -> None:
        self._data = data

    def begin(self, job: Job) -> None:
        self._child.send((job, self._data))

    def wait_for_result(self, timeout: float) -> Result | None:
        try:
            reply = self._child.receive(timeout, self._routine.hang_seconds)
        except JobLostError:
            self.restart()
            raise
        if not isinstance(reply, child.Finished):
            return None
        self._first_memory = self._first_memory or reply.memory
        if reply.memory - self._first_memory > self._routine.growth_bytes:
            log.debug("Recycling a worker that has grown to %d MB.", reply.memory // 10**6)
            self.restart()
        return reply.result

    def restart(self) -> None:
        self.close()
        self._start()

    def close(self) -> None:
        self._child.kill()


class _Child:
    """One life of the process. Each pipe has a thread, so that a frozen child blocks no caller."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", child.PROGRAM],
                env={**environment, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise WorkerUnfitError(f"a worker could not start: {error}") from None
        self._orders: SimpleQueue[bytes] = SimpleQueue()
        self._replies: SimpleQueue[object] = SimpleQueue()
        self._silence = 0.0
        self._last_line = ""
        self._log_reader = Thread(target=self._read_log, args=[self._process.stderr], daemon=True)
        self._log_reader.start()
        Thread(target=self._write_orders, args=[self._process.stdin], daemon=True).start()
        Thread(target=self._read_replies, args=[self._process.stdout], daemon=True).start()

    def send(self, order: object) -> None:
        self._silence = 0.0
        self._orders.put(pickle.dumps(order))

    def receive(self, timeout: float, patience: float) -> object:
        """The next reply other than a beat, or None at the timeout."""
        deadline = time.monotonic() + timeout
        while True:
            wait = max(0.0, deadline - time.monotonic())
            try:
                reply = self._replies.get(timeout=wait)
            except Empty:
                # Adding up the waits asked for, not the clock, leaves out time that the machine slept.
                self._silence += wait
                if self._silence > patience:
                    raise JobLostError(f"it gave no sign of life for {patience:g} s") from None
                return None
            self._silence = 0.0
            if isinstance(reply, EOFError):
                raise JobLostError(self._cause_of_death())
            if reply != child.BEAT:
                return reply

    def kill(self) -> None:
        self._process.kill()
        self._orders.put(b"")
        # A process that is stuck in a driver or on a network disk can take any time to go.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)

    def last_words(self) -> str:
        self._log_reader.join(timeout=1)
        return f". Its last output: {self._last_line}" if self._last_line else "."

    def _cause_of_death(self) -> str:
        try:
            code = self._process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            return "it sent a reply that could not be read"
        if code == -9:
            return "it was killed, perhaps for want of memory"
        return f"it crashed ({signal.strsignal(-code)})" if code < 0 else f"it exited with code {code}"

    def _write_orders(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while order := self._orders.get():
                pipe.write(order)
                pipe.flush()

    def _read_replies(self, pipe: IO[bytes]) -> None:
        # A reply that was cut short can raise nearly anything.
        with suppress(Exception), pipe:
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(EOFError())

    def _read_log(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                if text := line.decode(errors="replace").strip():
                    self._last_line = text
                    log.debug("Worker %d: %s", self._process.pid, text)
