"""Active learning: which pair to ask about next."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from anas.labelling.clusters import DIFFERENT, SAME, Answer, Clusters
from anas.labelling.rows import RowPair, Rows
from anas.matching.candidates import Candidates, Job
from anas.matching.collection import NO_TEXT
from anas.matching.decision import Decision
from anas.matching.pipeline import ScoredCollection
from anas.matching.scorers.base import logit
from anas.retrieval.arrays import Positions, Scores, pair_keys

CHECK_EVERY = 10
"""One question in so many is drawn at random, which shows where the scorer is sure and wrong."""
RECENT = 10
"""The texts of so many last answers get a rest."""
COST_OF_RECENCY = 1.0
COST_OF_A_RIVAL = 3.0
"""Both in log-odds, as the distance of a pair from the threshold is."""
LEAST_SHARE = 0.2
"""Of each answer. A model can be trained, and its precision estimated, only on both."""
DECIMALS = 4
"""Equal pairs must stay equal whatever the rounding errors, or a restart would change the question."""


class Questions:
    """The next question depends on the answers and the seed alone, so a session can be taken up again."""

    def __init__(self, scored: ScoredCollection, rows: Rows, seed: int = 0) -> None:
        self._candidates = scored.candidates
        self._positions = scored.collection.positions
        self._size = len(scored.collection)
        self._seed = seed
        self._first_rows = [self._firsts_among(side) for side in (rows.is_left, rows.is_right)]

    def next_pair(self, decision: Decision, answers: Sequence[Answer]) -> RowPair | None:
        """The pair that the decision is least sure of, or None where the answers imply them all."""
        pairs = self._candidates.pairs
        given = np.array(answers, np.int64).reshape(-1, 3)
        given[:, :2] = self._positions[given[:, :2]]
        is_open = self._is_open(given[(given[:, :2] != NO_TEXT).all(axis=1)])
        if not is_open.any():
            return None
        logits = decision.scorer.assess(pairs)["logit"]
        margins = logits - logit(decision.threshold)
        for label, is_likely in ((SAME, margins >= 0), (DIFFERENT, margins < 0)):
            if (given[:, 2] == label).sum() < int(LEAST_SHARE * len(given)) and (is_open & is_likely).any():
                is_open &= is_likely
        recent = given[-RECENT:, :2]
        costs = abs(margins)
        costs += COST_OF_A_RIVAL * ~leading(self._candidates, logits)
        costs += COST_OF_RECENCY * (np.isin(pairs.left, recent) | np.isin(pairs.right, recent))
        if len(answers) % CHECK_EVERY == CHECK_EVERY - 1:
            costs -= np.random.default_rng([self._seed, len(answers)]).gumbel(size=len(costs))
        chosen = np.where(is_open, costs.round(DECIMALS), np.inf).argmin()
        return int(self._first_rows[0][pairs.left[chosen]]), int(self._first_rows[1][pairs.right[chosen]])

    def _is_open(self, answers: Positions) -> NDArray[np.bool_]:
        """For each candidate, whether its answer does not follow from these, which are about texts."""
        pairs = self._candidates.pairs
        clusters = Clusters(answers.tolist())
        asked = np.unique(answers[:, :2])
        roots = np.arange(self._size)
        roots[asked] = [clusters.root(text) for text in asked.tolist()]
        answered = pair_keys(roots[answers[:, 0]], roots[answers[:, 1]], self._size)
        touched = np.flatnonzero(np.isin(pairs.left, asked) & np.isin(pairs.right, asked))
        left = roots[pairs.left[touched]]
        right = roots[pairs.right[touched]]
        is_open: NDArray[np.bool_] = pairs.left != pairs.right
        is_open[touched] = (left != right) & ~np.isin(pair_keys(left, right, self._size), answered)
        return is_open

    def _firsts_among(self, is_on_side: NDArray[np.bool_]) -> Positions:
        """For each text, its first row on that side."""
        rows = np.flatnonzero(is_on_side & (self._positions != NO_TEXT))[::-1]
        firsts = np.full(self._size, NO_TEXT)
        firsts[self._positions[rows]] = rows
        return firsts


def leading(candidates: Candidates, logits: Scores) -> NDArray[np.bool_]:
    """Whether each candidate is the best of a text that seeks a match. Those decide what is joined."""
    pairs = candidates.pairs
    seeking = pairs if candidates.job is Job.DEDUPE else [pairs.left]
    best = np.full(len(candidates.texts), -np.inf, logits.dtype)
    for texts in seeking:
        np.maximum.at(best, texts, logits)
    return np.asarray(np.any([logits >= best[texts] for texts in seeking], axis=0))
