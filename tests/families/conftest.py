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
    """Texts of every length from 0 to the limit of 6. In a duplicate, both texts have word 1 or neither."""
    random = np.random.default_rng(0)
    table = random.normal(size=(30, 8)).astype(np.float32)
    table[0] = 0
    texts = random.integers(1, 30, size=(400, 6), dtype=np.int32)
    texts[::2, 0] = 1
    texts[np.arange(6) >= np.arange(400)[:, None] % 7] = 0
    pairs = random.integers(400, size=(1200, 2))
    rows = np.column_stack([pairs, np.equal(*(texts[pairs.T] == 1).any(axis=2))]).astype(np.int32)
    words = ["", *(f"word{number}" if number % 5 else str(number) for number in range(1, 30))]
    featurizer = Featurizer.fit(dict.fromkeys(words[1:20], 5), 400, {"": 0}, table + 1, max_tokens=6)
    vectors = unit(random.normal(size=(400, 4)).astype(np.float32))
    meanings = Meanings(
        vectors, (vectors[pairs].prod(axis=1) @ np.ones((4, SIMILARITY_FEATURES), np.float32))
    )
    described = featurizer.describe(Tokens(words, texts, np.zeros(400, bool)), pairs, meanings)
    strings = [" ".join(words[number] for number in text).strip() for text in texts]
    return Corpus(
        texts=described, strings=strings, max_tokens=6, table=table, train=rows[:1000], validation=rows[1000:]
    )


@pytest.fixture(scope="session")
def run(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    corpus.save(folder)
    return lambda job: perform(job, folder, beat=lambda: None)


@pytest.fixture
def in_float32(monkeypatch):
    """For exact comparisons: where the processor has bfloat16, the fast learner trains in it."""
    from anas.families.networks.fast import learner

    monkeypatch.setattr(learner, "multiplies_bfloat16", lambda: False)
    monkeypatch.setattr(learner, "_graphs", learner._Graphs)
