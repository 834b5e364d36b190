import tracemalloc

import numpy as np
import pytest

from anas.features.encoder import SentenceEncoder
from anas.retrieval.encoders.static import StaticEncoder


@pytest.fixture
def static(tiny_encoder):
    table = np.random.default_rng(0).normal(size=(200, 128)).astype(np.float16)
    return StaticEncoder(table, SentenceEncoder.open(tiny_encoder).tokenizer_json)


def test_static_vectors_need_little_memory_for_a_huge_text(static):
    tracemalloc.start()
    codes = static.encode(["1.1.1." * 40_000])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert codes.any() and peak < 20_000_000


def test_a_long_text_has_the_pieces_that_it_would_have_in_one_reading(static):
    texts = [" ".join(f"word{number}" for number in range(3000)), "", "short"]
    whole = static._tokenizer.encode_batch(texts, add_special_tokens=False)
    assert static._pieces(texts) == [each.ids for each in whole]
