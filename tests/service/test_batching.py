import asyncio
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Semaphore

import pytest

import anas
from anas.service.answers import score_replies
from anas.service.batching import BATCH_SIZE, THREADS, Batcher
from anas.service.schemas import ScoreRequest
from tests.samples import STORED_MODEL


def answered(requests, sizes):
    """Send the requests while all threads are busy. Returns their outcomes, and the batches that ran."""
    batches = []
    busy = Semaphore(0)
    release = Event()

    def inverses(numbers):
        if numbers == ["wait"]:
            busy.release()
            release.wait()
            return [None]
        batches.append(numbers)
        return [1 / number for number in numbers]

    async def send():
        batcher = Batcher(inverses)
        blockers = [asyncio.create_task(batcher.answer("wait", BATCH_SIZE)) for _ in range(THREADS)]
        for _ in blockers:
            await asyncio.to_thread(busy.acquire)
        replies = asyncio.gather(*map(batcher.answer, requests, sizes), return_exceptions=True)
        await asyncio.sleep(0)
        release.set()
        return await replies

    # A browser's test may have left an event loop running in this thread.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, send()).result(), batches


def test_waiting_requests_are_one_batch_and_a_large_one_its_own():
    replies, batches = answered([1, 2, 4, 5, 8], [1, 1, 1, 2 * BATCH_SIZE, 1])
    assert replies == [1, 0.5, 0.25, 0.2, 0.125]
    assert sorted(batches) == [[1, 2, 4], [5], [8]]


def test_one_bad_request_fails_alone():
    (first, failure, last), batches = answered([1, 0, 4], [1, 1, 1])
    assert batches[0] == [1, 0, 4]
    assert (first, type(failure), last) == (1, ZeroDivisionError, 0.25)


def test_each_request_of_a_batch_gets_its_own_pairs_and_options():
    model = anas.load(STORED_MODEL)
    requests = [
        (model, ScoreRequest(pairs=[["login fails", "cannot log in"], ["a", "b " * 900]], threshold=0.0)),
        (model, ScoreRequest(pairs=[])),
        (model, ScoreRequest(pairs=[["export is slow", "slow export"]], threshold=1.0)),
    ]
    for request, reply in zip(requests, score_replies(requests), strict=True):
        [alone] = score_replies([request])
        assert reply.threshold == alone.threshold
        for ours, theirs in zip(reply.results, alone.results, strict=True):
            assert ours.model_dump() == pytest.approx(theirs.model_dump(), abs=1e-5)
