import json
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import anas
from anas.api.predict import predict_pair
from anas.data.demo import demo_rows

PAIRS = [row[:2] for row in demo_rows()[-300:]]


@pytest.fixture(scope="module")
def matcher(model_folder):
    return anas.load(model_folder)


@pytest.fixture
def copy(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "model")


def test_a_run_folder_opens_as_its_model(trained_run, matcher):
    probabilities = anas.load(trained_run).predict_proba(PAIRS)
    np.testing.assert_array_equal(probabilities, matcher.predict_proba(PAIRS))
    np.testing.assert_allclose(probabilities.sum(axis=1), np.ones(300))
    assert matcher.predict(PAIRS).tolist() == (probabilities[:, 1] >= matcher.threshold).tolist()


def test_an_answer_does_not_depend_on_its_batch(matcher):
    alone = np.vstack([matcher.predict_proba([pair]) for pair in PAIRS])
    assert alone[:, 1].std() > 0.01
    np.testing.assert_allclose(matcher.predict_proba(PAIRS * 30)[-300:], alone, atol=1e-5)


@pytest.mark.parametrize("text", ["", "   ", "?!", "zzxq qqzx", "字" * 10_000, "\ud800"])
def test_any_text_gets_a_finite_probability(matcher, text):
    probabilities = matcher.predict_proba([(text, text), (text, "How do I learn Go?")])
    assert ((probabilities >= 0) & (probabilities <= 1)).all()


def test_pairs_come_in_any_container(matcher):
    expected = matcher.predict_proba(PAIRS)
    for pairs in (np.array(PAIRS), pd.DataFrame(PAIRS), iter(PAIRS)):
        np.testing.assert_array_equal(matcher.predict_proba(pairs), expected)
    assert matcher.predict_proba([]).shape == (0, 2)


@pytest.mark.parametrize("pairs", [("ab", "cd"), [("a", 7)], [("a", "b", "c")], [7]])
def test_what_is_no_pair_is_refused(matcher, pairs):
    with pytest.raises(anas.AnasError, match="expected pairs of texts"):
        matcher.predict_proba(pairs)


def test_a_missing_text_is_an_empty_one_as_in_a_file(matcher):
    frame = pd.DataFrame({"a": ["Go?", None, np.nan], "b": pd.array([pd.NA, "Go?", "Go?"], "string")})
    np.testing.assert_array_equal(matcher.predict_proba(frame), matcher.predict_proba([("Go?", "")] * 3))


def test_it_pickles_and_saves_without_its_folder(copy, tmp_path):
    expected, pickled = anas.load(copy).predict_proba(PAIRS), pickle.dumps(anas.load(copy))
    shutil.rmtree(copy)
    pickle.loads(pickled).save(tmp_path / "saved")
    np.testing.assert_array_equal(anas.load(tmp_path / "saved").predict_proba(PAIRS), expected)


def test_prediction_loads_no_heavy_library(model_folder):
    code = "import anas, sys; anas.load(sys.argv[1]).predict([('a', 'b')]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, model_folder], text=True).split()
    assert "onnxruntime" in loaded
    assert not {"tensorflow", "keras", "pandas", "sklearn", "scipy"} & set(loaded)


@pytest.mark.parametrize(
    "name", ["manifest.json", "vocabulary.json", "vectors.npy", "member-1.onnx", "member-1.npy"]
)
@pytest.mark.parametrize(
    "damage",
    [None, lambda data: data[: len(data) // 2], lambda data: b"x" * len(data)],
    ids=["gone", "cut", "junk"],
)
def test_a_damaged_folder_is_explained(copy, name, damage):
    if damage:
        (copy / name).write_bytes(damage((copy / name).read_bytes()))
    else:
        (copy / name).unlink()
    with pytest.raises(anas.AnasError, match="damaged" if damage else name):
        anas.load(copy)


def test_a_newer_format_asks_for_an_upgrade(copy):
    (copy / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(anas.AnasError, match=r"format 99.*Upgrade"):
        anas.load(copy)


@pytest.mark.parametrize("threshold", [float("nan"), 1.5])
def test_a_threshold_that_is_no_probability_is_refused(model_folder, threshold):
    with pytest.raises(anas.AnasError, match="probability from 0 to 1"):
        predict_pair(model_folder, "a", "b", threshold)


def test_an_exported_feed_keeps_telemetry_off(model_folder, tmp_path):
    anas.load(model_folder).save(tmp_path / "out")
    code = "import os, anas_feed; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path / "out", env=environment).strip()
        == b"1"
    )


def test_scoring_and_encoding_keep_to_a_containers_share_of_the_cores():
    code = """
from anas.features.encoder import _threads as encoding
from anas.model.voting import _threads as scoring
assert encoding(10**6) == scoring() == 1
"""
    # joblib reads this beside the container's quota.
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"LOKY_MAX_CPU_COUNT": "1"}, check=True)
