import numpy as np
import pytest

from anas.baselines.budget import SMALLEST_SAMPLE, TimeLimit
from anas.baselines.learners import LEARNERS, Fitting

FEATURES = np.random.default_rng(0).normal(size=(400, 4)).astype(np.float32)
LABELS = (FEATURES[:, 0] > 0).astype(np.int8)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_limit_that_is_not_reached_changes_nothing(name):
    free, limited = (LEARNERS[name].fit(FEATURES, LABELS, Fitting(0, 1, each)) for each in (np.inf, 1e6))
    np.testing.assert_allclose(limited.scores(FEATURES), free.scores(FEATURES))


@pytest.mark.parametrize(("name", "method"), [("forest", "2 trees"), ("gbdt", "1 round"), ("svm", "RBF")])
def test_with_no_time_a_learner_makes_do_with_its_first_steps(name, method):
    fitted = LEARNERS[name].fit(FEATURES, LABELS, Fitting(seed=0, cores=1, seconds=0))
    scores = fitted.scores(FEATURES)
    assert fitted.method.startswith(method) and scores[LABELS == 1].mean() > scores[LABELS == 0].mean()


def test_the_sample_shrinks_with_the_time_that_is_left_and_on_a_slow_machine():
    early, late, over = (TimeLimit(100, lambda now=now: now) for now in (0, 50, 200))
    assert early.sample_size(2, 1e-5) > late.sample_size(2, 1e-5) > late.sample_size(2, 1e-3)
    assert over.sample_size(2, 1e-5) == SMALLEST_SAMPLE and TimeLimit().sample_size(2, 1) is None
    assert 0 < late.for_learner("forest") < late.for_learner("svm") < late.left
