"""On these pairs the label is the untrained encoder's own verdict, which shared words cannot tell."""

from pathlib import Path
from random import Random

import numpy as np
import pytest

import anas
from anas.data.pairs import Pairs
from anas.data.pretrained.conversion import as_encoder
from anas.dataset.dataset import Dataset, DataSettings
from anas.ensemble.rival import Rival
from anas.families.transformers.untrained import UntrainedEncoder
from anas.features.encoder import SentenceEncoder
from anas.tools.clock import Stopwatch
from tests.transformers import write_tiny_transformer


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encoder = SentenceEncoder.open(as_encoder(write_tiny_transformer(Path("tiny"))))
    random = Random(0)
    left, right = (["".join(random.choices("abcdefghijkl", k=6)) for _ in range(400)] for _ in range(2))
    cosines = (encoder.encode(left) * encoder.encode(right)).sum(axis=1)
    return Pairs(left, right, (cosines > np.median(cosines)).astype(np.int8))


@pytest.mark.parametrize("has_frozen_encoder", [False, True])
def test_it_is_a_finalist_unless_a_frozen_encoder_is_beaten(pairs, has_frozen_encoder):
    # A fifth of the labels are flipped, which leaves room to beat it.
    noisy = Pairs(pairs.left, pairs.right, pairs.labels ^ (np.arange(len(pairs)) % 5 == 0))
    dataset = Dataset.read(DataSettings(data=noisy, embeddings="corpus"), Stopwatch())
    frozen = SentenceEncoder.open(as_encoder(Path("tiny"))) if has_frozen_encoder else None
    corpus = dataset.with_folds_if_small(dataset.encode(Stopwatch(), wide=True, encoder=frozen)).corpus
    rival = Rival(UntrainedEncoder(model="tiny"), held_out=100, pair_seconds=0, is_available=lambda: True)
    guesses = np.random.default_rng(0).normal(size=(1, len(corpus.judged)))
    assert rival.challenge(corpus, guesses).score > 0.7
    assert (rival.challenge(corpus, corpus.targets(corpus.judged)[None]) is None) == has_frozen_encoder


@pytest.mark.slow
def test_a_search_whose_training_does_harm_delivers_the_untrained_encoder(pairs):
    space = {
        "base": "wide",
        "bi-encoder": {"model": "tiny", "learning_rate": 1.0, "frozen_share": 0.0, "epochs": 1},
    }
    quick = {"time": "none", "candidates": 1, "workers": 1, "baselines": False, "verbose": False}
    result = anas.search(pairs.texts(), pairs.labels, families="bi-encoder", space=space, out="run", **quick)
    assert result.model.summary["families"][0] == "untrained-encoder"
    assert result.summary["test"]["auc"] > 0.99 > result.trials[0]["score"]
    assert result.summary["untrained"]["encoder"]["gain"] == pytest.approx(0, abs=0.01)
    report = Path("run/report.html").read_text(encoding="utf-8")
    assert "the cosine of tiny, untrained" in report and "The model's gain" in report


@pytest.mark.slow
def test_a_model_with_no_vectors_of_its_own_keeps_the_untrained_encoder_for_them(pairs):
    # Shared letters decide these labels, so the trees beat the encoder.
    right = [
        f"{text} x" if label else "other words" for text, label in zip(pairs.left, pairs.labels, strict=True)
    ]
    space = {"base": "wide", "trees": {}, "bi-encoder": {"model": "tiny"}}
    quick = {"time": "none", "candidates": 1, "workers": 1, "baselines": False, "verbose": False}
    model = anas.search(list(zip(pairs.left, right, strict=True)), pairs.labels, space=space, **quick).model
    assert model.summary["families"] == ["trees"] and not model.has_bi_encoder
    expected = SentenceEncoder.open(as_encoder(Path("tiny"))).encode(pairs.left[:5])
    assert (model.encode(pairs.left[:5]) * expected).sum(axis=1).min() > 0.99
