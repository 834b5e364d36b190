import math
from dataclasses import replace
from statistics import median

import pytest

from anas.data import catalogue
from anas.dataset.corpus import DataProfile
from anas.runs.jobs import Budget, Result, Training
from anas.runs.journal import Journal
from anas.search.plans.turns import LONGEST_TURN, Turns
from anas.search.pretrained import Resources, affordable_space, student_for
from anas.search.space_files import load_space
from anas.search.strategies import STRATEGIES, strategy_named
from anas.tools.clock import Stopwatch
from harness.replay import replay

LARGE = DataProfile(pairs=300_000)
MIDDLING = DataProfile(pairs=25_000)
WORDS = load_space("wide", only=["words"])
DEFAULT = load_space("wide").suited_to(LARGE)
TRANSFORMER_SPEED = 8


def resources(seconds, speed=TRANSFORMER_SPEED):
    return Resources(
        data=LARGE,
        seconds=seconds,
        speed=speed,
        scoring_speed=3,
        folds=0,
        validation_pairs=18_000,
        delivery_pairs=36_000,
        has_model=lambda name: True,
        beside_networks=True,
    )


def turns(space, data, limit=math.inf):
    return Turns(space.started_on(data), data, 50, 0.005, resources(limit) if space.pretrained else None)


def search(path, plan, limit, quality=lambda each: 0.9, *, strategy="guided", workers=2, candidates=800):
    def perform(job):
        speed = TRANSFORMER_SPEED if job.budget.held_out else 1
        pace = speed / plan.cost(job.candidate)
        pairs = int(min(job.budget.pairs, (job.budget.seconds or math.inf) * pace))
        score = quality(job.candidate)
        return Result(score=score, steps=99, pairs_seen=pairs, seconds=pairs / pace, pace=pace)

    journal = Journal(path / "journal.jsonl")
    journal.open_round(limit, journal.elapsed)
    chosen = strategy_named(strategy)(plan.space, candidates=candidates, seed=0)
    return replay(
        strategy=chosen, journal=journal, deadline=limit, plan=plan, perform=perform, workers=workers
    )


def end_of(trial):
    return trial.started + trial.result.seconds


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_newcomers_follow_the_starters_and_lead_if_they_are_better(tmp_path, strategy):
    plan = turns(WORDS, MIDDLING)
    starters = plan.space.starters
    scheduler = search(tmp_path, plan, 900, lambda each: 0.8 if each in starters else 0.9, strategy=strategy)
    trials = scheduler.journal.trials
    assert tuple(trial.candidate for trial in trials[: len(starters)]) == starters
    assert len(trials) > 2 * len(starters)
    assert scheduler.standings.leaders()[0].candidate not in starters
    assert len({trial.job.seed for trial in trials}) == len(trials)
    assert 0.95 * 900 < max(map(end_of, trials)) <= 900


def test_every_candidate_is_scored_after_its_own_epochs_on_all_validation_pairs(tmp_path):
    trials = search(tmp_path, turns(WORDS, MIDDLING), 900).journal.trials
    assert {(trial.rung, trial.job.budget.validation_pairs) for trial in trials} == {(0, None)}
    assert all(trial.result.pairs_seen == trial.candidate["epochs"] * MIDDLING.pairs for trial in trials[:6])


def test_a_newcomer_takes_little_longer_than_the_median_starter(tmp_path):
    trials = search(tmp_path, turns(WORDS, MIDDLING), 900).journal.trials
    usual = median(trial.result.seconds for trial in trials[:6])
    assert max(trial.job.budget.seconds for trial in trials[6:]) < LONGEST_TURN * (usual + 7)


def test_most_newcomers_differ_from_every_starter_in_many_settings(tmp_path):
    plan = turns(WORDS, MIDDLING)
    newcomers = [trial.candidate for trial in search(tmp_path, plan, 300).journal.trials[6:]]

    def changes(candidate):
        own = candidate.settings.items()
        return min(len(own - starter.settings.items()) for starter in plan.space.starters)

    assert median(map(changes, newcomers)) > 5


def test_a_short_search_spends_its_time_on_the_first_starters(tmp_path):
    plan = turns(WORDS, LARGE)
    trials = search(tmp_path, plan, 60).journal.trials
    assert tuple(trial.candidate for trial in trials) == plan.space.starters[:2]


def test_a_family_that_is_far_behind_gets_turns_for_its_starters_alone(tmp_path):
    plan = turns(load_space("wide", only=["trees", "words"]), MIDDLING)
    trials = search(tmp_path, plan, 900, lambda each: 0.8 if each.family == "trees" else 0.9).journal.trials
    trees = {trial.candidate for trial in trials if trial.candidate.family == "trees"}
    assert trees == {each for each in plan.space.starters if each.family == "trees"}


