import numpy as np
import pytest

from anas.collection.retrievers import neighbours
from anas.collection.retrievers.neighbours import look_alikes
from anas.collection.retrievers.postings import Postings


@pytest.fixture(scope="module")
def texts():
    random = np.random.default_rng(0)
    return [
        " ".join(f"w{word}" for word in random.zipf(1.3, random.integers(3, 30)) % 500) for _ in range(300)
    ]


def test_a_small_collection_gets_its_exact_neighbours(texts, monkeypatch):
    monkeypatch.setattr(neighbours, "CELLS_AT_ONCE", 1000)
    positions, similarities = look_alikes(texts, 4)
    postings = Postings.of(texts)
    for row, text in enumerate(texts):
        exact = postings.similarities(text)
        assert exact[row] == pytest.approx(1, abs=1e-5)
        exact[row] = 0
        assert similarities[row] == pytest.approx(np.sort(exact)[::-1][:4], abs=1e-5)
        assert similarities[row] == pytest.approx(exact[positions[row]] * (positions[row] >= 0), abs=1e-5)


def test_rare_words_alone_find_near_copies(texts, monkeypatch):
    monkeypatch.setattr(neighbours, "VISITS", 60)
    long = [text for text in texts if len(set(text.split())) > 10]
    positions, _ = look_alikes([*long, *(f"{text} please" for text in long)], 1)
    assert positions[: len(long), 0].tolist() == list(range(len(long), 2 * len(long)))


def test_texts_that_share_only_common_words_still_have_neighbours(monkeypatch):
    monkeypatch.setattr(neighbours, "VISITS", 10)
    positions, _ = look_alikes([f"error {number}" for number in range(100)], 3)
    assert (positions >= 0).all()


@pytest.mark.parametrize("texts", [[], [""], ["alone"], ["", "", "one", "two"]])
def test_missing_neighbours_are_marked(texts):
    positions, similarities = look_alikes(texts, 2)
    assert positions.shape == similarities.shape == (len(texts), 2)
    assert (positions == -1).all() and not similarities.any()


@pytest.mark.parametrize(
    ("one", "other"),
    [("Uploading files crashes", "upload file crashed!"), ("如何学习编程", "学习编程如何"), ("👍", "👍")],
)
def test_the_same_words_in_other_forms(one, other):
    assert Postings.of([one, "something else"]).similarities(other) == pytest.approx([1, 0], abs=1e-6)
