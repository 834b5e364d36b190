import numpy as np
import pytest
from scipy.special import expit

from anas.ensemble.cascade import first_stage
from anas.ensemble.selection import Finalists


def singles(finalists):
    return [finalists.ensemble([place]) for place in range(len(finalists.logits))]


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


def test_a_transformer_must_gain_more_than_a_cheap_member_to_join():
    random = np.random.default_rng(0)
    labels = random.integers(2, size=20_000)
    finalists = Finalists(2 * labels - 1 + random.normal(scale=[[1], [6]], size=(2, 20_000)), labels)
    assert len(finalists.grow(most=2)) == 2
    assert len(finalists.grow(most=2, transformers={1})) == 1


def test_a_transformer_that_removes_a_tenth_of_the_error_on_graded_labels_joins():
    random = np.random.default_rng(0)
    truth = 1.5 * random.normal(size=500)
    logits = truth + random.normal(scale=[[0.5], [1.2]], size=(2, 500))
    alone, both = Finalists(logits, expit(truth)).grow(most=2, transformers={1})
    # Most of a graded log loss is the labels' own entropy, so the whole loss hardly moves.
    assert both.loss > 0.99 * alone.loss
    assert both.weights[0] > 3 * both.weights[1]


def test_the_cheap_member_screens_and_seldom_changes_a_decision():
    random = np.random.default_rng(0)
    truth = 4 * random.normal(size=20_000)
    labels = (random.logistic(size=len(truth)) < truth).astype(int)
    finalists = Finalists(truth + random.normal(scale=0.7, size=(3, len(truth))), labels)
    ensemble = finalists.ensemble([0, 1, 2])
    alone, margin = first_stage(finalists, ensemble, 0, singles(finalists), costs=[3, 1, 3])
    estimates = alone.logits(finalists.logits)
    assert list(alone.weights) == [1] and np.mean(np.abs(estimates) > margin) > 0.6
    assert first_stage(finalists, alone, 0, singles(finalists), costs=[3, 1, 3]) is None


def test_a_cheap_outsider_is_the_first_stage_and_keeps_the_stated_loss_on_new_pairs():
    random = np.random.default_rng(0)
    truth = 4 * random.normal(size=202_000)
    labels = (random.logistic(size=len(truth)) < truth).astype(int)
    logits = np.array([truth, truth + random.normal(scale=3, size=len(truth))])
    finalists = Finalists(logits[:, :2000], labels[:2000])
    ensemble = finalists.ensemble([0])
    alone, margin = first_stage(finalists, ensemble, 0, singles(finalists), costs=[100, 1])

    whole = ensemble.logits(logits[:, 2000:])
    estimates = alone.logits(logits[:, 2000:])
    cascade = np.where(np.abs(estimates) > margin, estimates, whole)
    errors = [np.sum((each >= 0) != labels[2000:]) for each in (whole, cascade)]
    assert np.mean(np.abs(estimates) > margin) > 0.2 and 1.005 < errors[1] / errors[0] < 1.045


def test_a_weak_member_that_knows_less_of_the_same_gets_no_weight():
    random = np.random.default_rng(0)
    truth = 3 * random.normal(size=3000)
    labels = (random.logistic(size=len(truth)) < truth).astype(int)
    finalists = Finalists(np.array([truth, truth + random.normal(scale=4, size=len(truth))]), labels)
    assert finalists.ensemble([0, 1]).loss <= finalists.ensemble([0]).loss + 1e-4
    assert len(finalists.grow(most=2)) == 1
