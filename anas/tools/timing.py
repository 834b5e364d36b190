"""How long an answer takes."""

import math
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from statistics import median
from typing import TypeVar

BATCH_SIZES = (1, 10, 100)

Pair = TypeVar("Pair")


def answer_seconds(
    answer: Callable[[list[Pair]], object],
    pairs: Sequence[Pair],
    size: int,
    repeats: int,
    limit: float = math.inf,
) -> list[float]:
    """For each of `repeats` batches, drawn from `pairs` in turn; for fewer once they took `limit` seconds."""
    rows = cycle(pairs)
    seconds = []
    for _ in range(repeats):
        batch = list(islice(rows, size))
        started = time.perf_counter()
        answer(batch)
        seconds.append(time.perf_counter() - started)
        if len(seconds) > 4 and sum(seconds) > limit:
            break
    return seconds


def latencies(
    answer: Callable[[list[Pair]], object], pairs: Sequence[Pair], repeats: int = 11
) -> dict[str, float]:
    """The median in milliseconds, by batch size."""
    return {
        str(size): round(1000 * median(answer_seconds(answer, pairs, size, repeats)), 3)
        for size in BATCH_SIZES
    }
