import gzip
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import anas
from anas.data.demo import demo_rows

ROWS = demo_rows(600)
FRAME = pd.DataFrame([row[:2] for row in ROWS], columns=["first", "second"])
QUICK = {"time": "none", "candidates": 1, "workers": 1, "embeddings": "corpus", "encoder": "none"}


def test_it_clones_and_knows_that_it_is_not_fitted():
    classifier = clone(anas.PairClassifier(time="5m", positive="same"))
    assert (classifier.time, classifier.positive) == ("5m", "same")
    with pytest.raises(NotFittedError):
        classifier.predict(FRAME)


@pytest.mark.parametrize(
    ("pairs", "labels", "message"),
    [
        (FRAME, ["red", "green"] * 300, "positive='red'"),
        (FRAME, [0, 1, 2] * 200, "two classes"),
        (FRAME, [0, 1, None] * 200, "missing"),
        (FRAME, [0, 1], "600 pairs but 2 labels"),
        (FRAME["first"], [0, 1] * 300, "expected pairs of texts"),
    ],
)
def test_bad_input_is_refused(pairs, labels, message):
    with pytest.raises(anas.AnasError, match=message):
        anas.PairClassifier().fit(pairs, labels)


@pytest.mark.slow
def test_string_labels_saving_and_pickling(tmp_path, capfd):
    labels = np.array([["other", "duplicate"][row[2]] for row in ROWS])
    classifier = anas.PairClassifier(**QUICK, positive="duplicate", verbose=False).fit(FRAME, labels)
    assert capfd.readouterr() == ("", "")
    assert classifier.classes_.tolist() == ["duplicate", "other"]
    assert classifier.score(FRAME, labels) > classifier.summary_["train"]["majority"]

    probabilities = classifier.predict_proba(FRAME)
    classifier.save(tmp_path / "model")
    np.testing.assert_array_equal(
        anas.load(tmp_path / "model").predict_proba(FRAME)[:, 1], probabilities[:, 0]
    )
    pickled = pickle.dumps(classifier)
    del classifier
    np.testing.assert_array_equal(pickle.loads(pickled).predict_proba(FRAME), probabilities)


@pytest.mark.slow
def test_a_pipeline_is_cross_validated_from_a_script_with_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(f"""
import anas, numpy as np
from anas.data.demo import demo_rows
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

rows = demo_rows(800)
pipeline = make_pipeline(FunctionTransformer(np.char.lower), anas.PairClassifier(**{QUICK}))
pairs, labels = np.array([row[:2] for row in rows]), [row[2] for row in rows]
print(cross_val_score(pipeline, pairs, labels, cv=2, scoring="roc_auc", error_score="raise").tolist())
""")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert min(json.loads(done.stdout)) > 0.6
    assert "elapsed" in done.stderr


def test_a_pickle_of_version_0_1_loads():
    classifier = pickle.loads(
        gzip.decompress((Path(__file__).parent / "classifier-0.1.pickle.gz").read_bytes())
    )
    pairs = [("How do I learn Go?", "How can I learn Go?"), ("Is Peru safe?", "How do I fix my bike?")]
    assert classifier.predict_proba(pairs)[:, 1].tolist() == pytest.approx([0.69173, 0.09842], abs=1e-4)
    assert clone(classifier).get_params()["families"] is None
    assert classifier.explain(*pairs[0]).score == pytest.approx(0.69173, abs=1e-4)
