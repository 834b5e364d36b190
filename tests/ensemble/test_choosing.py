from dataclasses import replace

import numpy as np

from anas.dataset.dataset import Dataset, DataSettings
from anas.ensemble.choosing import choose
from anas.ensemble.pool import Finalist
from anas.families.transformers.bi_encoder import BiEncoder
from anas.families.trees.family import Trees
from anas.tasks.matching import Matching
from anas.tools.clock import Stopwatch


def test_on_groups_a_second_encoder_joins_for_a_gain_that_is_too_small_for_another_member(demo_pairs):
    dataset = Dataset.read(DataSettings(data=demo_pairs, embeddings="corpus"), Stopwatch())
    corpus = dataset.encode(Stopwatch(), wide=True).corpus
    random = np.random.default_rng(0)
    queries = np.repeat(np.arange(80), 10)
    is_match = np.arange(800) % 10 == 0
    validation = np.column_stack([queries, queries, is_match]).astype(np.int32)
    groups = replace(corpus, task=Matching(), validation=validation)
    first, second = 3.5 * is_match + random.normal(size=(2, 800))

    def members(further):
        pool = [Finalist(BiEncoder(), b"", first), Finalist(further, b"", second)]
        return choose(pool, groups, most_members=6, offers_all=False).ensembles[-1].weights

    assert len(members(BiEncoder(rank=8))) == 2
    assert len(members(Trees())) == 1
