"""How alike, on the labels' own scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from anas.errors import AnasError
from anas.tasks.base import Array, Figures, Task

if TYPE_CHECKING:
    from anas.data.pairs import Pairs
    from anas.evaluation.goals import Goals

DUPLICATE_SHARE = 0.75
"""Graded labels do not say where duplicates begin. This far up the scale is the default."""
USUAL_CORRELATION = 0.8


@dataclass(frozen=True)
class Graded(Task):
    """A label's place between `low` and `high` is its share, which a model learns by cross-entropy."""

    name = "graded"
    purpose = "A model of how alike two texts are"
    score_name = "Spearman"
    headline = "spearman"
    headline_form = "{spearman:.3f}"
    table: ClassVar[dict[str, str]] = {
        "pairs": "{pairs:,}",
        "Spearman": "{spearman:.3f}",
        "95% interval": "{spearman_interval[0]:.3f}-{spearman_interval[1]:.3f}",
        "Pearson": "{pearson:.3f}",
        "mean error": "{mean_error:.3f}",
        "of a constant": "{constant_error:.3f}",
    }
    note = (
        "Errors are on the labels' scale. A constant is always giving the middle label.\n"
        "A score of {threshold:.3g} or more counts as a duplicate, unless --threshold says otherwise."
    )
    ranking = ("spearman", "pearson")
    brief = "Spearman {spearman:.3f}"
    columns: ClassVar[dict[str, str]] = {"score": "score", "predicted": "is_duplicate"}

    low: float
    high: float
    grades: Sequence[str] = ()
    """The words for the scores from 0 upwards, where the labels are words."""

    @property
    def scale(self) -> tuple[float, float]:
        return self.low, self.high

    def targets(self, pairs: "Pairs") -> Array:
        return np.asarray((np.asarray(pairs.scores) - self.low) / (self.high - self.low))

    def validation(self, firsts: Array, targets: Array, logits: Array) -> tuple[float, dict[str, float]]:
        score = self.quality(targets, logits, 0)
        return score, {
            "spearman": score,
            "log_loss": float(np.mean(np.logaddexp(0, logits) - targets * logits)),
        }

    def noise(self, targets: Array) -> float:
        return float((1 - USUAL_CORRELATION**2) / np.sqrt(len(targets)))

    def check(self, goals: "Goals") -> None:
        if goals.metric or goals.min_precision:
            raise AnasError(
                "--metric and --min-precision choose a threshold for duplicates, and the labels are graded. "
                "Leave them out, or cut the labels in two with --positive-at SCORE."
            )

    def threshold(self, goals: "Goals", targets: Array, shares: Array) -> float:
        return DUPLICATE_SHARE

    def quality(self, targets: Array, shares: Array, threshold: float) -> float:
        from anas.evaluation.correlation import spearman

        return spearman(targets, shares) or 0.0

    def figures(self, pairs: "Pairs", shares: Array, threshold: float) -> Figures:
        from anas.evaluation.correlation import graded_metrics

        return graded_metrics(np.asarray(pairs.scores), self.to_scale(shares))

    def digest(self, pairs: "Pairs", shares: Array, threshold: float) -> Figures:
        from anas.evaluation.answers import digest_scores

        return digest_scores(pairs, self.to_scale(shares))

    def beats_a_constant(self, figures: Figures) -> bool:
        return figures["spearman"] is not None and figures["spearman_interval"][0] > 0

    def answer(self, share: float, threshold: float) -> dict[str, Any]:
        score = self.to_scale(share)
        grade = {"grade": self.grades[round(score)]} if self.grades else {}
        return {"score": score, **grade, "is_duplicate": share >= threshold}

    def describe_answer(self, answer: dict[str, Any]) -> str:
        grade = f"{answer['grade']}, " if self.grades else ""
        return f"{grade}score {answer['score']:.2f} on a scale from {self.low:g} to {self.high:g}"
