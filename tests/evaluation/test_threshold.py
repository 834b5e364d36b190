import numpy as np
import pytest

from anas.errors import AnasError
from anas.evaluation.goals import Goals
from anas.evaluation.threshold import check_precision, choose_threshold


def calibrated(count, seed=0):
    random = np.random.default_rng(seed)
    probabilities = random.beta(0.4, 1.6, count)
    return (random.random(count) < probabilities).astype(np.int8), probabilities


def choose(labels, probabilities, metric="accuracy", min_precision=None):
    labels, probabilities = np.asarray(labels), np.asarray(probabilities)
    cut = choose_threshold(labels, probabilities, metric=metric, min_precision=min_precision)
    if min_precision:
        check_precision(labels, probabilities >= cut, min_precision)
    return cut


def f1(labels, probabilities, cut):
    return 2 * labels[probabilities >= cut].sum() / (np.sum(probabilities >= cut) + labels.sum())


def test_accuracy_stays_at_a_half_on_calibrated_probabilities():
    assert np.mean([choose(*calibrated(500, seed)) == 0.5 for seed in range(100)]) >= 0.95


@pytest.mark.parametrize("power", [0.5, 2])
def test_accuracy_moves_where_another_cut_is_plainly_better(power):
    labels, probabilities = calibrated(5000)
    assert choose(labels, probabilities**power) == pytest.approx(0.5**power, abs=0.06)


@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_f1_is_near_its_peak_on_many_pairs(power):
    labels, probabilities = calibrated(5000)
    peak = max(f1(labels, probabilities, cut) for cut in np.linspace(0, 1, 200))
    assert f1(labels, probabilities**power, choose(labels, probabilities**power, "f1")) > peak - 0.01


def test_on_few_pairs_the_f1_cut_does_better_on_new_pairs_than_the_peak():
    new, gains = calibrated(10_000), []
    for sample in (calibrated(50, seed) for seed in range(1, 60)):
        peak = max((f1(*sample, cut), cut) for cut in sample[1])[1]
        gains.append(f1(*new, choose(*sample, "f1")) - f1(*new, peak))
    assert np.mean(gains) > 0.01


def test_f1_finds_duplicates_whose_probabilities_are_all_low():
    assert choose([1, 1, 0, 0], [0.4, 0.3, 0.1, 0.1], "f1") == pytest.approx(0.2)


def test_min_precision_takes_the_highest_recall_even_past_a_dip(notices):
    labels, probabilities = np.repeat([1, 0, 1, 1, 1, 0, 0], 50), np.repeat([7, 6, 5, 4, 3, 2, 1], 50) / 10
    assert choose(labels, probabilities, min_precision=0.7) == pytest.approx(0.25)
    assert choose(labels, probabilities, min_precision=0.5) == pytest.approx(0.25)
    assert choose(labels, probabilities, min_precision=0.8) == pytest.approx(0.65)
    assert not notices.text
    assert choose(labels, probabilities, min_precision=0.95) == pytest.approx(0.65)
    assert "too few validation pairs" in notices.text and "as low as 92.9%" in notices.text


@pytest.mark.parametrize(("count", "least_shown"), [(300, 0), (3000, 150)])
def test_min_precision_holds_on_new_pairs_or_comes_with_a_warning(notices, count, least_shown):
    new, shown = np.random.default_rng(0).beta(0.3, 0.5, 100_000), []
    for random in map(np.random.default_rng, range(200)):
        notices.clear()
        probabilities = random.choice(new, count)
        cut = choose(random.random(count) < probabilities, probabilities, min_precision=0.95)
        if not notices.text:
            shown.append(new[new >= cut].mean())
    assert len(shown) >= least_shown and np.sum(np.array(shown) < 0.95) <= 0.05 * 200


def test_an_unreachable_precision_gives_the_best_that_rests_on_enough_pairs(notices):
    labels = [0, 1, 1, 1, *[0, 1] * 8, *[0] * 20]
    probabilities = np.linspace(0.9, 0.1, len(labels))
    assert np.sum(probabilities >= choose(labels, probabilities, min_precision=0.95)) == 20
    assert "precision 55.0%" in notices.text


@pytest.mark.parametrize("options", [{}, {"metric": "f1"}, {"min_precision": 0.9}])
@pytest.mark.parametrize(
    "pairs", [([0, 1], [0.3, 0.3]), ([1, 0], [0.0, 1.0]), ([0, 0], [0.1, 0.9]), ([1, 1], [1.0, 1.0])]
)
def test_degenerate_pairs_still_give_a_probability(pairs, options):
    assert 0 <= choose(*pairs, **options) <= 1


@pytest.mark.parametrize("options", [{"metric": "auc"}, {"min_precision": 90}, {"min_precision": 0}])
def test_refusals(options):
    with pytest.raises(AnasError, match=r"Choose from|--min-precision"):
        Goals(**options)


def test_f1_is_the_default_for_rare_duplicates_only():
    labels, probabilities = calibrated(5000)
    rare = probabilities < 0.6
    assert Goals().threshold(labels[rare], probabilities[rare]) < 0.4
    assert Goals().threshold(1 - labels, 1 - probabilities) == 0.5
