import math
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from anas import AnasError
from anas.ranking import LEARNERS
from anas.search.space_files import load_space
from anas.search.strategies import STRATEGIES, Evidence, strategy_named

PAPER = load_space("paper")
FIXED = {"base": "paper", "blocks": 1, "units": 8, "dropout": 0.1, "learning_rate": 0.01, "batch_size": 64}
TWELVE = load_space(
    FIXED | {"blocks": [4, 0], "learning_rate": [0.1, 0.001, 0.01], "schedule": ["constant", "linear"]}
)


def quality(candidate):
    if candidate["learning_rate"] > 0.05:
        return -math.inf
    return (
        -((math.log10(candidate["learning_rate"]) + 2.5) ** 2)
        - abs(candidate["blocks"] - 5) / 5
        - candidate["dropout"]
    )


def play(strategy, *, score=quality, workers=1, rung=0, last=False, promoted=(), tried=()):
    """Run one rung to its end, and return each proposal with the evidence that led to it."""
    scores, running, steps = {each: score(each) for each in promoted}, [], {}
    while True:
        evidence = Evidence(rung=rung, last=last, scores=dict(scores), tried={*tried, *steps})
        if (candidate := strategy.propose(evidence)) is None:
            return steps
        assert candidate not in evidence.tried
        steps[candidate] = evidence
        running.append(candidate)
        if len(running) == workers:
            finished = running.pop(len(steps) % workers)
            scores[finished] = score(finished)


def typical_quality(candidates):
    return np.median([quality(candidate) for candidate in candidates])


@pytest.mark.parametrize("name", STRATEGIES)
class TestEveryStrategy:
    def test_it_stays_within_the_space_and_the_number_of_candidates(self, name):
        space = load_space({"base": "paper", "units": [8, 16], "dropout": {"low": 0.2, "high": 0.3}})
        proposed = play(strategy_named(name)(space, candidates=30, seed=0), workers=3, last=True)
        assert len(proposed) == (20 if name == "guided" else 30)
        assert all(each["units"] in (8, 16) and 0.2 <= each["dropout"] <= 0.3 for each in proposed)

    def test_a_new_object_proposes_the_same_from_the_same_evidence(self, name):
        strategy = strategy_named(name)(PAPER, candidates=30, seed=0)
        for candidate, evidence in reversed(list(play(strategy, workers=3, last=True).items())[1::2]):
            assert strategy_named(name)(PAPER, candidates=30, seed=0).propose(evidence) == candidate
            assert strategy.propose(evidence) == candidate

    def test_it_tries_every_family_and_keeps_to_each_ones_space(self, name):
        space = load_space("wide", only=["words", "trees", "features"])
        proposed = play(
            strategy_named(name)(space, candidates=64, seed=0),
            score=lambda each: len(each.settings),
            last=True,
        )
        assert {each.family for each in proposed} == space.families.keys()
        assert all(space.nearest(each) == each for each in proposed)

    def test_another_seed_tries_other_candidates(self, name):
        first, second = (play(strategy_named(name)(PAPER, candidates=5, seed=seed)) for seed in (0, 1))
        assert not first.keys() & second.keys()

    @pytest.mark.parametrize(("space", "size"), [(TWELVE, 12), (load_space(FIXED), 1)])
    def test_it_ends_when_the_space_is_used_up(self, name, space, size):
        assert len(play(strategy_named(name)(space, candidates=100, seed=0), last=True)) == size

    @pytest.mark.parametrize(
        "options", [{"score": lambda _: -math.inf}, {"score": lambda _: 0.5}, {"workers": 99}]
    )
    def test_it_goes_on_with_nothing_to_learn_from(self, name, options):
        assert len(play(strategy_named(name)(PAPER, candidates=16, seed=0), **options)) == 16

    def test_it_adds_nothing_to_a_middle_rung(self, name):
        strategy = strategy_named(name)(PAPER, candidates=100, seed=0)
        tried = play(strategy_named("random")(PAPER, candidates=8, seed=0))
        assert not play(strategy, rung=1, promoted=tried, tried=tried)


def test_grid_random_covers_the_depths_evenly_at_every_point():
    strategy = strategy_named("grid-random")(PAPER, candidates=2000, seed=0)
    depths = Counter(dict.fromkeys(range(20), 0))
    for candidate in play(strategy, score=lambda _: 0.5, workers=2001):
        depths[candidate["blocks"]] += 1
        assert max(depths.values()) - min(depths.values()) <= 1
    assert strategy.generated == 2000
    assert depths == dict.fromkeys(range(20), 100)


@pytest.mark.parametrize("name", ["guided", "evolution", "tpe"])
def test_later_proposals_are_far_better_than_random_ones(name):
    proposed = list(play(strategy_named(name)(PAPER, candidates=160 if name == "guided" else 40, seed=0)))
    random = play(strategy_named("random")(PAPER, candidates=400, seed=0))
    assert typical_quality(proposed[20:]) > typical_quality(random) + 0.8


@pytest.mark.parametrize("learner", LEARNERS)
def test_guided_picks_a_better_quarter_of_the_grid_with_a_predictor(learner):
    picked, unguided = (
        play(strategy_named("guided")(PAPER, candidates=80, seed=0, predictor=each))
        for each in (learner, None)
    )
    grid = list(play(strategy_named("grid-random")(PAPER, candidates=80, seed=0)))
    assert len(picked) == len(unguided) == 20 and picked.keys() < set(grid)
    assert typical_quality(picked) > typical_quality(unguided) + 0.3


def test_guided_evolves_a_few_offspring_near_the_best_on_the_last_rung():
    strategy = strategy_named("guided")(PAPER, candidates=2000, seed=0)
    tried = strategy.pool[:60]
    promoted = sorted(tried, key=quality)[-4:]
    offspring = play(strategy, rung=2, last=True, promoted=promoted, tried=tried, workers=2)
    assert len(offspring) == 16
    assert max(map(quality, offspring)) > max(map(quality, promoted))


def test_guided_evolves_towards_the_end_of_an_only_rung():
    strategy = strategy_named("guided")(PAPER, candidates=2000, seed=0)
    scores = {candidate: quality(candidate) for candidate in strategy.pool[:21]}
    early, late = (
        strategy.propose(Evidence(rung=0, last=True, scores=scores, tried=scores.keys(), progress=progress))
        for progress in (0.3, 0.9)
    )
    assert early in strategy.pool
    assert late is not None and late not in strategy.pool


def test_bad_names_list_the_choices():
    with pytest.raises(AnasError, match="one of guided, grid-random, evolution, random, tpe"):
        strategy_named("grid")(PAPER, candidates=5, seed=0)
    with pytest.raises(AnasError, match="one of svm, gbdt, tree, forest"):
        strategy_named("guided")(PAPER, candidates=5, seed=0, predictor="knn")


def test_the_yardsticks_print_nothing():
    code = """
from anas.search.space_files import load_space
from anas.search.strategies import Evidence, strategy_named
for name in ("grid-random", "random", "tpe"):
    strategy = strategy_named(name)(load_space("paper"), candidates=5, seed=0)
    strategy.propose(Evidence(rung=0, last=False, scores={}, tried=set()))
print("done")
"""
    finished = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (finished.stdout, finished.stderr) == ("done\n", "")
