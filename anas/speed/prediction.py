"""Timing answers: in Keras on a device, and as a saved model gives them."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from statistics import median
from typing import Any, TypeVar

from anas.model.voting import Voter
from anas.tools.clock import Stopwatch
from anas.tools.timing import BATCH_SIZES, answer_seconds

ANSWERS = 50
SECONDS_A_SIZE = 1.0
BULK_PAIRS = 2000
BULK_SECONDS = 3.0
PAIRS_NEEDED = 2 * ANSWERS * sum(BATCH_SIZES) + BULK_PAIRS
"""With so many, no pair is asked about twice."""

Pair = TypeVar("Pair")
Latencies = dict[int, list[float]]
"""The seconds of each call, by its number of pairs."""


def time_answers(answer: Callable[[list[Pair]], object], pairs: Sequence[Pair]) -> Latencies:
    """Warm calls, on pairs that are new as far as there are any: a transformer remembers what it read."""
    waiting = list(pairs)
    latencies = {}
    for size in BATCH_SIZES:
        # The first round compiles for the batches' shapes.
        for _ in range(2):
            latencies[size] = answer_seconds(answer, waiting, size, ANSWERS, SECONDS_A_SIZE)
            used = size * len(latencies[size]) % len(waiting)
            waiting = waiting[used:] + waiting[:used]
    return latencies


def without_repeats(pairs: Sequence[tuple[str, str]], count: int) -> list[tuple[str, str]]:
    """So many pairs, in which a text that comes again ends in a number: an encoder would remember it."""
    seen: Counter[str] = Counter()

    def anew(text: str) -> str:
        seen[text] += 1
        return text if seen[text] == 1 else f"{text} {seen[text]}"

    return [(anew(left), anew(right)) for left, right in islice(cycle(pairs), count)]


def time_saved_model(model: Voter, texts: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """From the texts to the probabilities, in ONNX Runtime on the processor."""
    texts = without_repeats(texts, PAIRS_NEEDED)
    latencies = time_answers(model.predict_proba, texts)
    largest = max(latencies)
    affordable = int(BULK_SECONDS * largest / median(latencies[largest]))
    bulk = texts[-min(BULK_PAIRS, max(largest, affordable)) :]
    clock = Stopwatch()
    model.predict_proba(bulk)
    return {
        "pairs_per_second": round(len(bulk) / clock()),
        "latency_ms": {str(size): round(1000 * median(each), 3) for size, each in latencies.items()},
    }
