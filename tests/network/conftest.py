import numpy as np
import pytest

from anas.features.corpus import Corpus
from anas.network.work import warm_up

warm_up()


@pytest.fixture(scope="session")
def corpus():
    """Texts of every length from 0 to the limit of 6. A pair is a duplicate if its left text has word 1."""
    random = np.random.default_rng(0)
    table = random.normal(size=(30, 8)).astype(np.float32)
    table[0] = 0
    texts = random.integers(1, 30, size=(400, 6), dtype=np.int32)
    texts[::2, 0] = 1
    texts[np.arange(6) >= np.arange(400)[:, None] % 7] = 0
    pairs = random.integers(400, size=(1200, 2))
    rows = np.column_stack([pairs, (texts[pairs[:, 0]] == 1).any(axis=1)]).astype(np.int32)
    return Corpus(table, texts, rows[:1000], rows[1000:])
