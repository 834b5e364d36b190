import numpy as np
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from anas import PairwiseRanker
from anas.search.axes import levels, position_of, value_at
from anas.search.vectoriser import vectorise


def distances(distribution, values):
    vectors = vectorise({"x": distribution}, [{"x": value} for value in values])
    return np.linalg.norm(vectors[1:] - vectors[0], axis=1)


@pytest.mark.parametrize(
    "distribution",
    [
        IntDistribution(3, 9, step=2),
        IntDistribution(1, 40, log=True),
        FloatDistribution(-1, 1, step=0.25),
        FloatDistribution(1e-4, 0.1, log=True),
        CategoricalDistribution([64, 8, 16]),
        CategoricalDistribution(["a", None, 3]),
    ],
)
def test_a_value_is_found_again_at_its_position(distribution):
    values = list(levels(distribution))
    assert [value_at(distribution, position_of(distribution, each)) for each in values] == pytest.approx(
        values
    )


def test_listed_numbers_are_ordered_and_names_are_not():
    assert (np.diff(distances(CategoricalDistribution([64, 8, 512, 16]), [8, 16, 64, 512])) > 0).all()
    assert len(set(distances(CategoricalDistribution(list("abcd")), "abcd"))) == 1


def test_a_missing_parameter_favours_no_value():
    ranges = {"kind": CategoricalDistribution(["a", "b"]), "size": FloatDistribution(0, 1)}
    missing, low, high = vectorise(ranges, [{}, {"kind": "a", "size": 0}, {"kind": "b", "size": 1}])
    assert np.linalg.norm(missing - low) == pytest.approx(np.linalg.norm(missing - high))


def test_differences_of_vectors_can_show_that_the_middle_is_best():
    values = np.random.default_rng(0).random(80)
    vectors = vectorise({"x": FloatDistribution(0, 1)}, [{"x": value} for value in values])
    scores = -np.abs(values - 0.5)
    ranker = PairwiseRanker(max_pairs=300, random_state=0).fit(vectors[:40], scores[:40])
    assert ranker.score(vectors[40:], scores[40:]) > 0.85
