import math
from dataclasses import replace

import numpy as np
import pytest

from anas.dataset.corpus import DataProfile
from anas.families.networks.families import WordNetwork
from anas.runs.jobs import Result
from anas.runs.journal import Journal
from anas.search.plans.ensemble_rungs import EnsembleRungs
from anas.search.plans.folds import Folds
from anas.search.space_files import load_space
from anas.search.strategies import STRATEGIES, Evidence, strategy_named
from anas.search.strategies.guided import Guided
from harness.replay import replay

PAIRS = 300_000
LARGE, MIDDLING, SMALL = (DataProfile(pairs=pairs) for pairs in (PAIRS, 20_000, 2000))
WIDE = load_space("wide", only=["features", "trees", "words"])
WORDS = load_space("wide", only=["words"]).started_on(LARGE)
STARTERS = WORDS.starters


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


def large_search(path, limit, quality, strategy="guided"):
    plan = EnsembleRungs(WORDS, LARGE, 50, 2 * limit)
    trials = search(path, limit, plan, quality, strategy).journal.trials
    return trials, [trial for trial in trials if trial.rung == plan.final]


@pytest.mark.parametrize("data", [LARGE, MIDDLING, SMALL])
def test_the_wide_space_holds_the_starters_and_the_paper_space(data):
    starters = [each.candidate for own in WIDE.families.values() for each in own.family.starters(data)]
    assert [WIDE.nearest(each) for each in starters] == starters
    drawn = load_space("paper").draw(np.random.default_rng(0)).replace(epochs=30)
    assert WIDE.nearest(drawn) == drawn


@pytest.mark.parametrize("pairs", [10_000, 30_000, PAIRS])
def test_word_starters_take_enough_steps(pairs):
    starters = WordNetwork.starters(DataProfile(pairs=pairs))
    assert min(pairs * each.epochs / each.batch_size for each in starters) > 200


def test_starters_obey_a_space_file():
    space = load_space({"base": "wide", "width": [16, 40], "blocks": 3, "units": {"low": 8, "high": 20}})
    starters = space.started_on(LARGE).starters
    assert {(each["width"], each["blocks"], each["units"]) for each in starters} == {(40, 3, 20)}


def test_every_family_reaches_the_final_and_keeps_a_leader(tmp_path):
    def quality(candidate):
        return 0.9 if candidate.family == "features" else 0.8

    plan = EnsembleRungs(WIDE.started_on(MIDDLING), MIDDLING, 50, 1200)
    for own in (plan, folds(noise=0.0)):
        (folder := tmp_path / own.stage(0)).mkdir()
        leaders = search(folder, 600, own, quality).standings.leaders()
        assert {trial.candidate.family for trial in leaders} == {"features", "trees", "words"}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_starters_come_first_and_reach_the_final_unless_beaten(tmp_path, strategy):
    trials, finals = large_search(tmp_path, 1800, lambda each: 0.9 if each in STARTERS else 0.8, strategy)
    assert [trial.candidate for trial in trials[: len(STARTERS)]] == list(STARTERS)
    assert len({trial.candidate for trial in trials}) > 2 * len(STARTERS)
    assert [trial.candidate for trial in finals[:4]] == list(STARTERS[:4])
    assert len({trial.job.seed for trial in finals}) == len(finals)
    assert max(trial.started + trial.result.seconds for trial in finals) <= 1800


def test_a_newcomer_that_beats_the_starters_joins_them(tmp_path):
    _, finals = large_search(tmp_path, 1800, lambda each: 0.8 if each in STARTERS else 0.9)
    assert [trial.candidate in STARTERS for trial in finals[:3]] == [True, True, False]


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


def test_a_finalist_that_is_too_slow_for_the_time_left_yields_its_turn_to_the_next(tmp_path):
    def perform(job):
        result = pretending(lambda each: 0.9 if each in STARTERS else 0.8)(job)
        return replace(result, pace=1.0) if job.candidate == STARTERS[0] else result

    journal, plan = Journal(tmp_path / "journal.jsonl"), EnsembleRungs(WORDS, LARGE, 50, 3600)
    journal.open_round(1800, 0)
    strategy = strategy_named("guided")(plan.space, candidates=400, seed=0)
    replay(strategy=strategy, journal=journal, deadline=1800, plan=plan, perform=perform, workers=2)
    finals = [trial.candidate for trial in journal.trials if trial.rung == plan.final]
    assert finals[:3] == list(STARTERS[1:4]) and STARTERS[0] not in finals


def test_a_short_search_spends_its_time_on_the_first_starters(tmp_path):
    _, finals = large_search(tmp_path, 240, lambda each: 0.8 if each in STARTERS else 0.9)
    assert [trial.candidate for trial in finals] == list(STARTERS[:2])
    assert min(trial.result.seconds for trial in finals) > 140


def test_nothing_more_is_tried_where_it_could_get_no_turn_in_the_final(tmp_path):
    trials, finals = large_search(tmp_path, 150, lambda each: 0.8 if each in STARTERS else 0.9)
    assert {trial.candidate for trial in trials} == set(STARTERS[:2])
    assert len(finals) == 2 and max(trial.started for trial in finals) < 15


@pytest.mark.parametrize(("first_pace", "turns"), [(1.0, 1.5), (0.4, 1.7)])
def test_time_that_the_finalists_leave_goes_to_further_starters(tmp_path, first_pace, turns):
    """A machine that is busy at first makes the final seem too short for more than two."""
    plan = EnsembleRungs(WORDS, LARGE, 50, 1200)
    limit = turns * PAIRS * STARTERS[0]["epochs"] * cost(STARTERS[0])

    def perform(job):
        result = pretending(lambda each: 0.9 if each in STARTERS else 0.8)(job)
        return result if job.budget.seconds else replace(result, pace=first_pace * result.pace)

    journal = Journal(tmp_path / "journal.jsonl")
    journal.open_round(limit, 0)
    chosen = strategy_named("guided")(plan.space, candidates=400, seed=0)
    replay(strategy=chosen, journal=journal, deadline=limit, plan=plan, perform=perform, workers=2)
    finals = [trial for trial in journal.trials if trial.rung == plan.final]
    assert len({trial.candidate for trial in finals}) == len(finals) > 2
    assert 0.95 * limit < max(trial.started + trial.result.seconds for trial in finals) <= limit


def test_a_dearer_candidate_sees_fewer_pairs_but_takes_more_work():
    plan = EnsembleRungs(WORDS, LARGE, 50, 3600)
    cheap, costly = STARTERS[0], STARTERS[0].replace(width=300)
    pairs = [plan.budget(0, each).pairs for each in (cheap, costly)]
    assert pairs[0] > 2 * pairs[1] and pairs[0] * cost(cheap) < pairs[1] * cost(costly)
    assert plan.budget(plan.final, WordNetwork().candidate).pairs == 50 * PAIRS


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


def test_a_resumed_finalist_keeps_its_turn_as_far_as_the_deadline_allows(tmp_path):
    plan = EnsembleRungs(WORDS, LARGE, 50, 3600)
    scheduler = search(tmp_path, 1800, plan, lambda each: 0.9)
    trial = next(each for each in scheduler.journal.trials if each.rung == plan.final)
    scheduler.clock = lambda: trial.started + trial.job.budget.seconds
    assert scheduler.job_to_resume(trial) == trial.job
    scheduler.clock = lambda: 1750
    assert scheduler.job_to_resume(trial).budget.seconds == pytest.approx(48)
