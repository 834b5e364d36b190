"""What an ensemble of recorded candidates achieves."""

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit, logit
from scipy.stats import rankdata

from anas.evaluation.calibration import log_loss
from anas.search.standings import MOST_LEADERS
from benchmarks.prior.table import candidates

PULL, NEWTON_STEPS = 4.0, 3


class Halves:
    """A recording's held-out pairs, cut in two by a seed: one half chooses, and the other judges."""

    def __init__(self, recording, seed):
        self.recording = recording
        self.choosing, self.judging = np.array_split(
            np.random.default_rng(seed).permutation(len(recording.targets)), 2
        )
        self.scores = scores_of(recording, self.choosing)
        self._logits = recording.logits - recording.logits[:, self.choosing].mean(axis=1, keepdims=True)
        self._known = {}

    def loss(self, trained):
        """The log loss of the finalists among these rows, as a share of that of always the mean answer."""
        ranked = sorted(trained, key=lambda row: -self.scores[row])
        of_each_family = {candidates()[row].family: row for row in reversed(ranked)}
        finalists = frozenset([*ranked[:MOST_LEADERS], *of_each_family.values()])
        if finalists not in self._known:
            self._known[finalists] = self._loss(self._logits[sorted(finalists)].T)
        return self._known[finalists]

    def _loss(self, logits):
        """Weights, none negative, by Newton's method. A search's own way is a hundred times as slow."""
        targets, judged = self.recording.targets[self.choosing], self.recording.targets[self.judging]
        ones = np.ones((len(logits), 1))
        columns, base = np.hstack([logits, ones, -ones]), logit(targets.mean())
        own, weights = columns[self.choosing], np.zeros(columns.shape[1])
        for _ in range(NEWTON_STEPS):
            shares = expit(base + own @ weights)
            curvature = (own.T * shares * (1 - shares)) @ own
            root = np.linalg.cholesky(curvature + PULL * np.eye(len(weights)))
            weights = nnls(root.T, np.linalg.solve(root, curvature @ weights + (targets - shares) @ own))[0]
        return log_loss(base + columns[self.judging] @ weights, judged) / log_loss(base, judged)


def scores_of(recording, pairs=slice(None)):
    """Each candidate's score as a search has it: Spearman's correlation for grades, and else the AUC."""
    ranks, targets = rankdata(recording.logits[:, pairs], axis=1), recording.targets[pairs]
    if recording.data.task == "graded":
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(np.corrcoef(rankdata(targets), ranks)[0, 1:])
    return (ranks[:, targets == 1].mean(axis=1) - (targets.sum() + 1) / 2) / (1 - targets).sum()
