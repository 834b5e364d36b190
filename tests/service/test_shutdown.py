"""Ctrl-C on a service whose requests would never end."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
import pytest

from harness.serving import serving

MODEL = Path(__file__).parents[1] / "model/format-1"
STUCK = """
import threading
from anas.cli import main
from anas.model.matcher import Matcher
from anas.service import server

def predict_proba(self, pairs, **options):
    print("scoring", flush=True)
    threading.Event().wait()

Matcher.predict_proba, server.SHUTDOWN_SECONDS = predict_proba, 1
main()
"""


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_stops_a_busy_service_quietly(presses):
    # A background job ignores SIGINT, and a server started from it would inherit that.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"command": (sys.executable, "-c", STUCK), "stderr": subprocess.PIPE, "preexec_fn": heed_ctrl_c}
    with ThreadPoolExecutor() as pool, serving(MODEL, **options) as (process, url):
        reply = pool.submit(
            httpx.post, f"{url}/score", json={"pairs": [["a", "b"]]}, trust_env=False, timeout=60
        )
        assert process.stdout.readline() == "scoring\n"
        for _ in range(presses):
            process.send_signal(signal.SIGINT)
            time.sleep(0.3)  # Signals that arrive together count as one.
        assert process.wait(60) == 130
        said = process.stderr.read().splitlines()
    assert said[1:] == ["Warning: Stopped with 1 request unanswered."]
    assert reply.result().status_code == 503
