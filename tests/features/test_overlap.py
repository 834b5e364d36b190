import numpy as np
import pytest

from anas.features.featurizer import Featurizer
from anas.features.feeder import Feeder
from anas.features.overlap import FEATURES, MARKS, MATCHED, MISSING_NUMBER, PRESENT, STEM_MATCHED, compare
from anas.features.similarity import SIMILARITY_FEATURES, similarity

FEATURIZER = Featurizer.fit({"the": 90, "dog": 5}, 100, {"the": 0}, np.ones((1, 4), np.float32), 256)
PAIRS = [
    ("the dog bites the man", "the man bites the dog"),
    ("learning Go in 10 days", "learn Go in 20"),
    ("", "anything"),
    ("", ""),
    (" ".join(f"w{number}x" for number in range(300)), "w1x"),
]
SPELLING, WORD_ORDER = 9, 22


def compared(pairs):
    prepared = Feeder(FEATURIZER).prepare(pairs)
    return compare(prepared.texts, prepared.pairs)


def test_marks_tell_each_token_what_the_other_text_has():
    batch = compared(PAIRS[1:2])
    marks = batch["left_marks"][0]
    assert marks.shape == (6, len(MARKS))
    assert marks[:, PRESENT].tolist() == [1, 1, 1, 1, 1, 0]
    assert marks[:, MATCHED].tolist() == [0, 1, 1, 0, 0, 0]
    assert marks[:, STEM_MATCHED].tolist() == [1, 1, 1, 0, 0, 0]
    assert marks[:, MISSING_NUMBER].tolist() == [0, 0, 0, 1, 0, 0]
    assert batch["same"][0, :3, :3].tolist() == [[0.5, 0, 0], [0, 1, 0], [0, 0, 1]]


def test_features_depend_neither_on_the_order_nor_on_the_batch():
    features = compared(PAIRS)["overlap"]
    assert features.shape == (len(PAIRS), FEATURES) and np.isfinite(features).all()
    alone = np.vstack([compared([pair[::-1]])["overlap"] for pair in PAIRS])
    np.testing.assert_allclose(alone, features, atol=1e-5)


def test_word_order_and_spelling_show():
    moved, same = compared([("dog bites man", "man bites dog"), ("dog bites man", "dog bites man")])[
        "overlap"
    ]
    assert moved[WORD_ORDER] > 0.2 and same[WORD_ORDER] == 0
    typo, other = compared([("accommodation", "acommodation"), ("accommodation", "thunderstorm")])["overlap"]
    assert typo[SPELLING] > 0.7 and other[SPELLING] < 0.1


def test_similarity_is_symmetric_and_finds_a_piece_without_a_match():
    pieces = np.eye(8, dtype=np.float32)
    left, right = pieces[[0, 1, 2, 3, 7]], pieces[[0, 2, 1, 7]]
    features = similarity(left, right)
    assert len(features) == SIMILARITY_FEATURES and features == pytest.approx(similarity(right, left))
    assert features[3:5] == pytest.approx([2 / 3, 0])
    assert np.isfinite(similarity(pieces[:1], 0 * pieces[:1])).all()


def test_similarity_tells_a_question_after_its_background_from_one_mixed_with_it():
    pieces = np.eye(8, dtype=np.float32)
    question = pieces[[0, 1, 2, 0]]
    after, mixed = (similarity(pieces[[0, *order, 0]], question) for order in ([5, 6, 1, 2], [5, 1, 2, 6]))
    assert after[0] == pytest.approx(mixed[0])
    best_tail_of_the_worse_side = 3 + 12
    assert after[best_tail_of_the_worse_side] > mixed[best_tail_of_the_worse_side]
