from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit

from anas.labelling.clusters import DIFFERENT, SAME, UNSURE, Clusters
from anas.labelling.learner import Learner, Pool
from anas.labelling.logistic import Logistic
from anas.labelling.marks import marked


class World:
    """Pairs with no text in common. Duplicates are rare, and the similarity alone does not tell them."""

    def __init__(self, seed, size=4000):
        random = np.random.default_rng(seed)
        self.features = random.random((size, 5), np.float32)
        self.labels = random.random(size) < expit(self.features @ [15, 15, -15, 0, 0] - 17)
        self.pool = Pool(2 * np.arange(size), 2 * np.arange(size) + 1, self.features)

    def learner(self, asked):
        answers = [(2 * pair, 2 * pair + 1, int(self.labels[pair])) for pair in asked]
        return Learner(self.pool, answers, self.features[asked])

    def ask(self, count):
        asked = []
        while len(asked) < count:
            asked.append(self.learner(asked).next_pair())
        return asked

    def figures(self, learner, pairs=slice(None)):
        called, labels = learner.probabilities()[pairs] >= learner.threshold, self.labels[pairs]
        return (called & labels).sum() / np.array([called.sum(), labels.sum()])


def test_chosen_questions_teach_more_than_twice_as_many_random_ones():
    gains = []
    for world in map(World, range(4)):
        chosen, drawn = (world.figures(world.learner(asked)) for asked in (world.ask(60), list(range(120))))
        gains.append(chosen.prod() - drawn.prod())
    assert np.mean(gains) > 0


def test_the_estimate_is_of_all_pairs_and_not_of_the_hard_ones_asked():
    assert World(0).learner(World(0).ask(10)).estimate is None
    errors, errors_of_the_asked = [], []
    for world in map(World, range(4)):
        learner = world.learner(asked := world.ask(150))
        errors.append(abs([each.middle for each in learner.estimate] - world.figures(learner)))
        errors_of_the_asked.append(abs(world.figures(learner, asked) - world.figures(learner)))
    assert np.mean(errors) < min(0.1, np.mean(errors_of_the_asked) / 2)


def test_it_says_when_answers_stop_helping():
    world = World(1)
    asked = world.ask(400)
    assert not world.learner(asked[:100]).has_settled and world.learner(asked).has_settled


@pytest.mark.parametrize("seed", range(5))
def test_no_question_follows_from_earlier_answers(seed):
    random = np.random.default_rng(seed)
    kinds, pairs = random.integers(4, size=12), np.array(list(combinations(range(12), 2)))
    pool, answers = Pool(*pairs.T, random.random((len(pairs), 2), np.float32)), []
    same, different = np.eye(12, dtype=bool), np.zeros((12, 12), bool)
    while (pair := Learner(pool, answers, np.zeros((len(answers), 2), np.float32)).next_pair()) is not None:
        a, b = pairs[pair].tolist()
        assert not (same | same @ different @ same)[a, b]
        answers.append((a, b, int(kinds[a] == kinds[b])))
        (same if kinds[a] == kinds[b] else different)[[a, b], [b, a]] = True
        same = same @ same @ same
    assert (same | same @ different @ same).all()


def test_an_unsure_pair_teaches_nothing_and_does_not_come_back():
    world = World(0, size=1)
    learner = Learner(world.pool, [(0, 1, UNSURE)], world.features)
    assert learner.next_pair() is None and learner.probabilities() == world.learner([]).probabilities()


def test_of_answers_that_contradict_each_other_the_oldest_gives_way():
    assert Clusters([(1, 2, SAME), (2, 3, SAME), (1, 3, DIFFERENT)]).overruled == {0}
    assert Clusters([(1, 3, DIFFERENT), (1, 2, SAME), (2, 3, SAME)]).overruled == {0}


def test_held_out_logits_are_those_of_a_fit_without_the_row():
    random = np.random.default_rng(0)
    features, labels = random.normal(size=(80, 4)), random.integers(2, size=80)
    prior = Logistic(np.zeros(4), np.eye(4))
    refits = [
        prior.fit(np.delete(features, n, 0), np.delete(labels, n)).logits(features)[n] for n in range(80)
    ]
    assert prior.fit(features, labels).held_out_logits(features, labels) == pytest.approx(refits, abs=0.02)


@pytest.mark.parametrize(
    ("text", "other", "differing"),
    [
        ("Take 2.5 mg at the Café, twice daily", "take 5.2 mg at the cafe", ["2.5", "twice daily"]),
        ("如何学习围棋", "如何学习象棋", ["围"]),
        ("لا يعمل الزر", "يعمل الزر", ["لا"]),
        pytest.param("word " * 9000, "word", [], id="long"),
    ],
)
def test_marks_cover_the_text_and_show_what_the_other_lacks(text, other, differing):
    runs = marked(text, other)
    assert "".join(run for run, _ in runs) == text
    assert [run for run, differs in runs if differs] == differing
