"""The plan for pretrained models, on a simulated clock."""

import math
from dataclasses import replace

import pytest

from anas import AnasError, Family, setting
from anas.data import catalogue
from anas.dataset.corpus import DataProfile
from anas.families.registry import Families
from anas.runs.jobs import Result
from anas.runs.journal import Journal
from anas.runs.trials import FIRST_STEPS
from anas.search.plans.fine_tuning import DELIVERY_SET_UPS, FineTuning
from anas.search.pretrained import Resources, affordable_space, pretrained_starters
from anas.search.space_files import load_space
from anas.search.standings import Standings
from anas.search.strategies.guided import Guided
from anas.tools.clock import Stopwatch
from anas.training.trainer import SCORING_COST
from harness.replay import replay

WIDE = load_space("wide")
DATA = DataProfile(pairs=4000, tokens=45)
MEANS = Resources(
    data=DATA,
    seconds=600,
    speed=2,
    folds=4,
    validation_pairs=230,
    delivery_pairs=660,
    has_model=lambda name: True,
)


SET_UP = 2


def search(folder, resources, noise=0.01, space=WIDE, lead=lambda candidate: 0, continued=()):
    plan = FineTuning(space.started_on(resources.data), resources.data, 50, noise, resources, continued)

    def perform(job):
        budget, is_dear = job.budget, job.candidate.family in WIDE.pretrained
        pace = (resources.speed if is_dear else 1) / plan.cost(job.candidate)
        reserved = SCORING_COST * budget.reserved_pairs / pace + budget.reserved_set_ups * SET_UP
        work = budget.pairs * (1 if budget.held_out else 4) / pace + SET_UP
        seconds = min(work, (budget.seconds or math.inf) - reserved)
        score = 0.8 + 0.1 * is_dear + lead(job.candidate)
        return Result(
            score=score, steps=99, seconds=seconds, pace=pace, set_up=SET_UP, pairs_seen=budget.pairs
        )

    journal = Journal(folder / "journal.jsonl")
    journal.open_round(resources.seconds, 0)
    strategy = Guided(plan.space, candidates=400, seed=0)
    return replay(
        strategy=strategy, plan=plan, journal=journal, perform=perform, deadline=resources.seconds
    ).journal


class Slow(Family):
    name = "slow"
    epochs: int = setting(6)

    def cost(self, data):
        return 0.002


@pytest.mark.parametrize(
    ("space", "family"),
    [
        (load_space("wide", Families([Slow])), "slow"),
        (load_space("wide", Families([Slow]), only=["trees", "slow", "cross-encoder"]), "slow"),
        (load_space("wide", only=["words", "cross-encoder"]), "words"),
    ],
)
def test_a_family_that_the_user_asked_for_is_tried_beside_the_transformer(tmp_path, space, family):
    trials = search(tmp_path, replace(MEANS, seconds=150), space=space).trials
    assert {family, "cross-encoder"} <= {trial.candidate.family for trial in trials}


def pretrained_trials(journal):
    return [
        trial for trial in journal.trials if trial.rung == 0 and trial.candidate.family in WIDE.pretrained
    ]


def test_cheap_families_come_first_and_a_dear_candidate_gets_the_time(tmp_path):
    journal = search(tmp_path, MEANS)
    [pretrained] = pretrained_trials(journal)
    assert {trial.candidate.family for trial in journal.trials[: pretrained.number]} >= {"features", "trees"}
    assert (pretrained.candidate.family, pretrained.candidate["model"]) == (
        "cross-encoder",
        catalogue.DEBERTA,
    )
    assert pretrained.started < 100 and pretrained.job.budget.held_out == 480
    pairs = SCORING_COST * MEANS.delivery_pairs + MEANS.refit_pairs
    assert 590 < journal.elapsed + DELIVERY_SET_UPS * SET_UP + pairs / pretrained.result.pace <= 600


@pytest.mark.parametrize(("lead", "winner"), [(0.02, "cross-encoder"), (0.08, "bi-encoder")])
def test_a_trial_within_a_tenth_of_the_time_overrules_the_rule_only_beyond_noise(tmp_path, lead, winner):
    journal = search(
        tmp_path,
        replace(MEANS, speed=16, data=replace(DATA, pairs=6000)),
        lead=lambda each: lead * (each.family == "bi-encoder"),
    )
    tried = [trial for trial in journal.trials if trial.rung == FIRST_STEPS]
    assert {trial.candidate.family for trial in tried} == {"cross-encoder", "bi-encoder"}
    assert len({trial.candidate["model"] for trial in tried}) > 1
    assert sum(trial.result.seconds for trial in tried) <= 60
    assert pretrained_trials(journal)[0].candidate.family == winner


def test_there_is_no_trial_where_every_starter_can_train_in_full(tmp_path):
    journal = search(tmp_path, replace(MEANS, speed=100))
    assert {trial.rung for trial in journal.trials} == {0}
    assert set(pretrained_starters(WIDE, DATA)) <= {trial.candidate for trial in journal.trials}


