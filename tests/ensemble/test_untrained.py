from dataclasses import replace

import numpy as np
import pytest

from anas.dataset.dataset import Dataset, DataSettings
from anas.ensemble.untrained import fit_influence
from anas.tools.clock import Stopwatch


@pytest.fixture(scope="module")
def corpus(demo_pairs):
    dataset = Dataset.read(DataSettings(data=demo_pairs, embeddings="corpus"), Stopwatch())
    return dataset.with_folds_if_small(dataset.encode(Stopwatch(), wide=True)).corpus


def test_a_model_earns_its_say_by_beating_the_similarity(corpus):
    right = corpus.targets(corpus.judged).astype(float)
    assert fit_influence(corpus, right) >= 0.5
    assert fit_influence(corpus, 1 - right) == 0


def test_a_few_right_answers_earn_none(corpus):
    few = replace(corpus, folds=corpus.folds[:0], validation=corpus.validation[:4])
    assert fit_influence(few, np.append(few.targets(few.validation)[:3], np.nan)) == 0
