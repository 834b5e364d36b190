"""The package's log records, as plain lines on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager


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
