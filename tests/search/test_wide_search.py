import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from anas.dataset.corpus import DataProfile
from anas.families.networks.families import WordNetwork
from anas.families.transformers.cross_encoder import CrossEncoder
from anas.runs.jobs import Result
from anas.runs.journal import Journal
from anas.search.plans.folds import Folds
from anas.search.plans.turns import Turns
from anas.search.pretrained import pretrained_starters
from anas.search.settings import SearchSettings
from anas.search.space_files import load_space
from anas.search.strategies import Evidence, strategy_named
from anas.search.strategies.guided import Guided
from harness.replay import replay

PAIRS = 300_000
LARGE, MIDDLING, SMALL = (DataProfile(pairs=pairs) for pairs in (PAIRS, 20_000, 2000))
WIDE = load_space("wide", only=["features", "trees", "words"])


def cost(candidate):
    return WIDE.configure(candidate).cost(LARGE)


def folds(noise):
    return Folds(WIDE.started_on(SMALL), SMALL, 50, noise=noise)


def pretending(quality):
    def perform(job):
        pace = 1 / cost(job.candidate)
        pairs = int(min(job.budget.pairs, (job.budget.seconds or math.inf) * pace))
        return Result(
            score=quality(job.candidate), steps=99, pairs_seen=pairs, seconds=pairs / pace, pace=pace
        )

    return perform


def search(path, limit, plan, quality, strategy="guided"):
    journal = Journal(path / "journal.jsonl")
    journal.open_round(limit, 0)
    chosen = strategy_named(strategy)(plan.space, candidates=400, seed=0)
    perform = pretending(quality)
    return replay(strategy=chosen, journal=journal, deadline=limit, plan=plan, perform=perform, workers=2)


@pytest.mark.parametrize("data", [LARGE, MIDDLING, SMALL])
def test_the_wide_space_holds_the_starters_and_the_paper_space(data):
    starters = [each.candidate for own in WIDE.families.values() for each in own.family.starters(data)]
    assert [WIDE.nearest(each) for each in starters] == starters
    drawn = load_space("paper").draw(np.random.default_rng(0)).replace(epochs=30)
    assert WIDE.nearest(drawn) == drawn


@pytest.mark.parametrize("pairs", [10_000, 20_000, 39_000, 50_001, PAIRS])
def test_word_starters_take_enough_steps(pairs):
    starters = WordNetwork.starters(DataProfile(pairs=pairs))
    assert min(pairs * each.epochs / each.batch_size for each in starters) > 200


@pytest.mark.parametrize("data", [LARGE, MIDDLING])
def test_plenty_of_pairs_narrow_the_space_of_word_networks_around_their_starters(data):
    space = load_space("wide", only=["words"]).started_on(data)
    assert list(space.starters) == [each.candidate for each in WordNetwork.starters(data)]
    drawn = [space.draw(np.random.default_rng(seed)) for seed in range(30)]
    assert all(each["symmetric"] and each["blocks"] <= 3 for each in drawn)
    assert not any(map(WIDE.lacks, drawn))
    assert space.lacks(drawn[0].replace(blocks=9))


def test_the_papers_space_stays_whole_on_plenty_of_pairs():
    space = load_space("paper")
    assert pretrained_starters(space, LARGE) == []
    plan = SearchSettings(time=600).plan(space, SimpleNamespace(profile=LARGE))
    assert plan.space.families["words"].values("blocks") == list(range(20))


def test_starters_obey_a_space_file():
    space = load_space({"base": "wide", "width": [16, 40], "blocks": 3, "units": {"low": 8, "high": 20}})
    starters = space.started_on(LARGE).starters
    assert {(each["width"], each["blocks"], each["units"]) for each in starters} == {(40, 3, 20)}


def test_every_family_gets_a_turn_and_keeps_a_leader(tmp_path):
    def quality(candidate):
        return 0.9 if candidate.family == "features" else 0.8

    plan = Turns(WIDE.started_on(MIDDLING), MIDDLING, 50, noise=0.01)
    for own in (plan, folds(noise=0.0)):
        (folder := tmp_path / own.stage(0)).mkdir()
        leaders = search(folder, 600, own, quality).standings.leaders()
        assert {trial.candidate.family for trial in leaders} == {"features", "trees", "words"}


def test_guided_picks_the_same_from_the_same_evidence():
    space = WIDE.started_on(SMALL)
    strategy = Guided(space, candidates=200, seed=0)
    scores = {}
    for number in range(len(space.starters) + 6):
        evidence = Evidence(rung=0, last=True, scores=dict(scores), tried=set(scores))
        candidate = strategy.propose(evidence)
        assert candidate not in scores and space.nearest(candidate) == candidate
        assert Guided(space, candidates=200, seed=0).propose(evidence) == candidate
        scores[candidate] = 0.7 + 0.01 * (number % 5)


def test_the_predictor_steers_guided_after_the_starters():
    space = load_space("wide", only=["trees"]).started_on(SMALL)

    def mean_leaves(predictor, sign):
        strategy = Guided(space, candidates=400, seed=0, predictor=predictor)
        scores = {}
        for _ in range(30):
            candidate = strategy.propose(Evidence(rung=0, last=True, scores=dict(scores), tried=set(scores)))
            scores[candidate] = sign * math.log(candidate["leaves"])
        return np.mean([math.log(each["leaves"]) for each in list(scores)[10:]])

    assert mean_leaves("svm", 1) > mean_leaves(None, 1)
    assert mean_leaves("svm", -1) < mean_leaves(None, -1)


@pytest.mark.parametrize(("gain", "stops_early"), [(0.0001, True), (0.002, False)])
def test_cross_validation_stops_when_gains_are_within_the_noise(tmp_path, gain, stops_early):
    plan = folds(noise=0.01)
    scores = iter(0.5 + gain * np.arange(1000))
    scheduler = search(tmp_path, 100, plan, lambda each: float(next(scores)))
    assert (len(scheduler.journal.trials) < 2 * plan.patience) == stops_early
    assert len(scheduler.journal.trials) > 2 * len(plan.space.starters)


def test_no_offspring_differs_only_in_parts_that_it_does_not_have(tmp_path):
    plan = folds(noise=0.0)
    scheduler = search(
        tmp_path, 30, plan, lambda each: 0.9 - each.settings.get("blocks", 9) / 100 - (each.family == "words")
    )
    linear = [WIDE.configure(each) for each in scheduler.standings.tried if each.family == "features"]
    linear = [each for each in linear if not each.blocks]
    assert len(linear) > 15 and len({each.canonical for each in linear}) >= len(linear) - 2
    assert linear[0].canonical == replace(linear[0], dropout=0.4, units=9).canonical


@pytest.mark.parametrize("data", [LARGE, MIDDLING])
def test_on_plenty_of_pairs_deberta_learns_well_below_the_rate_that_wrecks_it(data):
    first = CrossEncoder.starters(data)[0]
    # In batches of 32, a rate of 0.002 took its AUC on Quora from 0.95 down to between 0.93 and 0.78.
    assert first.learning_rate * math.sqrt(32 / first.batch_size) < 0.001
