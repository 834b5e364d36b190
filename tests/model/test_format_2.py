"""`format-2/model` has graded labels, prepared texts, trees and both transformers. Every release opens it."""

import json
from pathlib import Path

import numpy as np

import anas

STORED = Path(__file__).parent / "format-2"


def test_it_gives_the_stored_answers():
    model, stored = anas.load(STORED / "model"), json.loads((STORED / "answers.json").read_bytes())
    # Processors round int8 products differently.
    np.testing.assert_allclose(model.score(stored["pairs"]), stored["scores"], atol=0.01)
    np.testing.assert_allclose(model.encode(["Is Peru safe?"])[0], stored["vector"], atol=0.005)
    assert sorted(model.summary["families"]) == ["bi-encoder", "cross-encoder", "trees"]
    assert model.scale == (0, 5) and model.summary["data"]["name"] == "scores.csv"


def test_a_text_is_prepared_for_its_vector_as_it_is_for_a_pair():
    marked_up, plain = anas.load(STORED / "model").encode(["<p>Is Peru <b>safe</b>?</p>", "Is Peru safe?"])
    assert marked_up.tolist() == plain.tolist()
