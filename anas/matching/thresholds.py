"""What other thresholds would do."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anas.matching.constraints import as_columns
from anas.matching.decision import Decision
from anas.matching.grouping import components
from anas.retrieval.arrays import Positions, highest

USUAL = (0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
FINE = (*(step / 20 for step in range(2, 20)), 0.98)


class ThresholdTrial(NamedTuple):
    threshold: float
    duplicates: int
    precision: float | None = None
    """Of the joined pairs that involve a row of a known pair, the share that known pairs connect."""
    recall: float | None = None
    """The share of the known pairs that are joined."""

    @property
    def f1(self) -> float:
        return 2 / (1 / self.precision + 1 / self.recall) if self.precision and self.recall else 0


def try_thresholds(decision: Decision) -> list[ThresholdTrial]:
    """The known pairs are judged here, and not joined."""
    known = as_columns(decision.constraints.same)
    thresholds = sorted({decision.threshold, *(FINE if known.size else USUAL)})
    if known.size:
        decision = replace(decision, constraints=replace(decision.constraints, same=()))
    dendrogram = decision.dendrogram(thresholds[0])
    trials = []
    for threshold in thresholds:
        figures = _figures(dendrogram.groups(threshold), known) if known.size else ()
        trials.append(
            ThresholdTrial(threshold, int((dendrogram.merges.probability >= threshold).sum()), *figures)
        )
    return trials


def best_threshold(trials: Sequence[ThresholdTrial]) -> float | None:
    """The one of the highest F1; of equals, the strictest."""
    best = max(trials, key=lambda trial: (trial.f1, trial.threshold))
    return best.threshold if best.f1 else None


def _figures(groups: Positions, known: Positions) -> tuple[float | None, float]:
    truth = components(len(groups), *known)
    is_known = np.bincount(truth)[truth] > 1
    joined = _pairs_within(groups) - _pairs_within(groups[~is_known])
    right_ones = _pairs_within(groups * len(groups) + truth)
    recall = float((groups[known[0]] == groups[known[1]]).mean())
    return right_ones / joined if joined else None, recall


def _pairs_within(groups: Positions) -> int:
    sizes = np.unique(groups, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def near_threshold(decision: Decision, count: int) -> list[tuple[float, str, str]]:
    """The probabilities and texts of `count` candidates on either side of the threshold."""
    pairs = decision.scorer.candidates.pairs
    chances = decision.scorer.probabilities(pairs)
    is_above = chances >= decision.threshold
    shown = np.append(
        highest((2 - chances) * is_above, count)[::-1], highest((1 + chances) * ~is_above, count)
    )
    texts = decision.collection.cleaned
    return [(float(chances[pair]), texts[pairs.left[pair]], texts[pairs.right[pair]]) for pair in shown]
