"""`format-3/model` has prepared mail, a prompt, an encoder's limit and an untrained member."""

import json
from pathlib import Path

import numpy as np
import pytest

import anas
from anas.retrieval.encoders.trained import TrainedEncoder
from anas.retrieval.retrievers.vectors import restore

STORED = Path(__file__).parent / "format-3"


@pytest.fixture(scope="module")
def model():
    return anas.load(STORED / "model")


def test_it_gives_the_stored_answers(model):
    stored = json.loads((STORED / "answers.json").read_bytes())
    # Processors round int8 products differently.
    np.testing.assert_allclose(model.score(stored["pairs"]), stored["scores"], atol=0.01)
    np.testing.assert_allclose(model.encode(["Is Peru safe?"])[0], stored["vector"], atol=0.005)
    assert model.summary["families"] == ["features", "features", "untrained-encoder"]


def test_a_collection_gets_the_vector_that_the_model_gives(model):
    texts = ["Is Peru safe?", "Why?"]
    np.testing.assert_allclose(restore(TrainedEncoder(model).encode(texts)), model.encode(texts), atol=0.01)
