import os
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from anas import AnasError, PairwiseRanker
from anas.ranking import LEARNERS
from anas.ranking.learners import DEFAULTS, draw_settings, make_model
from anas.ranking.samples import PROTOCOLS


def scored(count, seed):
    vectors = np.random.default_rng(seed).random((count, 3))
    return vectors, 2 * vectors[:, 0] - vectors[:, 1]


def ranker(learner="svm", **options):
    return PairwiseRanker(learner, **{"max_pairs": 300, "random_state": 0, **options})


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("learner", LEARNERS)
def test_it_learns_the_order_and_never_contradicts_itself(learner, protocol):
    fitted = ranker(learner, protocol=protocol).fit(*scored(80, seed=0))
    (left, left_scores), (right, right_scores) = scored(300, seed=1), scored(300, seed=2)
    wins, losses = fitted.compare(left, right), fitted.compare(right, left)
    assert not (wins & losses).any()
    assert not fitted.compare(left, left).any()
    assert (left_scores > right_scores)[wins].mean() > 0.85
    assert fitted.score(left, left_scores) > 0.8


def test_pairs_carry_over_to_better_candidates_where_regression_does_not():
    vectors, scores = scored(150, seed=0)
    worse, better = np.split(np.argsort(scores), [105])
    accuracy = {
        protocol: ranker("forest", protocol=protocol)
        .fit(vectors[worse], scores[worse])
        .score(vectors[better], scores[better])
        for protocol in ("pairwise", "regression")
    }
    assert accuracy["pairwise"] > accuracy["regression"] + 0.1


@pytest.mark.parametrize("count", [10, 200])
def test_it_orders_a_list_best_first_however_the_list_is_shuffled(count):
    fitted = ranker().fit(*scored(80, seed=0))
    vectors, scores = scored(count, seed=1)
    order = fitted.order(vectors)
    assert spearmanr(scores[order], np.arange(count)).statistic < -0.95
    assert (count - 1 - fitted.order(vectors[::-1]) == order).all()


def test_the_units_of_a_feature_do_not_matter():
    vectors, scores = scored(80, seed=0)
    units = np.array([2.0**-12, 1, 2.0**12])
    plain, scaled = ranker().fit(vectors, scores), ranker().fit(vectors * units, scores)
    assert (plain.order(vectors) == scaled.order(vectors * units)).all()


def test_thousands_of_candidates_train_on_a_sample_of_pairs():
    fitted = ranker(max_pairs=400).fit(*scored(5000, seed=0))
    assert fitted.model_.shape_fit_ == (800, 3)
    assert fitted.score(*scored(100, seed=1)) > 0.95


def test_tuning_replaces_defaults_that_do_not_suit():
    # The default leaf of ten samples cannot split twelve rows.
    untuned = ranker("tree", protocol="regression").fit(*scored(12, seed=0))
    tuned = clone(untuned).set_params(tuning_draws=30).fit(*scored(12, seed=0))
    assert untuned.settings_ == DEFAULTS["tree"] != tuned.settings_
    assert untuned.score(*scored(100, seed=1)) == 0.5 < tuned.score(*scored(100, seed=1))


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("learner", LEARNERS)
def test_drawn_settings_suit_their_learner(learner, regression):
    rng = np.random.default_rng(0)
    for _ in range(2):
        settings = draw_settings(learner, rng, regression=regression)
        make_model(learner, settings, regression=regression, seed=0).fit([[0], [1]], [0, 1])


def test_a_seed_repeats_the_tuning_and_the_fit():
    vectors, scores = scored(40, seed=0)
    first, second = (ranker("tree", tuning_draws=3).fit(vectors, scores) for _ in range(2))
    assert first.settings_ == second.settings_
    assert (first.order(vectors) == second.order(vectors)).all()


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_one_success_and_one_failure_are_enough(protocol):
    fitted = ranker(protocol=protocol).fit([[0], [1]], [-np.inf, 0.5])
    assert fitted.compare([[1]], [[0]]).all()


@pytest.mark.parametrize(
    ("options", "vectors", "scores", "message"),
    [
        ({"learner": "knn"}, [[0], [1]], [0, 1], "learner must be one of svm, gbdt, tree, forest"),
        ({"protocol": "g3"}, [[0], [1]], [0, 1], "protocol must be one of"),
        ({"max_pairs": 0}, [[0], [1]], [0, 1], "max_pairs must be a whole number, 1 or more"),
        ({"tuning_draws": 2}, [[0], [1]], [0, 1], "too few to tune"),
        ({}, [0, 1], [0, 1], r"shape \(rows, features\)"),
        ({}, [[0], [np.nan]], [0, 1], "vectors must be finite"),
        ({}, [[0], [1]], [0, 1, 2], "2 vectors need 2 scores"),
        ({}, [[0], [1]], [0, np.nan], "scores holds NaN"),
        ({}, [[0], [1]], ["good", "bad"], "scores must be numbers"),
        ({}, [[0], [1]], [1, 1], "two different scores"),
    ],
)
def test_bad_training_input_is_named(options, vectors, scores, message):
    with pytest.raises(AnasError, match=message):
        ranker(**options).fit(vectors, scores)


def test_bad_comparisons_are_named():
    with pytest.raises(NotFittedError):
        ranker().compare([[0]], [[1]])
    fitted = ranker().fit([[0], [1]], [0, 1])
    with pytest.raises(AnasError, match="right has 2 features, but the ranker was fitted on 1"):
        fitted.compare([[0]], [[1, 2]])
    with pytest.raises(AnasError, match="left has 2 rows and right has 1"):
        fitted.compare([[0], [1]], [[1]])


@pytest.mark.skipif("ANAS_TEST_DATA" not in os.environ, reason="needs the authors' architectures")
def test_it_beats_chance_on_the_authors_architectures():
    folder = Path(os.environ["ANAS_TEST_DATA"]) / "pri"
    train, test = (np.loadtxt(folder / f"cifar10_{part}.txt", delimiter=",") for part in ("train", "test"))
    assert ranker(max_pairs=1000).fit(train[:, :-1], train[:, -1]).score(test[:, :-1], test[:, -1]) > 0.57
