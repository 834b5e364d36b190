import numpy as np
import pytest

from anas.ranking.samples import training_samples, unequal_pairs

VECTORS = np.array([[1.0], [10.0], [100.0], [1000.0]])
SCORES = np.array([0.3, 0.1, 0.4, 0.2])


def samples(protocol, scores=SCORES):
    inputs, targets = training_samples(protocol, VECTORS, scores, max_pairs=99, rng=np.random.default_rng(0))
    return dict(zip(inputs[:, 0], targets, strict=True))


def test_each_pair_gives_both_differences_with_opposite_labels():
    expected = {
        VECTORS[i, 0] - VECTORS[j, 0]: SCORES[i] > SCORES[j] for i in range(4) for j in range(4) if i != j
    }
    assert samples("pairwise") == expected


def test_g2_keeps_one_sample_of_each_pair():
    kept = samples("g2")
    assert kept.items() < samples("pairwise").items()
    assert len(kept) == len({abs(difference) for difference in kept}) == 6
    assert set(kept.values()) == {0, 1}


def test_g1_regresses_on_the_difference_of_the_scores():
    targets = samples("g1")
    assert targets[100 - 10] == pytest.approx(3 * targets[100 - 1]) == pytest.approx(-targets[10 - 100])
    assert targets[100 - 10] > 0


def test_a_regression_puts_a_failure_below_every_score():
    targets = samples("regression", np.array([0.3, -np.inf, 0.4, 0.2]))
    assert -np.inf < targets[10] < targets[1000] < targets[1] < targets[100]


def test_ties_make_no_pair():
    scores = np.array([1, -np.inf, 1, -np.inf, 2])
    pairs = zip(*unequal_pairs(scores, 99, np.random.default_rng(0)), strict=True)
    assert sorted(pairs) == [(i, j) for i in range(5) for j in range(5) if scores[i] > scores[j]]


def test_pairs_are_sampled_without_listing_them():
    rng = np.random.default_rng(0)
    scores = rng.random(200_000)
    better, worse = unequal_pairs(scores, 3000, rng)
    assert len(set(zip(better, worse, strict=True))) == 3000
    assert (scores[better] > scores[worse]).all()
    assert scores[better].mean() == pytest.approx(2 / 3, abs=0.02)
