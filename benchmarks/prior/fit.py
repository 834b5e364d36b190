"""Derive the portfolio and the predictor from the table, and write them into the package.

python -m benchmarks.prior.fit
"""

from functools import cache

import numpy as np
from scipy.optimize import nnls
from scipy.stats import sem

from anas.search.prior.features import candidate_features, data_features
from anas.search.prior.pairwise import fit_weights
from anas.search.prior.prior import FOLDER, Prior
from benchmarks.prior.ensembles import Halves, scores_of
from benchmarks.prior.table import candidates, recordings

LONGEST_PORTFOLIO = 8
CUTS = 3
PULL, PULL_ON_DATA = 0.2, 100.0
"""On the weights that hold for all data, and on those that go with a feature of the data."""


@cache
def cuts(recording):
    # Other seeds than those of the replay.
    return [Halves(recording, 1000 + seed) for seed in range(CUTS)]


def portfolio(known):
    """Greedy: next comes the candidate that lowers the ensembles' mean loss most for its cost."""
    seconds = np.mean([each.seconds / np.median(each.seconds) for each in known], axis=0)

    def losses(rows):
        return np.array([np.mean([cut.loss(rows) for cut in cuts(each)]) for each in known])

    def value(row):
        # Less its standard error, or luck on one set would win a place.
        gains = losses(chosen) - losses({*chosen, row})
        return (gains.mean() - sem(gains)) / seconds[row]

    chosen = []
    while len(chosen) < LONGEST_PORTFOLIO and value(best := max(range(len(seconds)), key=value)) > 0:
        chosen.append(best)
    return [candidates()[row] for row in chosen]


def merits(known, vectors):
    races = [(np.kron(vectors, data_features(each.data)), scores_of(each)) for each in known]
    pull = np.full((vectors.shape[1], len(data_features(known[0].data))), PULL_ON_DATA)
    pull[:, 0] = PULL
    return fit_weights(races, np.zeros(pull.size), pull.ravel()).reshape(pull.shape)


def contrasts(known, vectors):
    """Fitted to one less the correlation of the answers of each set's better half: noise is unlike all."""
    gaps, unlikeness = [], []
    for each in known:
        better = np.argsort(-scores_of(each))[: len(vectors) // 2]
        first, second = np.triu_indices(len(better), 1)
        gaps.append(np.abs(vectors[better[first]] - vectors[better[second]]))
        unlikeness.append(1 - np.corrcoef(each.logits[better])[first, second])
    rows, ridge = np.concatenate(gaps), 5 * np.eye(vectors.shape[1])
    return nnls(np.vstack([rows, ridge]), np.concatenate([*unlikeness, np.zeros(len(ridge))]))[0]


def fit(known):
    vectors = np.array([candidate_features(each) for each in candidates()])
    return Prior(portfolio(known), merits(known, vectors), contrasts(known, vectors))


if __name__ == "__main__":
    fit(recordings()).save(FOLDER)
