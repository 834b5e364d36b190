"""Duplicate or not."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from anas.tasks.base import Array, Figures, Task

if TYPE_CHECKING:
    from anas.data.pairs import Pairs
    from anas.evaluation.goals import Goals

USUAL_AUC = 0.85


class Binary(Task):
    name = "binary"
    purpose = "A model of whether two texts are duplicates"
    score_name = "AUC"
    headline = "accuracy"
    headline_form = "{accuracy:.1%}"
    table: ClassVar[dict[str, str]] = {
        "pairs": "{pairs:,}",
        "accuracy": "{accuracy:.1%}",
        "95% interval": "{accuracy_interval[0]:.1%}-{accuracy_interval[1]:.1%}",
        "majority": "{majority:.1%}",
        "F1": "{f1:.3f}",
        "AUC": "{auc:.3f}",
    }
    note = "Majority is always giving the commoner answer. The threshold is {threshold:.2f}."
    ranking: ClassVar[tuple[str, ...]] = ("auc",)
    brief = "AUC {auc:.3f}"
    columns: ClassVar[dict[str, str]] = {"probability": "probability", "predicted": "is_duplicate"}
    has_baselines = True

    def targets(self, pairs: "Pairs") -> Array:
        return np.asarray(pairs.labels)

    def validation(self, firsts: Array, targets: Array, logits: Array) -> tuple[float, dict[str, float]]:
        from anas.evaluation.calibration import log_loss
        from anas.evaluation.metrics import area_under_curve

        # Not `metrics`, whose further figures would take a tenth of a short trial's time.
        auc = area_under_curve(targets, logits)
        accuracy = float(np.mean((logits >= 0) == targets))
        return auc, {"accuracy": accuracy, "auc": auc, "log_loss": log_loss(logits.astype(float), targets)}

    def noise(self, targets: Array) -> float:
        from anas.evaluation.metrics import auc_standard_error

        return auc_standard_error(USUAL_AUC, int(targets.sum()), int((1 - targets).sum()))

    def threshold(self, goals: "Goals", targets: Array, shares: Array) -> float:
        return goals.threshold(targets.astype(np.int8), shares)

    def quality(self, targets: Array, shares: Array, threshold: float) -> float:
        return float(np.mean((shares >= threshold) == targets))

    def figures(self, pairs: "Pairs", shares: Array, threshold: float) -> Figures:
        from anas.evaluation.metrics import metrics

        return metrics(self.targets(pairs), shares, threshold)

    def digest(self, pairs: "Pairs", shares: Array, threshold: float) -> Figures:
        from anas.evaluation.answers import digest_answers

        return digest_answers(pairs, shares, threshold)

    def beats_a_constant(self, figures: Figures) -> bool:
        from anas.evaluation.goals import RARE_DUPLICATES

        # Where one class is rare, a useful model may be hardly more accurate than the commoner answer.
        if figures["majority"] > 1 - RARE_DUPLICATES:
            return bool(figures["auc_interval"][0] > 0.5)
        return bool(figures["accuracy_interval"][0] > figures["majority"])

    def answer(self, share: float, threshold: float) -> dict[str, Any]:
        return {"probability": share, "is_duplicate": share >= threshold}

    def describe_answer(self, answer: dict[str, Any]) -> str:
        verdict = "duplicate" if answer["is_duplicate"] else "not a duplicate"
        return f"{verdict} (probability {answer['probability']:.3f})"
