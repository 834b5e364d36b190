from types import SimpleNamespace

import numpy as np
import pytest

import anas
from anas.report.speed import as_text, epoch_bars
from anas.runs.jobs import Budget, Training
from anas.speed.prediction import without_repeats
from anas.speed.training import time_training
from anas.speed.verdict import verdict
from anas.training.recipe import Recipe
from anas.training.trainer import fit

PAIRS = 1000
CPU = {"device": "cpu", "epoch_seconds": 10.0, "times_the_cpu": 1.0}


class Simulated:
    """A family, its learner and its feed, on a clock: the first step takes 8 s, and each other 1 s."""

    def __init__(self):
        self.now = 0.0
        rows = np.zeros((PAIRS, 3), np.int32)
        self.corpus = SimpleNamespace(train=rows, validation=rows, targets=len, measure=lambda *_: (0.5, {}))

    def train(self, job, corpus, monitor):
        return fit(self, self, Recipe(batch_size=10), job.budget, monitor)

    def batch_size(self, wanted):
        return wanted

    def epoch(self, most, batch_size):
        return self.corpus.train[:most].reshape(-1, batch_size, 3)

    def for_training(self, pairs):
        return pairs

    def step(self, *_):
        self.now += 1 if self.now else 8
        return 0.5

    def score(self, *_):
        self.now += 3

    predict = checkpoint = bytes


@pytest.mark.parametrize(
    ("seconds", "is_projected"), [(0, True), (60, True), (150, True), (250, False), (1e6, False)]
)
def test_an_epoch_is_the_same_whether_it_is_measured_or_projected(monkeypatch, seconds, is_projected):
    family = Simulated()
    monkeypatch.setattr("anas.tools.clock.awake_seconds", lambda: family.now)
    job = Training(candidate=None, budget=Budget(pairs=10 * PAIRS), seed=0)
    times, result = time_training(family, job, family.corpus, repeats=3, seconds=seconds)
    assert times.epochs == pytest.approx([100] * len(times.epochs), rel=0.15)
    assert (times.set_up, times.epoch_is_projected) == (8, is_projected)
    assert times.whole == pytest.approx(1007, rel=0.01) and times.whole_is_projected
    assert result.steps <= min(401, max(25, seconds + 3))


@pytest.mark.parametrize(
    ("gpu", "failures", "listed", "backend", "words"),
    [
        (0.5, {}, ["T4"], "jax", "20.0 times as fast as the CPU"),
        (12.0, {}, ["T4"], "jax", "no faster than the CPU"),
        (None, {"gpu:0": "out of memory"}, ["T4"], "jax", "failed on gpu:0: out of memory"),
        (None, {}, [], "tensorflow", 'install its driver and run pip install ".[gpu]"'),
        (None, {}, ["T4"], "jax", 'lists the T4: for the CUDA libraries, run pip install "jax[cuda]"'),
    ],
)
def test_the_closing_sentence(monkeypatch, gpu, failures, listed, backend, words):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    devices = [CPU, {"device": "gpu", "epoch_seconds": gpu, "times_the_cpu": 10 / gpu}] if gpu else [CPU]
    assert words in verdict(devices, failures, listed, backend)


def test_a_hidden_gpu_is_named(monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert "CUDA_VISIBLE_DEVICES hides the T4" in verdict([CPU], {}, ["T4"], "jax")


def test_a_saved_model_is_asked_about_no_text_twice():
    assert without_repeats([("a", "b"), ("a", "c")], 3) == [("a", "b"), ("a 2", "c"), ("a 3", "b 2")]


def test_the_chart_marks_what_is_published():
    devices = [{"device": "cpu", "members": [CPU]}]
    result = {"members": [{"family": "words"}], "devices": devices, "published_epoch_seconds": {"CPU": 40}}
    assert as_text(epoch_bars(result), "#")[1:] == [
        f"CPU             {'#' * 10} 10.00",
        f"Published, CPU  {'#' * 40} 40.00",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give the pairs with --data"),
        ({"config": "absent.json"}, "no such file"),
        ({"chart": "speed.doc"}, "ends in .png"),
        ({"chart": "absent/speed.png"}, "no folder"),
        ({"repeats": 0}, "whole number from 1"),
        ({"time": "soon"}, "duration"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(anas.AnasError, match=message):
        anas.benchmark(**options)
