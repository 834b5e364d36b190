import numpy as np
import pytest

from anas.families.transformers import frozen_cache
from anas.families.transformers.bi_encoder import BiEncoder
from anas.families.transformers.cross_encoder import CrossEncoder
from anas.families.transformers.feed import PieceFeed
from anas.families.transformers.learner import AdapterLearner
from anas.families.transformers.network import PairTransformer
from tests.transformers import INFERENCE, write_tiny_transformer

CASES = {
    "joint": (CrossEncoder, {"labels": INFERENCE}),
    "parallel": (CrossEncoder, {"kind": "mpnet"}),
    "alone": (BiEncoder, {"kind": "deberta-v2"}),
}


class Setting:
    """A network with one frozen layer, and a cache that counts the rows that it has computed."""

    def __init__(self, layout, corpus, folder):
        family, options = CASES[layout]
        design = family(model=str(write_tiny_transformer(folder, **options)), frozen_share=0.5).design()
        assert design.reading.layout == layout
        random = np.random.default_rng(0)
        self.network = PairTransformer(design, random)
        self.feed = PieceFeed(corpus, design, random, focus=False)
        self.cache = frozen_cache.FrozenCache(design)
        self.computed = 0

    def check(self, pairs):
        batch = self.feed.batch(pairs)
        present = batch["sides"] >= 0
        expected = np.asarray(self.network.frozen_output(batch))[present]
        np.testing.assert_allclose(self.cache.output(batch, self._compute)[present], expected, atol=0.003)

    def _compute(self, batch):
        self.computed += len(batch["sides"])
        return np.asarray(self.network.frozen_output(batch))


@pytest.mark.parametrize("layout", CASES)
def test_each_pair_or_text_is_computed_once_in_whatever_batch_it_comes(layout, letters, tmp_path):
    setting = Setting(layout, letters, tmp_path)
    for pairs in (letters.train[:30], letters.train[20:50], letters.train[49::-1]):
        setting.check(pairs)
    pairs = {tuple(sorted(letters.strings[text] for text in pair[:2])) for pair in letters.train[:50]}
    assert setting.computed == len(pairs if layout == "joint" else {text for pair in pairs for text in pair})


def test_a_cache_that_is_off_keeps_nothing(letters, tmp_path):
    setting = Setting("joint", letters, tmp_path)
    setting.cache.is_on = False
    setting.check(letters.train[:30])
    first = setting.computed
    setting.check(letters.train[:30])
    assert setting.computed == 2 * first


def test_what_no_longer_fits_is_computed_each_time(letters, tmp_path, monkeypatch):
    monkeypatch.setattr(frozen_cache, "MOST_BYTES", 5000)
    setting = Setting("joint", letters, tmp_path)
    setting.check(letters.train[:30])
    first = setting.computed
    setting.check(letters.train[:30])
    assert first / 2 < setting.computed - first < first


@pytest.mark.parametrize("layout", CASES)
def test_a_learner_takes_the_same_steps_as_where_nothing_is_kept(layout, letters, tmp_path, monkeypatch):
    setting = Setting(layout, letters, tmp_path)
    batches = np.split(letters.train[:48], 3)

    def losses():
        learner = AdapterLearner(setting.network, "cross-entropy", lambda: None)
        return [
            learner.step(setting.feed.for_training(pairs), letters.targets(pairs), 0.003)
            for pairs in batches * 2
        ]

    with_cache = losses()
    monkeypatch.setattr("anas.families.transformers.learner.on_gpu", lambda: True)
    plain = losses()
    assert with_cache != plain
    np.testing.assert_allclose(with_cache, plain, atol=0.002)
