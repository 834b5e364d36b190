import math
import signal
import subprocess
import sys

import numpy as np
import pytest

from anas import AnasError
from anas.ensemble.selection import Finalists
from anas.evaluation.metrics import metrics, wilson_interval
from anas.runs.blueprint import Blueprint
from anas.tools.clock import format_duration, parse_duration, parse_latency
from anas.tools.files import replacing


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
        "from anas import clock; clock.LONGEST_TICK = 1.5; watch = clock.Stopwatch();"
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


@pytest.mark.parametrize(
    "fields", [{"blocks": -1}, {"blocks": 1.5}, {"dropout": 1}, {"learning_rate": math.nan}, {"depth": 3}]
)
def test_a_bad_blueprint_names_its_field(fields):
    with pytest.raises(AnasError, match=next(iter(fields))):
        Blueprint.from_dict(fields)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "file").write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as scratch:
        scratch.write_text("new")
        raise OSError("full")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_metrics():
    figures = metrics(np.array([1, 1, 0, 0, 0]), np.array([0.9, 0.4, 0.5, 0.1, 0.6]), threshold=0.5)
    expected = {"accuracy": 0.4, "majority": 0.6, "precision": 1 / 3, "recall": 0.5, "f1": 0.4, "auc": 4 / 6}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert metrics(np.array([1, 1]), np.array([0.2, 0.7]), threshold=0.5)["auc"] is None
    assert wilson_interval(0.5, 100) == pytest.approx([0.4038, 0.5962], abs=1e-4)


def test_an_ensemble_takes_what_helps_and_is_calibrated():
    random = np.random.default_rng(0)
    labels = random.integers(2, size=5000)
    # With unit noise around plus and minus one, the true log-odds are twice the value.
    first, second = 2 * labels - 1 + random.normal(size=(2, 5000))
    logits = np.array([10 * first, 10 * first, random.normal(size=5000), second])
    alone, both = Finalists(logits, labels).grow(most=4)
    assert alone.weights == pytest.approx({0: 0.2}, rel=0.1)
    assert both.weights == pytest.approx({0: 0.2, 3: 2}, rel=0.1)
    assert Finalists(logits, labels).grow(most=1) == [alone]


def test_the_cheap_member_screens_and_seldom_changes_a_decision():
    random = np.random.default_rng(0)
    truth = 4 * random.normal(size=20_000)
    labels = (random.logistic(size=len(truth)) < truth).astype(int)
    finalists = Finalists(truth + random.normal(scale=0.7, size=(3, len(truth))), labels)
    ensemble = finalists.ensemble([0, 1, 2])
    alone, margin = finalists.screener(ensemble, cut=0, costs=[3, 1, 3])
    estimates = alone.logits(finalists.logits)
    settled = np.abs(estimates) > margin
    assert list(alone.weights) == [1] and settled.mean() > 0.6
    assert np.mean(settled & ((estimates > 0) != (ensemble.logits(finalists.logits) > 0))) <= 0.001
    assert finalists.screener(alone, cut=0, costs=[3, 1, 3]) is None


def test_latencies():
    assert [parse_latency(text) for text in ("2ms", "500 us", ".1s")] == pytest.approx([0.002, 0.0005, 0.1])
    for text in ("2", "0ms", "fast"):
        with pytest.raises(AnasError, match="--max-latency takes"):
            parse_latency(text)
