"""What every task must do."""

import json

import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import pearsonr, spearmanr

from anas import AnasError
from anas.data.pairs import Pairs
from anas.evaluation.correlation import graded_metrics
from anas.evaluation.goals import Goals
from anas.evaluation.retrieval import ranks_of_matches, retrieval_metrics
from anas.tasks import TASKS, task_from, task_of

RANDOM = np.random.default_rng(0)
FIRSTS = np.arange(600) // 6
LABELS = (np.arange(600) % 6 < 2).astype(np.int8)
TEXTS = [f"query {number}" for number in FIRSTS], [f"text {number}" for number in range(600)]
PAIRS = {
    "binary": Pairs(*TEXTS, LABELS),
    "graded": Pairs(*TEXTS, LABELS, scores=1 + 2.0 * LABELS + RANDOM.integers(3, size=600)),
    "matching": Pairs(*TEXTS, LABELS, assumed=True, has_queries=True),
}


@pytest.fixture(params=TASKS)
def case(request):
    return task_of(PAIRS[request.param]), PAIRS[request.param], request.param


def test_the_pairs_choose_it_and_it_is_stored_as_json(case):
    task, pairs, name = case
    assert task.name == name and task_from(json.loads(json.dumps(task.to_dict()))).scale == task.scale
    assert (task.targets(pairs).min(), task.targets(pairs).max()) == (0, 1)
    assert task.to_share(task.to_scale(0.3)) == pytest.approx(0.3)
    with pytest.raises(AnasError, match="--threshold is a"):
        task.to_share(7)


def test_it_tells_good_answers_from_useless_ones(case):
    task, pairs, _ = case
    targets, noise = task.targets(pairs), np.random.default_rng(1).random(600)
    good, useless = 0.05 + 0.7 * targets + 0.2 * noise, 0.05 + 0.9 * noise
    threshold = task.threshold(Goals(), targets, good)
    scores = [task.validation(FIRSTS, targets, logit(each))[0] for each in (good, useless)]
    assert scores[0] > scores[1] + 5 * task.noise(targets) > scores[1]
    figures, bad = (task.figures(pairs, each, threshold) for each in (good, useless))
    assert task.beats_a_constant(figures) and not task.beats_a_constant(bad)
    assert task.quality(targets, good, threshold) == pytest.approx(figures[task.headline])
    assert all(figures[key] > bad[key] for key in task.ranking[:1])
    assert all(form.format(**figures) for form in (*task.table.values(), task.brief, task.headline_form))
    assert json.loads(json.dumps(task.digest(pairs, useless, threshold), allow_nan=False))["mistakes"]


def test_its_answer_fills_its_columns(case):
    task = case[0]
    answer = task.answer(0.8, threshold=0.7)
    assert (
        set(task.columns.values()) <= set(answer) and answer["is_duplicate"] and task.describe_answer(answer)
    )


def test_a_graded_answer_is_on_the_labels_scale_and_names_its_grade():
    assert task_of(PAIRS["graded"]).answer(0.25, 0.75) == {"score": 2.0, "is_duplicate": False}
    assert task_of(PAIRS["graded"], ["far", "near", "same"]).answer(0.6, 0.75)["grade"] == "near"


def test_correlations_are_scipys_and_their_intervals_cover():
    random, covered = np.random.default_rng(0), 0
    for _ in range(200):
        labels = random.normal(size=80)
        figures = graded_metrics(labels, scores := 0.8 * labels + 0.6 * random.normal(size=80))
        covered += figures["pearson_interval"][0] < 0.8 < figures["pearson_interval"][1]
    assert 180 <= covered <= 198
    assert figures["spearman"] == pytest.approx(spearmanr(labels, scores).statistic)
    assert figures["pearson"] == pytest.approx(pearsonr(labels, scores).statistic)
    assert graded_metrics(labels, np.ones(80))["spearman"] is None


def test_a_query_ranks_by_its_first_match_and_a_tie_counts_against_it():
    queries, labels = np.array([7, 7, 7, 3, 3, 3, 5, 5, 9]), np.array([0, 1, 1, 1, 0, 0, 1, 0, 1])
    ranks = ranks_of_matches(queries, labels, np.array([0.5, 0.9, 0.1, 0.2, 0.3, 0.4, 0.6, 0.6, 0.1]))
    assert ranks.tolist() == [3, 2, 1]
    assert retrieval_metrics(ranks)["mrr"] == pytest.approx((1 / 3 + 1 / 2 + 1) / 3)
