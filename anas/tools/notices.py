"""The package's log records, as plain lines on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from anas.tools.clock import Stopwatch, format_duration

log = logging.getLogger(__name__)

SECONDS_A_NOTICE = 10
SECONDS_IN_A_STEP = 5
"""Leaves room for a library call that holds the interpreter, so that no silence lasts ten seconds."""


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        # Looked up at each write, since a live display replaces sys.stderr to print above itself.
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


_HANDLER = _StandardError()


@contextmanager
def notices_shown() -> Iterator[None]:
    """Afterwards, the logging of the calling program is as it was."""
    logger = logging.getLogger("anas")
    before = logger.level, list(logger.handlers), logger.propagate
    logger.setLevel(logging.INFO)
    logger.addHandler(_HANDLER)
    # Libraries give the root logger handlers of their own, which would print each notice again.
    logger.propagate = False
    try:
        yield
    finally:
        level, logger.handlers, logger.propagate = before
        logger.setLevel(level)


@contextmanager
def reporting(doing: str, seconds: float | None = None) -> Iterator[None]:
    """Say now and then how long a step has taken, where it cannot tell how much is left."""
    clock = Stopwatch()
    done = Event()

    def report() -> None:
        while not done.wait(seconds or SECONDS_A_NOTICE):
            log.info(f"{doing}: {format_duration(clock())} so far.")

    reporter = Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        done.set()
        reporter.join()


@contextmanager
def step(doing: str) -> Iterator[None]:
    """As `reporting`, but it also says that the step begins, so that brief steps add up to no silence."""
    log.info(f"{doing}.")
    with reporting(doing, SECONDS_IN_A_STEP):
        yield
