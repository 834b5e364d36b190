import os
import signal
import time
from multiprocessing import active_children

import pytest

from anas.service.workers import QueryWorkers


def inverses(numbers):
    for number in numbers:
        yield 1 / number, os.getpid()


def processes_of(workers):
    """Those that answer two overlapping batches."""
    batches = [workers([1, 1]) for _ in range(2)]
    firsts = [next(batch) for batch in batches]
    assert [list(batch) for batch in batches] == [[first] for first in firsts]
    return {process for _, process in firsts}


@pytest.fixture
def started():
    workers = QueryWorkers(inverses, 2)
    deadline = time.monotonic() + 120
    while os.getpid() in (processes := processes_of(workers)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return workers, processes


def test_batches_that_never_overlap_start_no_process():
    before = set(active_children())
    workers = QueryWorkers(inverses, 2)
    for _ in range(3):
        assert list(workers([1, 2])) == [(1, os.getpid()), (0.5, os.getpid())]
    assert set(active_children()) <= before


def test_a_request_that_fails_in_a_worker_raises_here_and_the_worker_goes_on(started):
    workers, processes = started
    replies = workers([2, 0, 4])
    assert next(replies)[0] == 0.5
    with pytest.raises(ZeroDivisionError):
        next(replies)
    assert len(processes) == 2 and processes_of(workers) == processes


def test_a_worker_that_ends_loses_no_request(started, notices):
    workers, processes = started
    os.kill(processes.pop(), signal.SIGKILL)
    assert processes_of(workers) == {os.getpid(), *processes}
    assert any("A worker has ended" in message for message in notices.messages)