def test_the_best_network_of_each_kind_stays_a_finalist(tmp_path):
    plan = turns(WORDS, MIDDLING)
    scheduler = search(tmp_path, plan, 900, lambda each: 0.9 if each["alignments"] else 0.8)
    assert any(not trial.candidate["alignments"] for trial in scheduler.standings.leaders())


def test_without_a_time_limit_it_ends_when_the_scores_stop_rising(tmp_path):
    plan = turns(WORDS, MIDDLING)
    trials = search(tmp_path, plan, math.inf).journal.trials
    assert len(plan.space.starters) < len(trials) < 2 * plan.patience
    assert not any(trial.job.budget.seconds for trial in trials)


def test_one_transformer_trains_beside_the_networks_for_the_whole_time(tmp_path):
    plan = turns(DEFAULT, LARGE, 1800)
    scheduler = search(tmp_path, plan, 1800, lambda each: 0.9 if each.family == "words" else 0.8)
    [transformer] = [trial for trial in scheduler.journal.trials if trial.candidate.family != "words"]
    assert transformer.number == 1
    assert transformer.candidate["model"] == catalogue.DEBERTA
    assert transformer.result.seconds > 1790
    assert transformer in scheduler.standings.leaders()
    assert 60 < plan.delivery_seconds < 180


def test_a_starter_of_many_epochs_takes_a_turn_that_has_time_for_two(tmp_path):
    plan = turns(WORDS, LARGE)
    first, second = plan.space.starters[:2]
    epochs_of_work = first["epochs"] * plan.cost(first) + 2 * plan.cost(second)
    trials = search(tmp_path, plan, LARGE.pairs * epochs_of_work + 5, workers=1).journal.trials
    assert second["epochs"] == 10
    assert [trial.candidate for trial in trials] == [first, second]


def test_on_a_lone_worker_the_transformer_leaves_half_of_the_time(tmp_path):
    trials = search(tmp_path, turns(DEFAULT, LARGE, 1800), 1800, workers=1).journal.trials
    assert [trial.candidate.family for trial in trials[:3]] == ["words", "cross-encoder", "words"]
    assert trials[1].result.seconds == pytest.approx((1800 - trials[1].started) / 2, abs=2)


def test_the_transformer_counts_among_the_candidates(tmp_path):
    trials = search(tmp_path, turns(DEFAULT, LARGE, 1800), 1800, candidates=1).journal.trials
    assert [trial.candidate.family for trial in trials] == ["words"]


@pytest.mark.parametrize(
    ("seconds", "speed", "families"),
    [(1800, 8, {"words", "cross-encoder"}), (200, 8, {"words"}), (1800, 0.5, {"words"})],
)
def test_cost_decides_on_a_transformer_for_large_data(seconds, speed, families):
    assert affordable_space(DEFAULT, resources(seconds, speed), Stopwatch()).families.keys() == families


def test_transformers_get_the_time_on_large_data_only_where_they_are_alone():
    assert load_space("wide").fine_tunes_first(MIDDLING)
    assert load_space("wide", only=["cross-encoder"]).fine_tunes_first(LARGE)
    assert not DEFAULT.fine_tunes_first(LARGE)
    assert not WORDS.fine_tunes_first(MIDDLING)
    assert student_for(DEFAULT, resources(1800)) is None


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_run_that_began_with_short_trials_goes_on_above_them(tmp_path, strategy):
    plan = turns(WORDS, MIDDLING)
    journal = Journal(tmp_path / "journal.jsonl")
    journal.open_round(100, 0)
    outside = [plan.space.starters[0].replace(width=32, blocks=blocks) for blocks in range(8)]
    for candidate in [*plan.space.starters, *outside]:
        job = Training(candidate=candidate, budget=Budget(pairs=4096, validation_pairs=2048), seed=0)
        journal.settle(journal.start(0, job, 1), Result(score=0.99 + candidate["blocks"] / 1e4, pace=1e4), 2)

    scheduler = search(tmp_path, plan, 900, strategy=strategy)
    later = scheduler.journal.trials[len(journal.trials) :]
    assert tuple(trial.candidate for trial in later[:6]) == plan.space.starters
    assert len(later) > 6
    assert set(scheduler.standings.leaders()) <= set(later)


def test_a_resumed_trial_keeps_its_turn_as_far_as_the_deadline_allows(tmp_path):
    scheduler = search(tmp_path, turns(WORDS, LARGE), 1800)
    trial = scheduler.journal.trials[0]
    scheduler.clock = lambda: 0
    assert scheduler.job_to_resume(trial) == trial.job
    scheduler.clock = lambda: 1750
    assert scheduler.job_to_resume(trial).budget == replace(trial.job.budget, seconds=48)
