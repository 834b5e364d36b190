"""`guided` against random search and against the fixed starters, replayed on the table.

python -m benchmarks.prior.replay

Each set is searched with a prior that was fitted without it, at any size. A seed cuts the held-out pairs in
two, and makes the strategies' draws. Both strategies choose among the recorded candidates alone.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from anas.search.prior.features import candidate_features, data_features
from anas.search.strategies import Evidence
from anas.search.strategies.guided import Guided
from anas.search.strategies.random import Random
from benchmarks.common import save
from benchmarks.prior.ensembles import Halves, scores_of
from benchmarks.prior.fit import fit
from benchmarks.prior.table import SPACE, candidates, recordings

SEEDS = 30
RANDOM_TIME = 3
"""Random search gets so many times the starters' time, which is about when a real search settles."""


def contenders(prior, rows):
    def untried(evidence, rng):
        return [each for each in rng.permutation(list(rows)) if each not in evidence.tried]

    class RecordedGuided(Guided):
        @classmethod
        def prior(cls):
            return prior

        def _shortlist(self, family, evidence, rng):
            return [each for each in untried(evidence, rng) if each.family == family]

    class RecordedRandom(Random):
        def choose(self, evidence):
            return next(iter(untried(evidence, self.rng(evidence))), None)

    return RecordedGuided, RecordedRandom


def losses(kind, space, rows, halves, seed, times):
    """Of the ensemble that the search would deliver at each of the times."""
    strategy = kind(kind.opening(space), candidates=4 * len(rows), seed=seed)
    scores, ends = {}, [0.0]
    while ends[-1] < times[-1] and len(scores) < len(rows):
        candidate = strategy.propose(Evidence(rung=0, last=True, scores=scores, tried=scores.keys()))
        scores[candidate] = halves.scores[rows[candidate]]
        ends.append(ends[-1] + halves.recording.seconds[rows[candidate]])
    order = [rows[each] for each in scores]
    return [halves.loss(order[:done]) for done in np.searchsorted(ends[1:], times, side="right")]


def in_order(prior, recording):
    """The share of the pairs of candidates that the predictor orders rightly, before any result."""
    merit = np.array([candidate_features(each) for each in candidates()]) @ prior.merits
    leads, gaps = (
        np.subtract.outer(each, each)
        for each in (merit @ data_features(recording.data), scores_of(recording))
    )
    return float(np.mean(leads[gaps > 0] > 0))


def compare(prior, recording, seeds):
    space = SPACE.started_on(recording.data)
    rows = {space.nearest(each): row for row, each in enumerate(candidates())}
    starters = sum(recording.seconds[rows[each]] for each in space.starters)
    shares = np.arange(1, 20 * RANDOM_TIME + 1) / 20
    times, curves = (starters + 1e-6) * shares, []
    for seed in range(seeds):
        halves = Halves(recording, seed)
        curves.append([losses(kind, space, rows, halves, seed, times) for kind in contenders(prior, rows)])
    guided, random = np.mean(curves, axis=0)
    reached, even = shares[guided <= random[-1]], np.searchsorted(shares, 1)
    return {
        "starters_seconds": round(starters, 1),
        # Random search begins with the starters too.
        "starters_loss": round(random[even], 4),
        "guided_loss": round(guided[even], 4),
        "random_final_loss": round(random[-1], 4),
        "guided_final_loss": round(guided[-1], 4),
        "share_of_random_time": round(reached[0] / RANDOM_TIME, 2) if len(reached) else None,
        "pairs_in_order": round(in_order(prior, recording), 3),
    }


def left_out(seeds):
    for source in dict.fromkeys(each.source for each in recordings()):
        prior = fit([each for each in recordings() if each.source != source])
        for recording in (each for each in recordings() if each.source == source):
            yield recording.name, compare(prior, recording, seeds)


if __name__ == "__main__":
    with threadpool_limits(1):
        save("prior", {"replay": dict(left_out(SEEDS))}, range(SEEDS))
