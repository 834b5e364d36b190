import sqlite3
from contextlib import closing

import pytest

from anas.retrieval import vector_cache
from anas.retrieval.encoders.choice import choose_encoder
from anas.retrieval.vector_cache import cached_vectors
from tests.encoders import DIMENSIONS, encoded_texts, write_tiny_encoder

TEXTS = [f"the printer {number} hangs" for number in range(20)]

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture
def encoder(tiny_encoder):
    return choose_encoder(tiny_encoder, [])


@pytest.fixture
def file(encoder, empty_cache):
    cached_vectors(encoder, TEXTS)
    [found] = empty_cache.glob("text-vectors/*")
    return found


def test_only_new_texts_are_encoded_and_none_is_stored(encoder, file, monkeypatch):
    texts = ["a new one", *TEXTS[::-2], TEXTS[-1]]
    expected = encoder.encode(texts)
    encoded = encoded_texts(monkeypatch)
    assert (cached_vectors(encoder, texts) == expected).all()
    assert encoded == ["a new one"]
    assert b"printer" not in file.read_bytes()


@pytest.mark.usefixtures("file")
def test_another_encoder_gets_its_own_vectors(tmp_path):
    other = choose_encoder(write_tiny_encoder(tmp_path / "other", pooled=True), [])
    assert (cached_vectors(other, TEXTS) == other.encode(TEXTS)).all()


def test_the_oldest_vectors_make_room(encoder, monkeypatch):
    monkeypatch.setattr(vector_cache, "MOST_BYTES", 15 * (DIMENSIONS + vector_cache.BYTES_BESIDE_A_VECTOR))
    cached_vectors(encoder, TEXTS)
    encoded = encoded_texts(monkeypatch)
    cached_vectors(encoder, TEXTS)
    assert encoded == TEXTS[:5]


@pytest.mark.parametrize("damage", ["cut", "no database", "a vector"])
def test_damage_costs_one_more_encoding(damage, encoder, file, monkeypatch):
    expected = encoder.encode(TEXTS)
    whole = file.read_bytes()
    changed = whole.replace(expected[3].tobytes(), expected[4].tobytes())
    file.write_bytes({"cut": whole[:5000], "no database": b"x" * 5000, "a vector": changed}[damage])
    encoded = encoded_texts(monkeypatch)
    for _ in range(2):
        assert (cached_vectors(encoder, TEXTS) == expected).all()
    assert encoded == ([TEXTS[3]] if damage == "a vector" else TEXTS)


def test_a_cache_that_is_locked_or_no_folder_is_done_without(encoder, file, monkeypatch):
    monkeypatch.setattr(vector_cache, "WAIT_SECONDS", 0)
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert (cached_vectors(encoder, TEXTS) == encoder.encode(TEXTS)).all()
    assert file.exists()
    monkeypatch.setenv("ANAS_CACHE", str(file))
    assert (cached_vectors(encoder, TEXTS) == encoder.encode(TEXTS)).all()
