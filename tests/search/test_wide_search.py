import math
from dataclasses import replace

import numpy as np
import pytest

from anas.runs.blueprint import Blueprint
from anas.runs.jobs import Result
from anas.runs.journal import Journal
from anas.search.built_in import SMALL_DATA_STARTERS, STARTERS
from anas.search.cost import rough_seconds
from anas.search.ladder import CrossValidation, WideLadder
from anas.search.space import Space, load_space
from anas.search.strategies import STRATEGIES, make_strategy
from benchmarks.replay import replay

PAIRS = 300_000
WIDE = load_space("wide")


def cost(blueprint):
    return rough_seconds(blueprint, 300, 1)


def pretending(quality):
    def perform(job):
        pace = 1 / cost(job.blueprint)
        pairs = int(min(job.budget.pairs, (job.budget.seconds or math.inf) * pace))
        return Result(
            score=quality(job.blueprint), steps=99, pairs_seen=pairs, seconds=pairs / pace, pace=pace
        )

    return perform


def search(path, limit, ladder, starters, quality, strategy="guided"):
    journal = Journal(path / "journal.jsonl")
    journal.open_round(limit, 0)
    chosen = make_strategy(strategy, WIDE.starting_from(starters), candidates=400, seed=0)
    perform = pretending(quality)
    return replay(strategy=chosen, journal=journal, deadline=limit, ladder=ladder, perform=perform, workers=2)


def large_search(path, limit, quality, strategy="guided"):
    ladder = WideLadder.of(PAIRS, 50, cost, STARTERS, 2 * limit)
    trials = search(path, limit, ladder, STARTERS, quality, strategy).journal.trials
    return trials, [trial for trial in trials if trial.rung == ladder.final]


def test_the_wide_space_holds_the_starters_and_the_paper_space():
    assert WIDE.starting_from(STARTERS).starters == STARTERS
    assert WIDE.starting_from(SMALL_DATA_STARTERS).starters == SMALL_DATA_STARTERS
    drawn = replace(load_space("paper").draw(np.random.default_rng(0)), epochs=30)
    assert WIDE.starting_from([drawn]).starters == (drawn,)


def test_starters_obey_a_space_file():
    space = Space.from_dict({"base": "wide", "width": [16, 40], "blocks": 3, "units": {"low": 8, "high": 20}})
    assert {(each.width, each.blocks, each.units) for each in space.starting_from(STARTERS).starters} == {
        (40, 3, 20)
    }


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_starters_come_first_and_reach_the_final_unless_beaten(tmp_path, strategy):
    trials, finals = large_search(tmp_path, 1800, lambda each: 0.9 if each in STARTERS else 0.8, strategy)
    assert [trial.blueprint for trial in trials[: len(STARTERS)]] == list(STARTERS)
    assert len({trial.blueprint for trial in trials}) > 2 * len(STARTERS)
    assert [trial.blueprint for trial in finals[:4]] == list(STARTERS[:4])
    assert len({trial.job.seed for trial in finals}) == len(finals)
    assert max(trial.started + trial.result.seconds for trial in finals) <= 1800


def test_a_newcomer_that_beats_the_starters_joins_them(tmp_path):
    _, finals = large_search(tmp_path, 1800, lambda each: 0.8 if each in STARTERS else 0.9)
    assert [trial.blueprint in STARTERS for trial in finals[:3]] == [True, True, False]


def test_a_short_search_spends_its_time_on_the_first_starters(tmp_path):
    _, finals = large_search(tmp_path, 240, lambda each: 0.8 if each in STARTERS else 0.9)
    assert [trial.blueprint for trial in finals] == list(STARTERS[:2])
    assert min(trial.result.seconds for trial in finals) > 140


def test_a_dearer_candidate_sees_fewer_pairs_but_takes_more_work():
    ladder = WideLadder.of(PAIRS, 50, cost, STARTERS, 3600)
    cheap, dear = STARTERS[0], replace(STARTERS[0], width=300)
    pairs = [ladder.budget(0, each).pairs for each in (cheap, dear)]
    assert pairs[0] > 2 * pairs[1] and pairs[0] * cost(cheap) < pairs[1] * cost(dear)
    assert ladder.budget(ladder.final, Blueprint()).pairs == 50 * PAIRS


@pytest.mark.parametrize(("gain", "stops_early"), [(0.0001, True), (0.002, False)])
def test_cross_validation_stops_when_gains_are_within_the_noise(tmp_path, gain, stops_early):
    ladder = CrossValidation.of(2000, 50, cost, SMALL_DATA_STARTERS, noise=0.01)
    scores = iter(0.5 + gain * np.arange(1000))
    scheduler = search(tmp_path, 100, ladder, SMALL_DATA_STARTERS, lambda each: float(next(scores)))
    assert (scheduler.journal.elapsed < 50) == stops_early
    assert len(scheduler.journal.trials) > 2 * len(SMALL_DATA_STARTERS)


def test_no_offspring_differs_only_in_parts_that_it_does_not_have(tmp_path):
    ladder = CrossValidation.of(2000, 50, cost, SMALL_DATA_STARTERS, noise=0.0)
    scheduler = search(tmp_path, 30, ladder, SMALL_DATA_STARTERS, lambda each: 0.9 - each.width / 1000)
    linear = [trial.blueprint for trial in scheduler.journal.trials if trial.blueprint.width == 0]
    assert len(linear) > 15 and len({each.essence for each in linear}) >= len(linear) - 2
    assert linear[0].essence == replace(linear[0], alignments=3, units=9).essence


def test_a_resumed_finalist_keeps_its_turn_as_far_as_the_deadline_allows(tmp_path):
    ladder = WideLadder.of(PAIRS, 50, cost, STARTERS, 3600)
    scheduler = search(tmp_path, 1800, ladder, STARTERS, lambda each: 0.9)
    trial = next(each for each in scheduler.journal.trials if each.rung == ladder.final)
    scheduler.clock = lambda: trial.started + trial.job.budget.seconds
    assert scheduler.job_to_resume(trial) == trial.job
    scheduler.clock = lambda: 1750
    assert scheduler.job_to_resume(trial).budget.seconds == pytest.approx(48)
