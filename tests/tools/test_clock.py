import math
import signal
import subprocess
import sys

import pytest

from anas import AnasError
from anas.tools.clock import format_duration, parse_duration, parse_latency


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("1h30m", 5400), ("1.5 Hours", 5400), ("2min", 120), ("none", math.inf)],
)
def test_durations(text, seconds):
    assert parse_duration(text) == parse_duration(format_duration(seconds)) == seconds


@pytest.mark.parametrize("text", ["30", "", "-5m", "soon", "5ms"])
def test_what_is_no_duration_is_refused(text):
    with pytest.raises(AnasError, match="--time takes"):
        parse_duration(text)


def test_a_suspended_process_is_not_charged():
    code = (
        "from anas.tools import clock; clock.LONGEST_TICK = 1.5; watch = clock.Stopwatch();"
        "print(flush=True); input(); print(watch())"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGSTOP)
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(3)
        child.send_signal(signal.SIGCONT)
        assert float(child.communicate(b"\n")[0]) < 3


def test_latencies():
    assert [parse_latency(text) for text in ("2ms", "500 us", ".1s")] == pytest.approx([0.002, 0.0005, 0.1])
    for text in ("2", "0ms", "fast"):
        with pytest.raises(AnasError, match="--max-latency takes"):
            parse_latency(text)
