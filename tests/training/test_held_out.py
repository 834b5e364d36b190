import numpy as np
import pytest

from anas.data.pairs import Pairs
from anas.dataset.dataset import Dataset, DataSettings
from anas.ensemble.selection import Finalists
from anas.families.trees.family import Trees
from anas.runs.jobs import Budget, Result, Training
from anas.tools.clock import Stopwatch
from anas.training.folds import hold_out
from anas.training.recipe import Recipe
from anas.training.trainer import SCORING_COST, Monitor, fit


@pytest.fixture(scope="module")
def corpus(demo_pairs):
    dataset = Dataset.read(DataSettings(data=demo_pairs, embeddings="corpus"), Stopwatch())
    return dataset.with_folds_if_small(dataset.encode(Stopwatch(), wide=True)).corpus


def test_a_held_out_part_is_not_trained_on_and_lies_within_a_larger_one(corpus):
    def judged(count):
        def train(job, part, monitor):
            assert len(part.train) + len(part.validation) == len(corpus.train) + min(
                count, len(corpus.validation)
            )
            lent = part.validation[len(corpus.validation) :]
            assert not set(lent[:, 0]) & set(part.train[:, 0])
            return Result(logits=part.validation[:, 1].astype(np.float32))

        job = Training(candidate=Trees().candidate, budget=Budget(pairs=1, held_out=count), seed=0)
        logits = hold_out(train, job, corpus, Monitor()).logits
        rows = np.flatnonzero(np.isfinite(logits))
        assert logits[rows].tolist() == corpus.judged[rows, 1].tolist() and abs(len(rows) - count) < 20
        return set(rows)

    assert judged(50) < judged(200) < judged(300)


@pytest.mark.parametrize("grouped", [False, True])
def test_no_text_or_group_is_on_both_sides_and_no_epoch_is_added(grouped):
    # Each second text comes with two first texts, and four such pairs share a group.
    numbers = np.arange(1200)
    pairs = Pairs(
        [f"first {number}" for number in numbers],
        [f"second {number // 2}" for number in numbers],
        (numbers % 2).astype(np.int8),
        groups=numbers // 4 if grouped else None,
    )
    dataset = Dataset.read(DataSettings(data=pairs, embeddings="corpus"), Stopwatch())
    corpus = dataset.with_folds_if_small(dataset.encode(Stopwatch(), wide=True)).corpus

    def ties(rows):
        return {int(corpus.strings[first].split()[1]) // (4 if grouped else 2) for first in rows[:, 0]}

    def train(job, part, monitor):
        lent = part.validation[len(corpus.validation) :]
        assert len(lent) > 100 and not ties(lent) & ties(part.train)
        assert job.budget.pairs == 4 * len(part.train)
        return Result(logits=np.zeros(len(part.validation), np.float32))

    budget = Budget(pairs=4 * len(corpus.train), held_out=200)
    hold_out(train, Training(candidate=Trees().candidate, budget=budget, seed=0), corpus, Monitor())


def test_unlike_members_are_weighed_on_the_pairs_that_both_answered():
    random = np.random.default_rng(0)
    targets = random.integers(2, size=3000)
    cheap, costly = (strength * (targets - 0.5) + random.normal(size=3000) for strength in (1, 2))
    costly[500:] = np.nan
    finalists = Finalists(np.array([cheap, costly]), targets)
    alone, both = finalists.grow(2, first=[1])
    assert both.loss < alone.loss < finalists.ensemble([0]).loss
    assert both.weights[1] == pytest.approx(2 * both.weights[0], rel=0.35)


def test_a_training_leaves_the_time_that_its_scoring_will_take(corpus):
    class Slow:
        """A feed, a learner and a clock. Its first step compiles for 20 s, and a pair takes 0.1 s."""

        now, rates = 0.0, ()

        def __init__(self):
            self.corpus = corpus

        def __call__(self):
            return self.now

        def step(self, batch, targets, rate):
            self.now += 0.1 * len(targets) + 20 * (not self.rates)
            self.rates += (rate,)
            return 1.0

        def score(self, predict, pairs):
            self.now += SCORING_COST * 0.1 * len(pairs)
            return np.zeros(len(pairs), np.float32)

        def epoch(self, most, size):
            return np.array_split(corpus.train, len(corpus.train) // size)

        batch_size = for_training = predict = staticmethod(lambda value: value)
        checkpoint = bytes

    slow = Slow()
    budget = Budget(pairs=10**6, seconds=100, validation_pairs=100, held_out=100, reserved_pairs=400)
    fit(slow, slow, Recipe(batch_size=4), budget, Monitor(clock=slow))
    assert slow.now + SCORING_COST * 0.1 * 400 == pytest.approx(100, abs=1)
    assert slow.rates[2] < max(slow.rates) / 2 and slow.rates[-1] < max(slow.rates) / 20