@pytest.mark.parametrize(("seconds", "is_trained"), [(300, False), (600, True)])
def test_the_larger_deberta_is_fetched_only_with_time_to_catch_up(tmp_path, seconds, is_trained):
    asked = set()
    resources = replace(MEANS, seconds=seconds, speed=12, has_model=lambda name: asked.add(name) or True)
    models = [trial.candidate["model"] for trial in pretrained_trials(search(tmp_path, resources))]
    assert models[0] == catalogue.DEBERTA
    assert (catalogue.LARGER_DEBERTA in models) == (catalogue.LARGER_DEBERTA in asked) == is_trained


def test_each_starting_model_stays_a_finalist_however_many_cheap_candidates_score_higher(tmp_path):
    journal = search(
        tmp_path, replace(MEANS, speed=100), lead=lambda each: 0.15 * (each.family not in WIDE.pretrained)
    )
    leaders = Standings(journal).leaders()
    assert all(trial.candidate.family not in WIDE.pretrained for trial in leaders[:8])
    models = {trial.candidate["model"] for trial in pretrained_trials(journal)}
    assert len(models) > 2 and {trial.candidate["model"] for trial in leaders[8:]} == models


def test_a_candidate_that_goes_on_from_an_earlier_run_comes_first(tmp_path):
    earlier = pretrained_starters(WIDE, DATA)[1].replace(rank=32)
    journal = search(tmp_path, replace(MEANS, folds=0), continued=[earlier])
    assert pretrained_trials(journal)[0].candidate == earlier
    assert {trial.rung for trial in journal.trials} == {0}


def test_on_little_data_a_transformer_is_cross_validated_and_others_follow(tmp_path):
    resources = replace(MEANS, data=DataProfile(pairs=200, tokens=20), seconds=1800)
    pretrained = [
        trial for trial in search(tmp_path, resources).trials if trial.candidate.family in WIDE.pretrained
    ]
    assert len(pretrained) > 3 and pretrained[0].job.budget.held_out is None


@pytest.mark.parametrize(
    "change", [{"max_latency": 0.03}, {"has_model": lambda name: name == catalogue.ENGLISH}]
)
def test_a_model_that_is_too_slow_or_cannot_be_had_is_passed_over(tmp_path, change):
    trials = search(tmp_path, replace(MEANS, **change)).trials
    assert {trial.candidate.settings.get("model") for trial in trials} == {None, catalogue.ENGLISH}


@pytest.mark.parametrize(("seconds", "noise"), [(math.inf, 0.01), (100_000, 0.1)])
def test_it_ends_after_the_starters_without_a_time_limit_or_where_luck_would_decide(tmp_path, seconds, noise):
    trials = search(tmp_path, replace(MEANS, seconds=seconds), noise).trials
    assert {trial.candidate for trial in trials} == set(WIDE.started_on(DATA).starters)


@pytest.mark.parametrize(
    ("english", "larger"),
    [(True, {catalogue.ROBERTA, catalogue.LARGER_ENGLISH}), (False, {catalogue.LARGER_MULTILINGUAL})],
)
def test_a_gpu_also_gets_larger_models_unless_the_processor_would_score_them_too_slowly(
    tmp_path, english, larger
):
    def models(name, **change):
        (tmp_path / name).mkdir()
        data = replace(DATA, english=english, on_gpu=name != "processor")
        trials = search(tmp_path / name, replace(MEANS, data=data, speed=500, **change)).trials
        return {trial.candidate.settings.get("model") for trial in trials}

    assert larger <= models("gpu", scoring_speed=8) and not larger & models("processor")
    assert not {catalogue.ROBERTA, catalogue.LARGER_MULTILINGUAL} & models(
        "quick", scoring_speed=8, max_latency=0.015
    )


@pytest.mark.parametrize(
    ("change", "family"),
    [
        ({}, "cross-encoder"),
        ({"task": "graded"}, "cross-encoder"),
        ({"task": "graded", "english": False}, "bi-encoder"),
        ({"task": "matching"}, "bi-encoder"),
    ],
)
def test_the_task_says_which_family_gets_the_time(change, family):
    data = replace(DATA, **change)
    assert pretrained_starters(WIDE.suited_to(data), data)[0].family == family


def test_too_short_a_search_downloads_nothing_and_says_what_would_do(notices):
    asked = []
    space = affordable_space(WIDE, replace(MEANS, seconds=40, has_model=asked.append), Stopwatch())
    assert not space.pretrained and not asked and "would allow it" in notices.text


def test_a_family_that_was_asked_for_must_get_its_model():
    with pytest.raises(AnasError, match="ANAS_OFFLINE"):
        affordable_space(load_space("wide", only=["bi-encoder"]), MEANS, Stopwatch())
