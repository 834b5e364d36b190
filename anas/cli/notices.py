"""The package's log records, as plain lines on standard error."""

import logging
import sys


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        # Looked up at each write, since a live display replaces sys.stderr to print above itself.
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


_HANDLER = _StandardError()


def show_notices() -> None:
    logger = logging.getLogger("anas")
    logger.setLevel(logging.INFO)
    logger.addHandler(_HANDLER)
    # Libraries give the root logger handlers of their own, which would print each notice again.
    logger.propagate = False
