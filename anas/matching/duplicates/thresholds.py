"""What other thresholds would do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from anas.matching.duplicates.corrections import with_known
from anas.matching.duplicates.finder import Finder, RowPair
from anas.retrieval.arrays import Positions

USUAL = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
FINE = (*(step / 20 for step in range(5, 20)), 0.98)


class Trial(NamedTuple):
    threshold: float
    duplicates: int
    precision: float | None = None
    """Of the joined pairs that involve a row of a known pair, the share that known pairs connect."""
    recall: float | None = None
    """The share of the known pairs that are joined."""

    @property
    def f1(self) -> float:
        return 2 / (1 / self.precision + 1 / self.recall) if self.precision and self.recall else 0


def try_thresholds(
    finder: Finder, chosen: float, leaders: Positions, known: Sequence[RowPair]
) -> list[Trial]:
    """`leaders` are the groups at the chosen threshold. The known pairs are judged here, and not joined."""
    truth, trials = with_known(np.arange(len(leaders)), known) if known else None, []
    for threshold in sorted({chosen, *(FINE if known else USUAL)}):
        groups = leaders if threshold == chosen else finder.trial(threshold)
        figures = () if truth is None else _figures(groups, truth, known)
        trials.append(Trial(threshold, int((groups != np.arange(len(groups))).sum()), *figures))
    return trials


def best_threshold(trials: Sequence[Trial]) -> float | None:
    """The one of the highest F1; of equals, the strictest."""
    best = max(trials, key=lambda trial: (trial.f1, trial.threshold))
    return best.threshold if best.f1 else None


def _figures(groups: Positions, truth: Positions, known: Sequence[RowPair]) -> tuple[float | None, float]:
    left, right = np.array(known).T
    is_known = np.bincount(truth)[truth] > 1
    joined = _pairs_within(groups) - _pairs_within(groups[~is_known])
    right_ones = _pairs_within(groups * len(groups) + truth)
    return right_ones / joined if joined else None, float((groups[left] == groups[right]).mean())


def _pairs_within(groups: Positions) -> int:
    sizes = np.unique(groups, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())
