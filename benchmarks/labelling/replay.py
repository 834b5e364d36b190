"""The learner of `anas label`, answered from public labels and scored on pairs that are held out."""

import json
import subprocess
from pathlib import Path

import numpy as np
from anas.matching.judges import SimilarityJudge

from anas.labelling.learner import Learner, Pool
from benchmarks.labelling.sets import load_set

SEEDS = range(10)
POOL_SHARE = 0.8
ANSWERS = 200


def pool_rows(data, seed):
    """The pairs that one seed may ask about, in random order."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(~data.held_out))
    return rows[: int(POOL_SHARE * len(rows))]


def f1(called, labels):
    return float(200 * (called & labels).sum() / (called.sum() + labels.sum()))


def tuned_f1(scores, data):
    """With the threshold that is best on all the labels that are not held out."""
    own, labels = scores[~data.held_out], data.labels[~data.held_out]
    order = np.argsort(-own)
    cut = own[order][np.argmax(labels[order].cumsum() / (np.arange(1, len(own) + 1) + labels.sum()))]
    return round(f1(scores[data.held_out] >= cut, data.labels[data.held_out]), 1)


def summary(runs):
    columns = {key: [run[key] for run in runs] for key in runs[0]}
    return {
        key: {"mean": round(np.mean(values), 2), "sd": round(np.std(values, ddof=1), 2)}
        for key, values in columns.items()
    }


def replay(name):
    data = load_set(name)
    runs = [one_seed(data, seed, data.held_out) for seed in SEEDS]
    judge = SimilarityJudge(data.collection)
    scores = judge.scores(data.left, data.right)
    reached = scores >= judge.threshold
    unopposed = reached.copy()
    unopposed[reached] = [not judge.objection(*pair) for pair in np.c_[data.left, data.right][reached]]
    return {
        "texts": len(data.collection),
        "pairs": len(data.labels),
        "duplicates": round(data.labels.mean(), 3),
        "reach": round(data.reach, 3),
        **summary(runs),
        "seeds_won": sum(run["chosen_200"] > run["random_600"] for run in runs),
        "default_threshold": max(
            round(f1(called[data.held_out], data.labels[data.held_out]), 1) for called in (reached, unopposed)
        ),
        "tuned_threshold": tuned_f1(scores, data),
        "has_encoder": data.collection.encoder is not None,
    }


def one_seed(data, seed, scored):
    rows = pool_rows(data, seed)
    pool = Pool(data.left[rows], data.right[rows], data.features[rows])

    def taught(asked):
        answers = np.c_[data.left[asked], data.right[asked], data.labels[asked]].tolist()
        return Learner(pool, answers, data.features[asked], seed)

    def score(asked):
        learner = taught(asked)
        return f1(learner.probabilities(data.features[scored]) >= learner.threshold, data.labels[scored])

    asked = []
    while len(asked) < ANSWERS:
        asked.append(rows[taught(asked).next_pair()])
    run = {f"chosen_{count}": score(asked[:count]) for count in (0, 50, 100, ANSWERS)}
    run |= {f"random_{count}": score(rows[:count]) for count in (ANSWERS, 600)}
    learner = taught(asked)
    called, labels = learner.probabilities() >= learner.threshold, data.labels[rows]
    truths = (called & labels).sum() / np.array([called.sum(), labels.sum()])
    for figure, interval, truth in zip(("precision", "recall"), learner.estimate, truths, strict=True):
        run[f"{figure}_error"] = 100 * (interval.middle - truth)
        run[f"{figure}_covered"] = float(interval.low <= truth <= interval.high)
    return run


def peer(name, python):
    """It gets every label that is not held out, which is the most that its active learner could collect."""
    data = load_set(name)
    job = {
        "texts": data.collection.folded,
        "pairs": np.c_[data.left, data.right].tolist(),
        "taught": np.flatnonzero(~data.held_out).tolist(),
        "labels": data.labels[~data.held_out].tolist(),
    }
    command = python, "-I", Path(__file__).with_name("peer.py")
    reply = json.loads(subprocess.check_output(command, input=json.dumps(job), text=True))
    return {"f1": tuned_f1(np.array(reply["probabilities"]), data), "version": reply["version"]}
