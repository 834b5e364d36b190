"""Active learning: which pair to ask about next."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import expit

from anas.labelling.candidates import Features
from anas.labelling.clusters import UNSURE, Answer, Clusters
from anas.labelling.estimate import Estimate, best_cut, count_by_step, estimate
from anas.labelling.logistic import Logistic
from anas.retrieval.arrays import Positions, Scores, find, pair_keys

# With no answers, the odds are even at this similarity, and their logarithm has this slope.
EVEN_SIMILARITY, FIRST_SLOPE = 0.7, 8.0
# How far the weights may move from that guess. The first features are similarities, and matter most.
MAIN_SPREADS, OTHER_SPREAD, BIAS_SPREAD = (1.5, 1, 1, 1, 1), 0.3, 3.0
LEAST_SCALE = 0.05

SHORTLIST = 3
"""Longer lists lead to odd pairs, which mislead a linear model."""
CHECK_EVERY = 5
"""One question in so many is drawn at random, which shows where the model is sure and wrong."""
RECENT = 10
"""The texts of so many last answers get a rest."""
LEAST_OF_EACH, LEAST_FOR_AN_ESTIMATE = 5, 30
SETTLING_ANSWERS, SETTLED_CHANGE = 50, 0.05
DECIMALS = 4
"""Equal pairs must stay equal whatever the rounding errors, or a restart would change the question."""
_KEY_SIZE = 2**31


class Pool:
    """The pairs that may be asked about. Of their features, the first is a similarity from 0 to 1."""

    def __init__(self, left: Positions, right: Positions, features: Features) -> None:
        self.left, self.right = left, right
        known = features if len(features) else np.zeros((1, features.shape[1]), np.float32)
        self._means, self._scales = known.mean(axis=0), np.maximum(known.std(axis=0), LEAST_SCALE)
        self.inputs = self.as_inputs(features)
        weights, spreads = np.zeros(self.inputs.shape[1]), np.full(self.inputs.shape[1], OTHER_SPREAD)
        spreads[: len(MAIN_SPREADS)] = MAIN_SPREADS[: len(spreads)]
        weights[0] = FIRST_SLOPE * self._scales[0]
        weights[-1], spreads[-1] = FIRST_SLOPE * (self._means[0] - EVEN_SIMILARITY), BIAS_SPREAD
        self.prior = Logistic(weights, np.diag(spreads**2))

    def as_inputs(self, features: Features) -> Features:
        return np.column_stack([(features - self._means) / self._scales, np.ones(len(features), np.float32)])


class Learner:
    """What some answers teach about a pool. It depends on nothing else, so a session can be taken up again.

    >>> learner = Learner(pool, answers, features_of_the_answered_pairs)
    >>> pair = learner.next_pair()
    >>> pool.left[pair], pool.right[pair]
    """

    def __init__(self, pool: Pool, answers: Sequence[Answer], features: Features, seed: int = 0) -> None:
        self._pool, self._answers, self._seed = pool, answers, seed
        self._left, self._right, labels = np.array(answers, np.int64).reshape(-1, 3).T
        self._inputs, self._labels = pool.as_inputs(features)[labels != UNSURE], labels[labels != UNSURE]
        self._model = pool.prior.fit(self._inputs, self._labels)
        self._logits = self._model.logits(pool.inputs)
        self._counts = count_by_step(self._logits)
        self._cut = best_cut(self._counts) if self._knows_both else 0.0

    @property
    def threshold(self) -> float:
        """The probability from which a pair is best taken for a duplicate."""
        return float(expit(self._cut))

    def probabilities(self, features: Features | None = None) -> Scores:
        """Of the pool's pairs, or of those with these features."""
        logits = self._logits if features is None else self._model.logits(self._pool.as_inputs(features))
        return np.asarray(expit(logits))

    def next_pair(self) -> int | None:
        """A position in the pool, or None where the answers cover or imply all of it."""
        if not len(pairs := self._open_pairs()):
            return None
        distances = abs(self._logits[pairs] - self._cut).round(DECIMALS)
        if len(self._answers) % CHECK_EVERY == CHECK_EVERY - 1:
            random, odds = np.random.default_rng([self._seed, len(self._answers)]), np.exp(-distances / 2)
            return int(random.choice(pairs, p=odds / odds.sum()))
        recent = np.append(self._left[-RECENT:], self._right[-RECENT:])
        distances += np.isin(self._pool.left[pairs], recent) | np.isin(self._pool.right[pairs], recent)
        listed = pairs[np.argpartition(distances, min(SHORTLIST, len(pairs)) - 1)[:SHORTLIST]]
        # The variance is low for pairs like those already answered.
        return int(listed[self._model.variances(self._pool.inputs[listed]).round(DECIMALS).argmax()])

    @cached_property
    def estimate(self) -> Estimate | None:
        """Of the pool's pairs at `threshold`. None while there are too few answers to tell."""
        if len(self._labels) < LEAST_FOR_AN_ESTIMATE or not self._knows_both:
            return None
        held_out = self._model.held_out_logits(self._inputs, self._labels)
        return estimate(self._counts, self._cut, held_out, self._labels)

    @cached_property
    def recent_change(self) -> float | None:
        """Of the pairs that are duplicates now or were `SETTLING_ANSWERS` ago, the share that changed."""
        if len(self._labels) < 2 * SETTLING_ANSWERS or not self._knows_both:
            return None
        earlier = self._pool.prior.fit(self._inputs[:-SETTLING_ANSWERS], self._labels[:-SETTLING_ANSWERS])
        logits = earlier.logits(self._pool.inputs)
        before, now = logits >= best_cut(count_by_step(logits)), self._logits >= self._cut
        return float((before ^ now).sum() / max(1, (before | now).sum()))

    @property
    def has_settled(self) -> bool:
        return self.recent_change is not None and self.recent_change < SETTLED_CHANGE

    @property
    def _knows_both(self) -> bool:
        return bool(np.bincount(self._labels, minlength=2).min() >= LEAST_OF_EACH)

    def _open_pairs(self) -> Positions:
        """Those whose answer does not follow from the others. Only texts in some answer can be affected."""
        pool, clusters = self._pool, Clusters(self._answers)
        asked = np.unique(np.append(self._left, self._right))
        touched = np.flatnonzero(np.isin(pool.left, asked) & np.isin(pool.right, asked))
        roots = np.array([clusters.root(text) for text in asked.tolist()], np.int64)
        a, b, left, right = (
            roots[np.searchsorted(asked, texts)]
            for texts in (pool.left[touched], pool.right[touched], self._left, self._right)
        )
        is_open = np.ones(len(pool.left), bool)
        answered = np.sort(pair_keys(left, right, _KEY_SIZE))
        is_open[touched] = (a != b) & ~find(answered, pair_keys(a, b, _KEY_SIZE))[1]
        return np.flatnonzero(is_open)
