"""A real `anas serve` or `anas label` on a free port of loopback."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(*arguments, command=(sys.executable, "-m", "anas"), verb="serve", **options):
    """Yield the server's process and its address."""
    command = [*command, verb, *map(str, arguments), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            line = process.stdout.readline()
            assert line, "The server ended before it listened."
            yield process, json.loads(line)["url"]
        finally:
            process.send_signal(signal.SIGTERM)
