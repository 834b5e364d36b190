"""Long work in parts, with a notice now and then of how long is left."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from anas.tools.clock import format_duration

log = logging.getLogger(__name__)

SECONDS_A_NOTICE = 10

Spread = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""Where parts are worked on: `map`, or `Cluster.map`."""


def slices(total: int, size: int) -> list[slice]:
    return [slice(start, min(total, start + size)) for start in range(0, total, size)]


def parts(total: int, size: int, doing: str) -> Iterator[slice]:
    """`slices`, for a loop that does the work. `doing` is such as "Encoding texts"."""
    started = told = time.monotonic()
    for part in slices(total, size):
        if part.start and (now := time.monotonic()) - told >= SECONDS_A_NOTICE:
            told, left = now, (now - started) * (total - part.start) / part.start
            log.info(f"{doing}: {part.start:,} of {total:,}, about {format_duration(left)} left.")
        yield part
