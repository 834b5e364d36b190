"""A loaded model among scikit-learn's tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer, log_loss, r2_score, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

import anas
from anas.data.demo import demo_rows
from tests.samples import STORED_MODEL, graded_model

ROWS = demo_rows(300)
PAIRS = [row[:2] for row in ROWS]
LABELS = np.array([row[2] for row in ROWS])


@pytest.fixture(scope="module")
def model():
    return anas.load(STORED_MODEL)


def test_it_is_a_fitted_classifier_that_fitting_leaves_alone(model):
    before = model.predict_proba(PAIRS)
    check_is_fitted(model)
    assert is_classifier(model)
    assert np.array_equal(clone(model).fit(PAIRS, 1 - LABELS).predict_proba(PAIRS), before)
    with pytest.raises(anas.AnasError, match="no parameter"):
        model.set_params(threshold=0.9)


def test_scorers_take_it(model):
    probabilities = model.score(PAIRS)
    assert get_scorer("roc_auc")(model, PAIRS, LABELS) == roc_auc_score(LABELS, probabilities)
    accuracy = np.mean((probabilities >= model.threshold) == LABELS)
    assert model.score(PAIRS, LABELS) == get_scorer("accuracy")(model, PAIRS, LABELS) == accuracy
    assert cross_val_score(model, PAIRS, LABELS, cv=3, error_score="raise").mean() == pytest.approx(accuracy)


def test_it_ends_a_pipeline(model):
    frame = pd.DataFrame(PAIRS, columns=["ours", "theirs"]).assign(price=1)
    pipeline = make_pipeline(
        FunctionTransformer(pd.DataFrame.filter, kw_args={"items": ["ours", "theirs"]}), model
    )
    assert np.array_equal(pipeline.predict(frame), model.predict(PAIRS))
    again = pickle.loads(pickle.dumps(pipeline.fit(frame, LABELS)))
    assert again.score(frame, LABELS) == model.score(PAIRS, LABELS)
    assert "anas.load(" in pipeline._repr_html_()


@pytest.mark.parametrize("wrap", [FrozenEstimator, lambda model: model], ids=["frozen", "bare"])
@pytest.mark.parametrize("container", [list, np.array, pd.DataFrame])
def test_it_is_calibrated_anew(model, wrap, container):
    noisy = LABELS ^ (np.arange(len(LABELS)) % 5 == 0)
    calibrated = CalibratedClassifierCV(wrap(model)).fit(container(PAIRS), noisy)
    assert (
        log_loss(noisy, calibrated.predict_proba(container(PAIRS)))
        < log_loss(noisy, model.score(PAIRS)) / 1.5
    )


def test_its_threshold_is_set_or_tuned(model):
    strict = FixedThresholdClassifier(FrozenEstimator(model), threshold=0.7)
    assert np.array_equal(strict.fit(PAIRS, LABELS).predict(PAIRS), model.score(PAIRS) >= 0.7)
    assert 0 < TunedThresholdClassifierCV(model, scoring="f1").fit(PAIRS, LABELS).best_threshold_ < 1


def test_a_graded_model_is_scored_on_its_scale(tmp_path):
    graded = anas.load(graded_model(tmp_path / "model"))
    assert graded.score(PAIRS, 1 + 4 * LABELS) == r2_score(1 + 4 * LABELS, graded.score(PAIRS))
