"""`format-1` is a stored model, trained on the synthetic set. Every release must answer with it as it did."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import anas
from anas.data.demo import demo_rows
from anas.features.feeder import Feeder
from anas.training.loading import warm_up

FOLDER = Path(__file__).parent / "format-1"
EXPECTED = json.loads((FOLDER.parent / "format-1-answers.json").read_text(encoding="utf-8"))


def test_it_gives_its_recorded_answers():
    found = anas.load(FOLDER).predict_proba([row[:2] for row in EXPECTED])[:, 1]
    assert found.tolist() == pytest.approx([row[2] for row in EXPECTED], abs=1e-4)


def test_screening_rescores_the_doubtful_pairs_alone():
    matcher, pairs = anas.load(FOLDER), [row[:2] for row in demo_rows(1000, seed=5)]
    whole, screened = (matcher.predict_proba(pairs, screen_at=cut)[:, 1] for cut in (None, 0.5))
    rescored = np.isclose(whole, screened, rtol=0, atol=1e-6)
    assert 0.02 < rescored.mean() < 0.9
    assert rescored[np.abs(screened - 0.5) < 0.05].all()
    assert np.mean((whole >= 0.5) == (screened >= 0.5)) > 0.98


def test_its_keras_files_give_the_same_answers():
    warm_up()
    import keras

    assert anas.Network

    manifest = json.loads((FOLDER / "manifest.json").read_bytes())
    batch = Feeder.load(FOLDER).prepare([row[:2] for row in EXPECTED]).for_keras()
    logits = manifest["intercept"] + sum(
        member["weight"] * np.asarray(keras.saving.load_model(FOLDER / f"{member['name']}.keras")(batch))
        for member in manifest["members"]
    )
    assert expit(logits).tolist() == pytest.approx([row[2] for row in EXPECTED], abs=1e-4)
