"""The four scikit-learn learners, as classifiers and as regressors, and the settings that tuning tries."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

Settings = Mapping[str, Any]

_MODELS = {
    "svm": (SVC, SVR),
    "gbdt": (GradientBoostingClassifier, GradientBoostingRegressor),
    "tree": (DecisionTreeClassifier, DecisionTreeRegressor),
    "forest": (RandomForestClassifier, RandomForestRegressor),
}
DEFAULTS: Mapping[str, Settings] = {
    "svm": {},
    "gbdt": {"max_features": "sqrt"},
    # A leaf of several samples gives a graded answer, where a pure one leaves many comparisons tied.
    "tree": {"min_samples_leaf": 10},
    "forest": {"min_samples_leaf": 3, "max_features": "sqrt", "n_estimators": 50},
}


def make_model(learner: str, settings: Settings, *, regression: bool, seed: int) -> Any:
    seeding = {} if learner == "svm" else {"random_state": seed}
    return _MODELS[learner][regression](**settings, **seeding)


def graded_output(model: Any, samples: NDArray[np.float64]) -> NDArray[np.float64]:
    """A fitted model's answer as a number that grows with the label or target."""
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(samples))
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(samples)[:, -1])
    return np.asarray(model.predict(samples))


def draw_settings(learner: str, rng: np.random.Generator, *, regression: bool) -> Settings:
    """One draw of the paper's settings, on log scales, so that a few draws include usable ones."""

    def between(low: float, high: float) -> float:
        return math.exp(rng.uniform(math.log(low), math.log(high)))

    if learner == "svm":
        return {"C": between(0.1, 30), "gamma": between(0.003, 3)}
    settings: dict[str, Any] = {
        "min_samples_split": round(between(2, 200)),
        "min_samples_leaf": round(between(1, 300)),
        "max_depth": round(between(2, 200)),
        "max_features": str(rng.choice(["sqrt", "log2"])),
    }
    if learner != "tree":
        settings["n_estimators"] = round(between(10, 200))
    if learner == "gbdt":
        settings["learning_rate"] = between(0.01, 1)
    elif not regression:  # The regressors' other criterion, the absolute error, is several times slower.
        settings["criterion"] = str(rng.choice(["gini", "entropy"]))
    return settings
