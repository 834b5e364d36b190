"""Long work in parts, with a notice now and then of how long is left."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from numpy.typing import NDArray

from anas.tools.clock import format_duration
from anas.tools.cores import usable_cores

log = logging.getLogger(__name__)

SECONDS_A_NOTICE = 10

MapFunction = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Where parts are worked on: `map`, or `Cluster.map`."""


def slices(total: int, size: int) -> list[slice]:
    return [slice(start, min(total, start + size)) for start in range(0, total, size)]


def on_all_cores(work: Callable[[slice], object], total: int, size: int, doing: str) -> None:
    """Work on `parts` in threads. It suits NumPy on large arrays, which lets other threads run."""
    if total <= size:
        work(slice(0, total))
        return
    pool = ThreadPoolExecutor(usable_cores())
    try:
        done = pool.map(work, slices(total, size))
        for _ in parts(total, size, doing):
            next(done)
    finally:
        pool.shutdown(cancel_futures=True)


def parts(total: int, size: int, doing: str, costs: NDArray[Any] | None = None) -> Iterator[slice]:
    """Yield `slices` for a loop that does the work, and say now and then how long is left.

    Args:
        doing: Such as "Encoding texts".
        costs: How much work each item is, in any unit. Without them, all count the same.
    """

    def work(start: int, stop: int) -> float:
        return stop - start if costs is None else float(costs[start:stop].sum())

    since = told = time.monotonic()
    for part in slices(total, size):
        now = time.monotonic()
        if part.start and now - told >= SECONDS_A_NOTICE:
            told = now
            notice = f"{doing}: {part.start:,} of {total:,}"
            if part.start > size:
                left = (now - since) * work(part.start, total) / work(size, part.start)
                notice += f", about {format_duration(left)} left"
            log.info(f"{notice}.")
        # The first part also loads libraries and fills caches, so only later ones give an estimate.
        if part.start == size:
            since = now
        yield part
