"""Growing trees with LightGBM and scikit-learn."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.ensemble import RandomForestRegressor

from anas.dataset.corpus import Corpus
from anas.families.trees.nodes import INPUTS, LEAST_SHARE, Nodes
from anas.families.trees.settings import TreeSettings
from anas.features.overlap import FEATURES
from anas.runs.jobs import Result, Training
from anas.training.pair_features import pair_features
from anas.training.trainer import Monitor

STEPS_A_UNIT = 1000.37
"""Trees learn from rounded features: the last digits depend on the batch, and must not cross a split."""
TREES_AT_ONCE = 10

Floats = NDArray[np.float32]
Grown = tuple[Nodes, Callable[[Floats], NDArray[Any]]]
"""The trees, and the library's own logits for rows of features."""


def train(settings: TreeSettings, job: Training, corpus: Corpus, monitor: Monitor) -> Result:
    """A budget of fewer pairs than there are takes a sample. One of seconds may end with fewer trees."""
    budget = job.budget
    clock = monitor.clock
    pairs = np.random.default_rng(job.seed).permutation(corpus.train)[: budget.pairs]
    validation = corpus.validation[: budget.validation_pairs]

    def has_time() -> bool:
        monitor.beat()
        return clock() < (budget.seconds or math.inf)

    grow = _boost if settings.method == "boosting" else _forest
    nodes, predict = grow(
        settings, _features(corpus, pairs), corpus.targets(pairs), job.seed % 2**31, has_time
    )
    nodes = replace(nodes, thresholds=((np.floor(nodes.thresholds) + 0.5) / STEPS_A_UNIT).astype(np.float32))
    logits = predict(_features(corpus, validation)).astype(np.float32)
    return Result(
        score=corpus.measure(validation, logits)[0],
        steps=len(nodes.roots),
        pairs_seen=len(pairs),
        seconds=clock(),
        pace=len(pairs) / max(clock(), 1e-6),
        checkpoint=nodes.to_bytes(),
        logits=logits,
    )


def _features(corpus: Corpus, pairs: NDArray[np.int32]) -> Floats:
    order, overlap = (pair_features(name, corpus.texts, pairs) for name in INPUTS)
    return np.asarray(np.rint(np.hstack([order, overlap[:, :FEATURES]]) * STEPS_A_UNIT))


def _forest(
    settings: TreeSettings, features: Floats, targets: Floats, seed: int, has_time: Callable[[], bool]
) -> Grown:
    forest = RandomForestRegressor(
        n_estimators=0,
        max_leaf_nodes=16 * settings.leaves,
        min_samples_leaf=settings.leaf_pairs,
        max_features=float(settings.feature_share),
        random_state=seed,
        warm_start=True,
    )
    while not forest.n_estimators or (forest.n_estimators < settings.trees and has_time()):
        forest.n_estimators = min(forest.n_estimators + TREES_AT_ONCE, settings.trees)
        forest.fit(features, targets)
    trees = [
        (
            tree.feature,
            tree.threshold,
            np.c_[tree.children_left, tree.children_right],
            tree.value.ravel() / len(forest),
        )
        for tree in (each.tree_ for each in forest)
    ]
    return Nodes.join(trees, sums_to_share=True), lambda rows: logit(
        forest.predict(rows).clip(LEAST_SHARE, 1 - LEAST_SHARE)
    )


def _boost(
    settings: TreeSettings, features: Floats, targets: Floats, seed: int, has_time: Callable[[], bool]
) -> Grown:
    import lightgbm

    options = {
        "objective": "cross_entropy",
        "learning_rate": settings.shrinkage,
        "num_leaves": settings.leaves,
        "min_data_in_leaf": min(settings.leaf_pairs, max(1, len(targets) // 10)),
        "feature_fraction": settings.feature_share,
        "use_missing": False,
        "seed": seed,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbose": -1,
    }
    booster = lightgbm.Booster(options, lightgbm.Dataset(features, targets, params=options))
    booster.update()
    while booster.num_trees() < settings.trees and has_time() and not booster.update():
        pass
    trees = [_flattened(each["tree_structure"]) for each in booster.dump_model()["tree_info"]]
    return Nodes.join(trees, sums_to_share=False), lambda rows: np.asarray(
        booster.predict(rows, raw_score=True)
    )


def _flattened(root: dict[str, Any]) -> list[NDArray[Any]]:
    nodes = [root]
    rows = []
    for node in nodes:
        if "leaf_value" in node:
            rows.append((0, 0.0, (-1, -1), node["leaf_value"]))
        else:
            rows.append((node["split_feature"], node["threshold"], (len(nodes), len(nodes) + 1), 0.0))
            nodes += [node["left_child"], node["right_child"]]
    return [np.array(column) for column in zip(*rows, strict=True)]
