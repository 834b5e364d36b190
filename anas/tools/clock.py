"""Time as a search is charged for it, and durations as people write them."""

import math
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from anas.errors import AnasError

LONGEST_TICK = 10.0
_UNITS = {"h": 3600, "m": 60, "s": 1}
_AMOUNT = r"(\d+(?:\.\d*)?|\.\d+) *(h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) *"


class _AwakeClock:
    """A thread reads it every second, so a long gap between readings means that the process was stopped."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last = time.monotonic()
        self._total = 0.0
        threading.Thread(target=self._tick, daemon=True).start()

    def read(self) -> float:
        with self._lock:
            gap = time.monotonic() - self._last
            self._last += gap
            self._total += gap if gap < LONGEST_TICK else 0
            return self._total

    def _tick(self) -> None:
        while True:
            time.sleep(1)
            self.read()


_clock = cache(_AwakeClock)


def awake_seconds() -> float:
    """Like `time.monotonic`, but it stands still while the process is suspended or the machine sleeps."""
    return _clock().read()


class Stopwatch:
    def __init__(self) -> None:
        self._origin = awake_seconds()

    def __call__(self) -> float:
        return awake_seconds() - self._origin

    def add(self, seconds: float) -> None:
        self._origin -= seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        before = self()
        yield
        self.add(before - self())


def parse_duration(text: str) -> float:
    """Whole seconds for the likes of `90s`, `30m` and `1h30m`; infinity for `none`."""
    spelled = text.strip().lower()
    if spelled == "none":
        return math.inf
    if not re.fullmatch(f"(?:{_AMOUNT})+", spelled):
        raise AnasError(f'--time takes a duration such as 90s, 30m or 1h30m, or none, but is "{text}".')
    return round(sum(float(amount) * _UNITS[unit[0]] for amount, unit in re.findall(_AMOUNT, spelled)))


def as_seconds(duration: str | float | None) -> float:
    """A time limit as Python gives it: like `90s`, in seconds, or None for no limit."""
    if duration is None:
        return math.inf
    if isinstance(duration, str):
        return parse_duration(duration)
    if not duration >= 0:
        raise AnasError(f'time takes seconds or a duration such as "90s", but is {duration}.')
    return duration


def parse_latency(text: str) -> float:
    """Seconds for the likes of `2ms`, `500us` and `0.1s`."""
    found = re.fullmatch(r"(\d+(?:\.\d*)?|\.\d+) *(|m|u|µ)s", text.strip().lower())
    if not found or not float(found[1]):
        raise AnasError(f'--max-latency takes a time such as 2ms, 500us or 0.1s, but is "{text}".')
    return float(found[1]) * {"": 1.0, "m": 1e-3}.get(found[2], 1e-6)


def format_duration(seconds: float) -> str:
    """In the form that `parse_duration` reads, to the second."""
    if math.isinf(seconds):
        return "none"
    parts = []
    left = max(0, round(seconds))
    for unit, size in _UNITS.items():
        amount, left = divmod(left, size)
        parts.append(f"{amount}{unit}" if amount else "")
    return "".join(parts) or "0s"
