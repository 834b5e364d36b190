"""The queue of jobs, the retries and the bookkeeping that are the same wherever workers run."""

import logging
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Condition, Event, RLock, Thread
from typing import Self

from anas.errors import AnasError
from anas.runs.jobs import Job, Result, Training
from anas.tools.clock import Stopwatch
from anas.workers.contract import JobLostError, Worker, WorkerGoneError, WorkerUnfitError

log = logging.getLogger(__name__)

JOB_ATTEMPTS = 2
HOPELESS_JOBS = 3
"""If this many jobs are given up before any has finished, the workers are at fault and not the jobs."""


@dataclass(eq=False)
class _Order:
    ticket: int
    job: Job
    losses: int = 0
    waited: Stopwatch = field(default_factory=Stopwatch)


class Workers(ABC):
    """Runs each submitted job on the first worker that is warm and free.

    A thread drives each worker, so that one is restarted or given its next job while the caller is busy.
    """

    def __init__(self, *, check_seconds: float) -> None:
        """Results and jobs wake a thread at once; it notices a cancellation within `check_seconds`."""
        self._check_seconds = check_seconds
        self._lock = RLock()
        self._job_waiting = Condition(self._lock)
        self._result_waiting = Condition(self._lock)
        self._closed = Event()
        self._shared = Event()
        self._data = Path()
        self._drivers: dict[str, Thread] = {}
        self._unfit: set[str] = set()
        self._unreported: list[str] = []
        self._open: set[_Order] = set()
        self._queue: deque[_Order] = deque()
        self._results: list[tuple[int, Result]] = []
        self._any_finished = False
        self._given_up = 0
        self._failure: Exception | None = None

    @property
    @abstractmethod
    def description(self) -> str:
        """Such as "2 workers on the CPU"."""

    def speed(self, cores_each: int) -> float:
        """How many times faster than the core of a family's `cost` a worker with so many cores is."""
        return 1.0

    @property
    def on_gpu(self) -> bool:
        """Whether they are known to have one."""
        return False

    @property
    def size(self) -> int:
        """Workers now, warming ones included. On a cluster it changes, and may be 0."""
        return len(self._drivers)

    @property
    def idle(self) -> int:
        """Free workers. A job holds its place until its result is collected, however soon it ends."""
        with self._lock:
            return max(0, self.size - len(self._open) - len(self._results))

    def share(self, data: Path) -> None:
        """Name the flat folder that jobs read. Call it once; no job starts before."""
        self._data = data.resolve()
        self._shared.set()

    def submit(self, ticket: int, job: Job) -> None:
        """Queue a job. Its result comes from `collect`, with the same ticket."""
        order = _Order(ticket, job)
        with self._lock:
            self._open.add(order)
            self._queue.append(order)
            self._job_waiting.notify()

    def collect(self, timeout: float) -> list[tuple[int, Result]]:
        """Wait for results, and return [] at the timeout. Raises `AnasError` if none can ever come."""
        with self._lock:
            self._result_waiting.wait_for(lambda: self._results or self._failure, timeout)
            if self._failure and not self._results:
                raise self._failure
            # Held back until another worker has proved itself: if all are unfit, one error says so.
            while self._results and self._unreported:
                log.warning(self._unreported.pop(0))
            results = self._results
            self._results = []
            return results

    def cancel(self) -> None:
        """Abandon every job that has not been collected. Only the busy workers are replaced."""
        with self._lock:
            self._open.clear()
            self._queue.clear()
            self._results.clear()

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            self.cancel()
            self._job_waiting.notify_all()
            drivers = list(self._drivers.values())
        for driver in drivers:
            driver.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _enlist(self, name: str, start: Callable[[], Worker]) -> None:
        with self._lock:
            if name not in self._drivers and name not in self._unfit and not self._closed.is_set():
                self._drivers[name] = Thread(target=self._drive, args=(name, start), daemon=True)
                self._drivers[name].start()

    def _fail(self, failure: Exception) -> None:
        with self._lock:
            self._failure = self._failure or failure
            self._result_waiting.notify_all()

    def _drive(self, name: str, start: Callable[[], Worker]) -> None:
        unfit: WorkerUnfitError | None = None
        try:
            with closing(start()) as worker:
                self._keep_busy(worker)
        except WorkerGoneError as cause:
            log.debug("Lost %s: %s.", name, cause)
        except WorkerUnfitError as error:
            unfit = error
        except Exception as error:
            self._fail(error)
        with self._lock:
            del self._drivers[name]
            if unfit:
                self._unfit.add(name)
                self._unreported.append(f"Going on without {name}: {unfit}")
                if not self._drivers:
                    self._fail(unfit)

    def _keep_busy(self, worker: Worker) -> None:
        has_data = False
        while not self._closed.is_set():
            if not has_data and self._shared.is_set():
                worker.use(self._data)
                has_data = True
            if not worker.wait_until_ready(self._check_seconds):
                continue
            if not has_data:
                self._shared.wait(self._check_seconds)
            elif order := self._take():
                self._run(worker, order)

    def _take(self) -> _Order | None:
        with self._lock:
            if not self._queue and not self._closed.is_set():
                self._job_waiting.wait(self._check_seconds)
            return self._queue.popleft() if self._queue else None

    def _run(self, worker: Worker, order: _Order) -> None:
        try:
            # A restart or a retry must not push a training past the end of the search.
            worker.begin(order.job.late_by(order.waited()) if isinstance(order.job, Training) else order.job)
            while order in self._open:
                if result := worker.wait_for_result(self._check_seconds):
                    self._any_finished = True
                    self._deliver(order, result)
                    return
            if not self._closed.is_set():
                worker.restart()
        except JobLostError as cause:
            self._retry(order, cause)
        except (WorkerGoneError, WorkerUnfitError) as cause:
            self._retry(order, cause)
            raise

    def _deliver(self, order: _Order, result: Result) -> None:
        with self._lock:
            if order in self._open:
                self._open.remove(order)
                self._results.append((order.ticket, result))
                self._result_waiting.notify()

    def _retry(self, order: _Order, cause: Exception) -> None:
        with self._lock:
            if order not in self._open or self._failure:
                return
            order.losses += 1
            if order.losses < JOB_ATTEMPTS:
                log.warning("Lost a worker: %s. Its job runs once more.", cause)
                self._queue.appendleft(order)
                self._job_waiting.notify()
                return
            self._given_up += 1
            if self._given_up >= HOPELESS_JOBS and not self._any_finished:
                self._fail(AnasError(f"every job so far has cost its worker. Of the last one: {cause}."))
            else:
                self._deliver(order, Result(error=f"lost its worker twice; the second time, {cause}"))
