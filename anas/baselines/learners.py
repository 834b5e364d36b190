"""The paper's three baselines. Each is fitted to rows of features, and then gives scores like log-odds."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

log = logging.getLogger(__name__)

TREES, PAIRS_A_TREE = 100, 200_000
LANDMARKS = 800

Array = NDArray[Any]


@dataclass(frozen=True)
class Fitted:
    scores: Callable[[Array], Array]
    method: str


def forest(features: Array, labels: Array, seed: int, cores: int) -> Fitted:
    model = RandomForestClassifier(
        TREES, min_samples_leaf=2, max_samples=min(len(labels), PAIRS_A_TREE), n_jobs=cores, random_state=seed
    )
    # Starting threads would take longer than answering for a few pairs.
    model.fit(features, labels).set_params(n_jobs=1)
    return Fitted(lambda rows: logit(model.predict_proba(rows)[:, 1].clip(0.002, 0.998)), f"{TREES} trees")


def gbdt(features: Array, labels: Array, seed: int, cores: int) -> Fitted | None:
    try:
        import lightgbm
    except OSError as error:
        log.warning(
            f"Leaving out the GBDT, since LightGBM cannot load ({str(error).partition(chr(10))[0]}). "
            "It needs OpenMP: run `brew install libomp` on macOS, or `apt install libgomp1` on Debian."
        )
        return None
    rounds, leaves = int(np.clip(len(labels) // 100, 100, 600)), int(np.clip(len(labels) // 400, 7, 255))
    settings = {"objective": "binary", "learning_rate": 0.07, "num_leaves": leaves, "feature_fraction": 0.6}
    plumbing = {"seed": seed, "num_threads": cores, "deterministic": True, "force_col_wise": True}
    model = lightgbm.train(settings | plumbing | {"verbose": -1}, lightgbm.Dataset(features, labels), rounds)
    return Fitted(
        lambda rows: np.asarray(model.predict(rows, raw_score=True, num_threads=1)), f"{rounds} rounds"
    )


def svm(features: Array, labels: Array, seed: int, cores: int) -> Fitted:
    """An exact kernel's cost grows with the square of the pairs, so Nyström's method approximates it."""
    landmarks = min(LANDMARKS, len(labels))
    model = make_pipeline(
        StandardScaler(),
        Nystroem(gamma=0.5 / features.shape[1], n_components=landmarks, random_state=seed),
        SGDClassifier(
            alpha=0.1 / len(labels),
            average=len(labels),
            max_iter=int(np.clip(1_000_000 // len(labels), 10, 50)),
            tol=None,
            random_state=seed,
        ),
    ).fit(features, labels)
    return Fitted(model.decision_function, f"RBF kernel approximated by {landmarks} landmarks")


LEARNERS: dict[str, Callable[[Array, Array, int, int], Fitted | None]] = {
    "forest": forest,
    "gbdt": gbdt,
    "svm": svm,
}
