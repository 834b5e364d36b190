"""Threads that end with their work, so that the child of a fork never waits for one that it lacks."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from anas.tools.cores import usable_cores

Part = TypeVar("Part")
Result = TypeVar("Result")


def side_by_side(work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    if len(parts) < 2:
        return list(map(work, parts))
    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(work, parts))


def with_openmp(work: Callable[[], Result]) -> Result:
    """OpenMP keeps its threads for as long as the thread that called it lives."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()
