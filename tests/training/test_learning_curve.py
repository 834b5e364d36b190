import pytest

from anas.training.learning_curve import expected_error, is_hopeless


def test_a_power_law_goes_on():
    assert expected_error([(100, 0.6), (1600, 0.8)], 25_600) == pytest.approx(0.1)


def test_a_slow_starter_can_be_heading_further_than_the_leader():
    quick, slow = [(100, 0.87), (400, 0.88)], [(100, 0.8), (400, 0.87)]
    assert expected_error(slow, 10_000) < expected_error(quick, 10_000)


@pytest.mark.parametrize("curve", [[(100, 0.9), (400, 0.8)], [(10_000, 0.8)]])
def test_nothing_is_expected_of_a_falling_curve_or_a_finished_one(curve):
    assert expected_error(curve, 10_000) == pytest.approx(0.2)


def test_no_verdict_comes_from_one_epoch_or_from_the_start():
    level = [(100, 0.8), (200, 0.8)]
    assert is_hopeless(level, 0.5, least_score=0.9) and not is_hopeless(level, 0.5, least_score=0.79)
    assert not is_hopeless(level, 0.1, least_score=0.9) and not is_hopeless(level[:1], 0.5, least_score=0.9)
