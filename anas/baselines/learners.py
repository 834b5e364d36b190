"""The paper's three baselines. Each is fitted to rows of features, and then gives scores like log-odds."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from anas.tools.clock import Stopwatch
from anas.tools.wording import counted

log = logging.getLogger(__name__)

TREES = 100
PAIRS_A_TREE = 200_000
LANDMARKS = 800
PAIRS_FOR_THREADS = 1000
"""With fewer, starting threads would take longer than answering."""

Array = NDArray[Any]


@dataclass(frozen=True)
class Fitting:
    """What a learner is fitted with."""

    seed: int
    cores: int
    seconds: float = math.inf
    """When they are up, it makes do with the trees, rounds or epochs that it has."""

    def threads(self, rows: Array) -> int:
        return self.cores if len(rows) >= PAIRS_FOR_THREADS else 1


@dataclass(frozen=True)
class Fitted:
    scores: Callable[[Array], Array]
    method: str


def forest(features: Array, labels: Array, fitting: Fitting) -> Fitted:
    clock = Stopwatch()
    model = RandomForestClassifier(
        n_estimators=0,
        min_samples_leaf=2,
        max_samples=min(len(labels), PAIRS_A_TREE),
        n_jobs=fitting.cores,
        random_state=fitting.seed,
        warm_start=True,
    )
    at_once = 2 * fitting.cores if math.isfinite(fitting.seconds) else TREES
    while model.n_estimators < TREES:
        model.n_estimators = min(model.n_estimators + at_once, TREES)
        model.fit(features, labels)
        if clock() * (1 + at_once / model.n_estimators) > fitting.seconds:
            break

    def scores(rows: Array) -> Array:
        model.n_jobs = fitting.threads(rows)
        return np.asarray(logit(model.predict_proba(rows)[:, 1].clip(0.002, 0.998)))

    return Fitted(scores, counted(model.n_estimators, "tree"))


def gbdt(features: Array, labels: Array, fitting: Fitting) -> Fitted | None:
    clock = Stopwatch()
    try:
        import lightgbm
    except OSError as error:
        log.warning(
            f"Leaving out the GBDT, since LightGBM cannot load ({str(error).partition(chr(10))[0]}). "
            "It needs OpenMP: run `brew install libomp` on macOS, or `apt install libgomp1` on Debian."
        )
        return None
    options = {
        "objective": "binary",
        "learning_rate": 0.07,
        "num_leaves": int(np.clip(len(labels) // 400, 7, 255)),
        "feature_fraction": 0.6,
        "seed": fitting.seed,
        "num_threads": fitting.cores,
        "deterministic": True,
        "force_col_wise": True,
        "verbose": -1,
    }
    model = lightgbm.Booster(options, lightgbm.Dataset(features, labels, params=options))
    for _ in range(np.clip(len(labels) // 100, 100, 600)):
        model.update()
        if clock() > fitting.seconds:
            break

    def scores(rows: Array) -> Array:
        return np.asarray(model.predict(rows, raw_score=True, num_threads=fitting.threads(rows)))

    return Fitted(scores, counted(model.current_iteration(), "round"))


def svm(features: Array, labels: Array, fitting: Fitting) -> Fitted:
    """An exact kernel's cost grows with the square of the pairs, so Nyström's method approximates it."""
    clock = Stopwatch()
    landmarks = min(LANDMARKS, len(labels))
    kernel = make_pipeline(
        StandardScaler(),
        Nystroem(gamma=0.5 / features.shape[1], n_components=landmarks, random_state=fitting.seed),
    )
    mapped = kernel.fit_transform(features)
    model = SGDClassifier(alpha=0.1 / len(labels), average=len(labels), tol=None, random_state=fitting.seed)
    epochs = int(np.clip(1_000_000 // len(labels), 10, 50))
    if math.isfinite(fitting.seconds):
        # It cannot be stopped, so a trial epoch tells how many there is time for.
        trial = Stopwatch()
        model.set_params(max_iter=1).fit(mapped, labels)
        epochs = int(np.clip((fitting.seconds - clock()) / max(trial(), 1e-6), 2, epochs))
    model.set_params(max_iter=epochs).fit(mapped, labels)
    return Fitted(
        lambda rows: np.asarray(model.decision_function(kernel.transform(rows))),
        f"RBF kernel approximated by {landmarks} landmarks",
    )


class BaselineLearner(NamedTuple):
    fit: Callable[[Array, Array, Fitting], Fitted | None]
    cost: float
    """Beside the others', which decides its share of a time limit."""


LEARNERS = {
    "forest": BaselineLearner(forest, 3),
    "gbdt": BaselineLearner(gbdt, 1),
    "svm": BaselineLearner(svm, 1),
}
