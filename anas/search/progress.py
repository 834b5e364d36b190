"""A search's progress: one line that updates on a terminal, and a plain line now and then elsewhere."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rich.console import Console

from anas.tools.clock import format_duration

PLAIN_LINE_SECONDS = 15


@dataclass(frozen=True, kw_only=True)
class Progress:
    elapsed: float
    limit: float
    stage: str
    scored: int
    failed: int
    running: int
    best: tuple[float, str] | None
    """The leader's score, and what it is."""
    score_name: str
    finished: Sequence[dict[str, Any]]
    """The trials that ended since the last report, like rows of `trials.csv`."""


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    console = Console(stderr=True, highlight=False, markup=False)
    if console.is_jupyter:
        yield _in_a_notebook()
        return
    # Not Rich's own test: a notebook sets FORCE_COLOR for its subprocesses, and cannot redraw their lines.
    if sys.stderr.isatty():
        status = console.status("")

        def update(progress: Progress) -> None:
            status.update(_line(progress, "\n"))
            # Not before the first report: until then a download may be showing its own bar.
            status.start()

        try:
            yield update
        finally:
            status.stop()
        return

    last_shown = -math.inf

    def show(progress: Progress) -> None:
        nonlocal last_shown
        if progress.elapsed - last_shown >= PLAIN_LINE_SECONDS:
            last_shown = progress.elapsed
            print(_line(progress, " | "), file=sys.stderr, flush=True)

    yield show


def _in_a_notebook() -> Callable[[Progress], None]:
    from IPython.display import DisplayHandle

    handle = DisplayHandle()
    shown = ""

    def show(progress: Progress) -> None:
        nonlocal shown
        line = _line(progress, "\n")
        if line != shown:
            (handle.update if shown else handle.display)({"text/plain": line}, raw=True)
            shown = line

    return show


def _line(progress: Progress, before_best: str) -> str:
    line = f"{format_duration(progress.elapsed)} elapsed"
    if math.isfinite(progress.limit):
        line += f", {format_duration(progress.limit - progress.elapsed)} left"
    line += f" | {progress.stage} | {progress.running} training, "
    line += f"{progress.scored:,} scored, {progress.failed:,} failed"
    if best := progress.best:
        line += f"{before_best}best {progress.score_name} {best[0]:.3f}: {best[1]}"
    return line
