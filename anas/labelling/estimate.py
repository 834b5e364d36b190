"""How well the decision does on pairs that nobody has labelled, and whether more answers would help."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from anas.labelling.questions import leading
from anas.matching.candidates import PositionPairs
from anas.matching.constraints import as_columns
from anas.matching.decision import Decision
from anas.matching.pipeline import Knowledge, ScoredCollection
from anas.matching.scorers.base import SURE, logit, sigmoid
from anas.matching.scorers.logistic import Logistic
from anas.retrieval.arrays import Scores, find

LEAST_OF_EACH = 5
LEAST_ANSWERS = 30
SETTLING_ANSWERS = 50
SETTLED_CHANGE = 0.05
STEPS = np.linspace(-16, 16, 321)
"""Logits are rounded to these, so that the work does not grow with the collection."""
DRAWS = 300
WIDENING = 2
"""A logistic curve is only roughly the truth, and its own variance makes the intervals too narrow."""
_WORTH = Logistic(np.array([1.2, 0.0]), np.diag([0.6, 1.0]) ** 2)
"""The prior of a logit's slope and shift. A model that is held near its own prior tends to be too unsure."""


class Range(NamedTuple):
    """A 90% interval."""

    low: float
    middle: float
    high: float


class QualityEstimate(NamedTuple):
    precision: Range
    recall: Range


class LabellingProgress(NamedTuple):
    """Each figure is None while there are too few answers to tell."""

    estimate: QualityEstimate | None = None
    recent_change: float | None = None
    """Of the pairs that are matches now or were `SETTLING_ANSWERS` ago, the share that changed."""

    @classmethod
    def of(cls, scored: ScoredCollection, knowledge: Knowledge, decision: Decision) -> Self:
        """`decision` is what `scored` decides with that knowledge."""
        if len(knowledge.labelled) < LEAST_ANSWERS:
            return cls()
        held_out, labels = scored.held_out_logits(knowledge)
        if min(labels.sum(), (1 - labels).sum()) < LEAST_OF_EACH:
            return cls()
        cut = float(logit(decision.threshold))
        logits = _logits(decision)
        known = _with_answers(logits, decision)
        is_leading = leading(scored.candidates, known)
        figures = estimate(count_by_step(known[is_leading]), cut, held_out, labels)
        if len(labels) < 2 * SETTLING_ANSWERS:
            return cls(figures)
        now = logits[is_leading] >= cut
        before = _logits(scored.decide(_before_the_last_answers(knowledge)))[is_leading] >= cut
        return cls(figures, float((before ^ now).sum() / max(1, (before | now).sum())))

    @property
    def has_settled(self) -> bool:
        return self.recent_change is not None and self.recent_change < SETTLED_CHANGE


def count_by_step(logits: Scores) -> NDArray[np.int64]:
    places = np.rint((logits.clip(STEPS[0], STEPS[-1]) - STEPS[0]) / (STEPS[1] - STEPS[0]))
    return np.bincount(places.astype(np.int64), minlength=len(STEPS))


def estimate(
    counts: NDArray[np.int64], cut: float, held_out: Scores, labels: NDArray[Any]
) -> QualityEstimate:
    """The questions were the hard pairs, so the share of them that the model gets right says little.

    They do show what a logit is worth, and that is applied to the `counts` of all pairs.
    """
    random = np.random.default_rng(0)
    worth = _WORTH.fit(np.column_stack([held_out, np.ones(len(labels))]), labels)
    slopes, shifts = random.multivariate_normal(worth.weights, WIDENING * worth.covariance, DRAWS).T
    duplicates = random.binomial(counts, sigmoid(np.outer(slopes, STEPS) + shifts[:, None]))
    found = duplicates[:, cut <= STEPS].sum(axis=1)
    wholes = counts[cut <= STEPS].sum(), duplicates.sum(axis=1)
    return QualityEstimate(*(_range(found / np.maximum(1, whole), len(labels)) for whole in wholes))


def _logits(decision: Decision) -> Scores:
    return decision.scorer.assess(decision.scorer.candidates.pairs)["logit"]


def _with_answers(logits: Scores, decision: Decision) -> Scores:
    """The candidates' log-odds, with no doubt left about those that were answered."""
    known = logits.copy()
    keys = decision.scorer.candidates.pairs.keys()
    for rows, value in ((decision.constraints.same, SURE), (decision.constraints.different, -SURE)):
        texts = decision.collection.positions[as_columns(rows)]
        places, is_candidate = find(keys, PositionPairs(*np.hstack([texts, texts[::-1]])).keys())
        known[places[is_candidate]] = value
    return known


def _before_the_last_answers(knowledge: Knowledge) -> Knowledge:
    last = set(knowledge.labelled[-SETTLING_ANSWERS:])
    constraints = replace(
        knowledge.constraints,
        same=[pair for pair in knowledge.constraints.same if pair not in last],
        different=[pair for pair in knowledge.constraints.different if pair not in last],
    )
    return replace(knowledge, constraints=constraints, labelled=knowledge.labelled[:-SETTLING_ANSWERS])


def _range(draws: Scores, answers: int) -> Range:
    low, middle, high = np.percentile(draws, [5, 50, 95]).tolist()
    # So many answers vouch for no more than this, even if the model had foreseen them all.
    return Range(min(low, 0.05 ** (1 / answers)), middle, high)
