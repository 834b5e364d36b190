import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from anas.evaluation.metrics import auc_standard_error, metrics, wilson_interval


def calibrated(count, seed):
    random = np.random.default_rng(seed)
    probabilities = random.beta(0.5, 1.5, count)
    return (random.random(count) < probabilities).astype(np.int8), probabilities


def test_calibration_error_weighs_each_bins_gap_by_its_pairs():
    labels, probabilities = np.array([1, 1, 0, 0, 1]), np.array([1.0, 0.94, 0.96, 0.0, 0.5])
    assert metrics(labels, probabilities, 0.5)["calibration_error"] == pytest.approx((0.9 + 0.5) / 5)
    labels, probabilities = calibrated(20_000, 0)
    assert metrics(labels, probabilities, 0.5)["calibration_error"] < 0.015
    assert metrics(labels, probabilities**2, 0.5)["calibration_error"] > 0.1


def test_intervals_hold_the_truth_about_95_times_in_100():
    truth = metrics(*calibrated(100_000, 0), 0.5)
    samples = [metrics(*calibrated(200, seed), 0.5) for seed in range(1, 151)]
    for name in ("f1", "auc"):
        low, high = np.array([sample[f"{name}_interval"] for sample in samples]).T
        assert np.mean((low <= truth[name]) & (truth[name] <= high)) >= 0.9
        assert np.mean(high - low) < 1.3 * 2 * 1.96 * np.std([sample[name] for sample in samples])


def test_a_perfect_score_on_few_pairs_has_a_wide_interval():
    figures = metrics(np.array([1, 1, 0, 0]), np.array([0.9, 0.8, 0.2, 0.1]), 0.5)
    for name in ("accuracy", "f1", "auc"):
        low, high = figures[f"{name}_interval"]
        assert low < 0.6 and high == 1


def test_undefined_intervals_are_none():
    figures = metrics(np.array([0, 0]), np.array([0.1, 0.2]), 0.5)
    assert figures["f1_interval"] is figures["auc_interval"] is None
    json.dumps(figures, allow_nan=False)
    assert metrics(np.array([0, 1]), np.array([0.1, 0.2]), 0.5)["f1_interval"][0] == 0


@pytest.mark.parametrize(("positives", "negatives"), [(100, 100), (20, 400)])
def test_the_standard_error_of_auc_matches_its_spread(positives, negatives):
    labels, random = np.repeat([1, 0], [positives, negatives]), np.random.default_rng(0)
    aucs = [roc_auc_score(labels, random.normal(1.5 * labels)) for _ in range(150)]
    assert auc_standard_error(np.mean(aucs), positives, negatives) == pytest.approx(np.std(aucs), rel=0.2)
    assert auc_standard_error(0.5, 0, negatives) == np.inf


def test_metrics():
    figures = metrics(np.array([1, 1, 0, 0, 0]), np.array([0.9, 0.4, 0.5, 0.1, 0.6]), threshold=0.5)
    expected = {"accuracy": 0.4, "majority": 0.6, "precision": 1 / 3, "recall": 0.5, "f1": 0.4, "auc": 4 / 6}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert metrics(np.array([1, 1]), np.array([0.2, 0.7]), threshold=0.5)["auc"] is None
    assert wilson_interval(0.5, 100) == pytest.approx([0.4038, 0.5962], abs=1e-4)
