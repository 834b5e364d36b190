import numpy as np
import pytest

from anas.dataset.corpus import Corpus
from anas.features.featurizer import Featurizer
from anas.features.similarity import SIMILARITY_FEATURES, Meanings, unit
from anas.features.tokens import Tokens
from anas.training.loading import warm_up
from anas.workers.work import perform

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
    words = ["", *(f"word{number}" if number % 5 else str(number) for number in range(1, 30))]
    featurizer = Featurizer.fit(dict.fromkeys(words[1:20], 5), 400, {"": 0}, table + 1, max_tokens=6)
    vectors = unit(random.normal(size=(400, 4)).astype(np.float32))
    meanings = Meanings(
        vectors, (vectors[pairs].prod(axis=1) @ np.ones((4, SIMILARITY_FEATURES), np.float32))
    )
    described = featurizer.describe(Tokens(words, texts, np.zeros(400, bool)), pairs, meanings)
    return Corpus(described, table, rows[:1000], rows[1000:], folds=np.zeros(0, np.int32))


@pytest.fixture(scope="session")
def run(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    corpus.save(folder)
    return lambda job: perform(job, folder, beat=lambda: None)
