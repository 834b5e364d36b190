"""Skipping most of the pairs that a simple model gets right, so that the time goes to the others.

This is local case-control sampling. The loss adds an offset to each logit, which makes up for the skipping:
the network still learns the odds among all pairs.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from anas.dataset.corpus import Corpus
from anas.features.overlap import compare
from anas.training.trainer import Rows

PILOT_PAIRS = 4096
SURE_ERROR = 0.25
"""A pair is always kept if the pilot's probability misses its label by this much."""
LEAST_CHANCE = 0.05


class Focus:
    """It keeps every pair unless it is `wanted` and each label is yes or no."""

    def __init__(self, corpus: Corpus, *, wanted: bool) -> None:
        self._corpus = corpus
        self._pilot = None
        sample = corpus.train[:: 1 + len(corpus.train) // PILOT_PAIRS]
        if wanted and set(corpus.targets(sample).tolist()) == {0, 1}:
            pilot = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=500))
            self._pilot = pilot.fit(self._overlap(sample), corpus.targets(sample))

    def chunks(self, pairs: Rows, size: int, random: np.random.Generator) -> Iterator[Rows]:
        """The pairs that are kept, `size` at a time until the last."""
        kept = pairs[:0]
        for start in range(0, len(pairs), size):
            some = pairs[start : start + size]
            if_other, if_same = self._chances(some)
            chance = np.where(self._corpus.targets(some) > 0.5, if_same, if_other)
            kept = np.concatenate([kept, some[random.random(len(some)) < chance]])
            if len(kept) >= size:
                yield kept[:size]
                kept = kept[size:]
        if len(kept):
            yield kept

    def offsets(self, pairs: Rows) -> NDArray[np.float32]:
        if_other, if_same = self._chances(pairs)
        return np.asarray(np.log(if_same / if_other), np.float32)

    def _chances(self, pairs: Rows) -> NDArray[np.float64]:
        """(2, pairs): of being kept, had each pair the one label or the other."""
        if self._pilot is None:
            return np.ones((2, len(pairs)))
        errors = 1 - self._pilot.predict_proba(self._overlap(pairs)).T
        return np.asarray(np.clip(errors / SURE_ERROR, LEAST_CHANCE, 1))

    def _overlap(self, pairs: Rows) -> NDArray[np.float32]:
        parts = (pairs[start : start + 256] for start in range(0, len(pairs), 256))
        return np.concatenate([compare(self._corpus.texts, part)["overlap"] for part in parts])
