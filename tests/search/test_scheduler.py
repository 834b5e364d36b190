import math
from collections import Counter

import pytest

from anas.dataset.corpus import DataProfile
from anas.runs.jobs import Result
from anas.runs.journal import Journal
from anas.runs.trials import candidate_rows
from anas.search.plans.full import FullTraining
from anas.search.plans.rungs import Rungs
from anas.search.space_files import load_space
from anas.search.strategies import STRATEGIES, strategy_named
from harness.replay import replay

PLAN = Rungs(load_space("paper"), DataProfile(pairs=10_000), epochs=30)
PACE = 4096


def pretend(job):
    """Shallow networks with little dropout are best, and 4096 pairs take a second."""
    candidate, budget = job.candidate, job.budget
    pairs = int(min(budget.pairs, (budget.seconds or math.inf) * PACE))
    score = 1 - candidate["blocks"] / 50 - candidate["dropout"] / 50
    return Result(score=score, steps=pairs // 128, pairs_seen=pairs, seconds=pairs / PACE, pace=PACE)


def search(path, limit=math.inf, strategy="grid-random", candidates=80, **options):
    journal = Journal(path / "journal.jsonl")
    if journal.limit != limit:
        journal.open_round(limit, journal.elapsed)
    chosen = strategy_named(strategy)(load_space("paper"), candidates=candidates, seed=0)
    options = {"plan": PLAN, "perform": pretend} | options
    return replay(strategy=chosen, journal=journal, deadline=limit, **options)


def per_rung(scheduler):
    return list(Counter(trial.rung for trial in scheduler.journal.trials).values())


@pytest.mark.parametrize("workers", [1, 3, 50])
def test_without_a_limit_each_rung_keeps_a_quarter_and_the_best_wins(tmp_path, workers):
    scheduler = search(tmp_path, workers=workers)
    assert per_rung(scheduler) == [80, 20, 5, 2]
    winner = scheduler.standings.leaders()[0]
    assert winner.result.pairs_seen == 300_000
    assert winner.score == max(trial.score for trial in scheduler.journal.trials)


def test_deeper_stacks_get_a_second_chance(tmp_path):
    promoted = search(tmp_path).standings.entered[1]
    # By score alone, the twenty places would go to the five shallowest depths.
    assert len({candidate["blocks"] for candidate in promoted}) > 5


@pytest.mark.parametrize("workers", [1, 2, 16])
@pytest.mark.parametrize("limit", [40, 120, 600])
def test_a_limit_is_kept_and_leaves_time_for_the_final_training(tmp_path, limit, workers):
    scheduler = search(tmp_path, limit, candidates=2000 // workers * 2, workers=workers)
    assert 0.95 * limit - 16 <= scheduler.journal.elapsed <= limit
    winner = scheduler.standings.leaders()[0]
    assert winner.rung == PLAN.final
    assert winner.result.seconds >= min(0.25 * limit, 300_000 / PACE)


def test_the_first_rung_takes_longer_where_that_covers_every_candidate(tmp_path):
    assert per_rung(search(tmp_path, 200))[0] == 80


def test_a_search_that_is_late_still_trains_one_candidate(tmp_path):
    assert per_rung(search(tmp_path, 0.001)) == [1]


def test_a_candidate_that_fails_late_ranks_nowhere(tmp_path):
    def perform(job):
        if job.candidate["blocks"] == 0 and job.budget.pairs > 4096:
            return Result(error="FloatingPointError", seconds=1)
        return pretend(job)

    scheduler = search(tmp_path, perform=perform)
    assert [trial.candidate["blocks"] for trial in scheduler.standings.leaders()] == [1, 1]
    rows = candidate_rows(scheduler.journal.trials, 10_000)
    assert Counter(row["status"] for row in rows) == {"trained": 76, "failed": 4}
    assert all(row["score"] is None for row in rows if row["status"] == "failed")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_stopping_after_every_few_trials_changes_nothing(tmp_path, strategy):
    (whole := tmp_path / "whole").mkdir()
    expected = search(whole, strategy=strategy, candidates=40).journal
    for _ in range(len(expected.trials) // 7 + 1):
        resumed = search(tmp_path, strategy=strategy, candidates=40, stop=lambda trial: trial.number % 7 == 6)
    assert [trial.job for trial in resumed.journal.trials] == [trial.job for trial in expected.trials]


def test_more_time_tries_new_candidates_and_trains_the_best_for_longer(tmp_path):
    first = search(tmp_path, 60, candidates=2000)
    second = search(tmp_path, 600, candidates=2000)
    assert len(second.standings.tried) > 5 * len(first.standings.tried)
    assert max(trial.result.pairs_seen for trial in second.standings.leaders()) == 300_000
    halving = [trial.job for trial in second.journal.trials if trial.rung < PLAN.final]
    assert len(halving) == len(set(halving))


def test_the_published_protocol_trains_every_candidate_in_full(tmp_path):
    trials = search(
        tmp_path, candidates=7, plan=FullTraining(PLAN.space, DataProfile(pairs=1000), epochs=50)
    ).journal.trials
    assert [(trial.job.budget.pairs, trial.job.budget.batch_size) for trial in trials] == [(50_000, None)] * 7


def test_a_final_training_that_lost_its_time_does_not_win(tmp_path):
    scheduler = search(tmp_path, 120, perform=lambda job: pretend(job.late_by(1000)))
    assert scheduler.standings.scores[PLAN.final]
    assert scheduler.standings.leaders()[0].rung < PLAN.final
